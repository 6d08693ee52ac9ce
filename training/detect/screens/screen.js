// Whole screens, and their labels read back from the DOM.

// Fills the page with `count` screens side by side, and returns each one's labels.
async function renderSheet(sheetSeed, count, width, height) {
  seed = sheetSeed;
  document.body.innerHTML = times(count, (index) => screen(index * width, width, height));
  const pictures = document.body.innerHTML.match(/pictures\/\d+\.jpg/g) ?? [];
  await Promise.all(pictures.map((src) => Object.assign(new Image(), { src }).decode()));
  return [...document.body.children].map(labels);
}

function screen(left, width, height) {
  look = newLook();
  const zoom = Math.min(width, height) / pick(320, 360, 360, 360, 384, 393, 411, 411, 432, 480, 540, 600);
  const scenic = chance(width > height ? 0.4 : 0.1);
  if (scenic) Object.assign(look, { ink: "#fff", faint: "#eee", dark: true });
  const content = scenic ? pick(game, livestream)() : app();
  const overlay = scenic ? "" : maybe(0.3, () => pick(dialog, dialog, dialog, menu, drawer, sheet, keyboard)());
  return column(`position:absolute;left:${left}px;top:0;width:${width / zoom}px;height:${height / zoom}px;transform:scale(${zoom});transform-origin:0 0;` +
    `overflow:hidden;font-family:'${look.font}','Noto Sans CJK SC';line-height:1.2;color:${look.ink};background:${look.page};${scenic ? photograph() : ""}`,
    maybe(scenic ? 0.4 : 0.9, statusBar) + column("flex:1;min-height:0;position:relative;overflow:hidden", content + overlay, "data-clip") + maybe(0.45, navigationBar),
    `data-bs-theme="${look.dark ? "dark" : "light"}" data-zoom="${zoom}"`);
}

// The system's bars and keyboard are not the app's, so they carry no labels.
const statusBar = () => row(`flex:none;height:${pick(24, 24, 24, 28, 40)}px;padding:0 8px;gap:5px;font-size:14px;` +
  pick("background:#000;color:#fff", `background:${look.primary};color:#fff;filter:brightness(.85)`, faint()),
  maybe(0.5, () => `${int(1, 12)}:${int(10, 59)}`) + times(int(0, 4), () => glyph(15)) + spacer() +
  times(int(2, 3), () => glyph(15, "", "status")) + maybe(0.5, () => `${int(1, 12)}:${int(10, 59)}`));

function navigationBar() {
  const face = pick("background:#000;color:#fff", "background:#000;color:#ddd", "background:#f6f6f6;color:#777", faint());
  if (chance(0.15)) return div(`${centred}flex:none;height:20px;${face}`, div("width:110px;height:4px;border-radius:2px;background:currentColor"));
  const shapes = [pick("M15 3v14L4 10z", "M15 3v14L4 10z", "M3 5h14l-7 11z"), "M3 10a7 7 0 1 0 14 0a7 7 0 1 0-14 0", "M4 4h12v12H4z"], fill = pick("none", "currentColor");
  return row(`flex:none;height:48px;justify-content:space-evenly;gap:${int(0, 30)}px;${face}`,
    times(3, (index) => `<svg width="20" height="20"><path d="${shapes[index]}" fill="${fill}" stroke="currentColor" stroke-width="2"/></svg>`));
}

function keyboard() {
  const key = pick("", "background:#8883"), keys = (letters) => row("justify-content:center;gap:1%",
    [...letters].map((letter) => div(`${centred}width:9%;height:44px;font-size:21px;border-radius:4px;${key}`, letter)).join(""));
  return column(`position:absolute;inset:auto 0 0;padding:${pick(6, 44)}px 0 6px;gap:8px;${pick("background:#eceff1;color:#333", "background:#263238;color:#eee")}`,
    ["qwertyuiop", "asdfghjkl", "⇧zxcvbnm⌫", "?,     .↵"].map(keys).join(""), "data-cover");
}

function app() {
  const body = chance(0.25) ? list(int(3, 18)) : times(int(2, 8), section);
  return maybe(0.88, toolbar) + column("flex:1;min-height:0;overflow:hidden", body, "data-clip") + maybe(0.3, () => pick(tabBar, tabBar, actions, toolRow)()) +
    maybe(0.2, () => div(`${centred}position:absolute;right:16px;bottom:${pick(16, 16, 72)}px;width:56px;height:56px;border-radius:${pick(28, 28, 16)}px;background:${vivid()};color:#fff;box-shadow:0 3px 6px #0006`,
      glyph(24, "", pick("add", "")), `data-kind="button" data-cover ${TAP}`));
}

function toolbar() {
  const middle = look.style === "ios" || chance(0.12), tool = (name) => icon(24, "", name, TAP);
  const title = chance(0.08) ? inputs()("flex:9") : div("", line(words(1, 3), pick(17, 18, 20, 20, 20, 22), maybe(0.7, bold)) + maybe(0.1, () => line(words(1, 4), 13, "opacity:.75")));
  const tabs = () => row("height:44px", times(int(2, 4), (index) => div(`${centred}flex:1;height:100%;${index ? "opacity:.7" : "border-bottom:2px solid"}`,
    line(words(1), 14, `font-weight:500;${look.style === "flat" ? "" : "text-transform:uppercase"}`), TAP)));
  return div(`flex:none;${pick(`background:${look.primary};color:#fff`, `background:${look.primary};color:#fff`, `background:${grey(8, 25)};color:#fff`, `background:${look.card}`, "")};${maybe(0.6, () => "box-shadow:0 1px 4px #0005")}`,
    row(`height:${pick(44, 48, 56, 56, 56)}px;padding:0 14px;gap:${pick(12, 20, 24, 28)}px`,
      maybe(0.75, () => pick(tool, tool, tool, tool, () => colourIcon(32))(pick("back", "back", "menu", "close"))) + (middle ? spacer() : "") + title + spacer() +
      times(pick(0, 0, 1, 1, 2), () => tool(pick("", "", "search", "add", "check"))) + pick("", "", tool("more"), tool("more"), flatButton("inherit"))) + maybe(0.18, tabs));
}

function tabBar() {
  const captions = chance(0.75), size = int(10, 13);
  return row(`flex:none;height:${int(48, 60)}px;background:${look.card};border-top:1px solid ${look.line}`, times(int(3, 5), (index) =>
    column(`flex:1;align-items:center;gap:2px;color:${index ? look.faint : look.accent}`, icon(24) + (captions ? line(words(1), size) : ""), TAP)));
}

const panelFace = () => `background:${look.dark ? grey(14, 28) : pick("#fff", "#fff", grey(92, 98))};overflow:hidden;box-shadow:0 4px 14px #0007;`;
const scrim = (style, panel) => div(`position:absolute;inset:0;display:flex;background:rgba(0,0,0,${int(30, 70) / 100});${style}`, panel, "data-scrim");
const PANEL = "data-cover data-clip";

function dialog() {
  look.margin = pick(16, 24, 24);
  const answers = look.style === "material" ? row("flex:none;padding:18px 24px;gap:32px;justify-content:end", times(int(1, 3), () => flatButton()))
    : row(`flex:none;border-top:1px solid ${look.line}`, times(int(1, 2), (index) => div(`${centred}flex:1;height:46px;${index ? `border-left:1px solid ${look.line}` : ""}`, flatButton())));
  const title = div(`${padded(16)}${look.style === "holo" ? `color:${look.accent};border-bottom:2px solid` : ""}`, text(words(1, 4), pick(18, 20, 20, 22), maybe(0.7, bold)));
  return scrim("align-items:center;justify-content:center", column(`width:${int(74, 92)}%;max-width:440px;max-height:92%;border-radius:${look.radius}px;${panelFace()}`,
    maybe(0.85, () => title) + column("min-height:0;overflow:hidden", pick(article, article, () => choices(int(2, 10)), () => choices(int(2, 6)), form, () => list(int(2, 7)), section)(), "data-clip") +
    maybe(0.85, () => answers), PANEL));
}

function entries(count, withIcons) {
  const emblem = withIcons ? emblems(28) : () => "", height = pick(40, 44, 48, 48), gap = pick(12, 16, 32), size = pick(14, 16, 16);
  return times(count, () => row(`flex:none;height:${height}px;padding:0 16px;gap:${gap}px`, emblem() + line(words(1, 3), size), TAP));
}
const menu = () => column(`position:absolute;top:${pick(4, 4, 52, int(60, 300))}px;right:${pick(4, 4, int(10, 150))}px;min-width:${int(140, 200)}px;${panelFace()}`, entries(int(2, 8), chance(0.3)), PANEL);
const drawer = () => scrim("", column(`width:${int(240, 310)}px;${panelFace()}`, maybe(0.7, () =>
  column(`flex:none;padding:16px;gap:6px;color:#fff;${pick(photograph(), `background:${look.primary}`, `background:${look.primary}`)}`,
    pick(colourIcon(60), picture("60px", 60, 30)) + line(words(1, 2), 15, `margin-top:12px;${bold()}`) + line(words(2, 3), 13))) + entries(int(4, 12), chance(0.85)), PANEL));
const sheet = () => scrim("align-items:end", column(`width:100%;max-height:70%;${panelFace()}`, maybe(0.5, heading) + pick(launcher, () => entries(int(2, 6), true), section)(), PANEL));

function game() {
  const outline = "font-weight:900;color:#fff;text-shadow:0 0 2px #000,1px 2px 1px #000;";
  const gloss = () => `background:linear-gradient(#fff8,#fff0 50%,#0003),${vivid()};border:${int(2, 4)}px solid ${pick("#fff", "#421", "#fc4")};box-shadow:0 3px 4px #000a;`;
  const plaque = () => div(`${centred}height:${int(40, 60)}px;padding:0 ${int(16, 50)}px;white-space:nowrap;font-size:${int(16, 26)}px;border-radius:${int(6, 30)}px;${outline}${gloss()}`, words(1), `data-kind="button" ${TAP}`);
  const size = int(36, 64), orb = () => div(`${centred}flex:none;width:${size}px;height:${size}px;border-radius:${pick(10, 99)}px;${gloss()}`, glyph(size * 0.6), `data-kind="button" ${TAP}`);
  const counter = () => row("gap:4px", colourIcon(28) + line(int(0, 9999), 16, outline));
  const bar = (make) => row("padding:10px;justify-content:space-between", times(int(2, 4), make));
  return bar(() => pick(orb, counter)()) + column("flex:1;align-items:center;justify-content:center;gap:14px",
    maybe(0.7, () => line(words(1, 2), int(26, 44), outline)) + times(int(0, 3), plaque)) + bar(pick(orb, () => div("", colourIcon(size), TAP)));
}

function livestream() {
  const shadow = "filter:drop-shadow(0 1px 1px #0009)";
  return row(`padding:10px;gap:10px;${shadow}`, picture("36px", 36, 18) + div("", line(words(1, 2), 14) + line(figure(), 11)) + buttons(26)() + spacer() + icon(24, "", "close", TAP)) + spacer() +
    row("padding:10px;align-items:end;gap:20px", column("flex:1;gap:5px;align-items:start", times(int(1, 5), () => div("padding:4px 8px;border-radius:10px;background:#0006", text(words(2, 8), 13)))) +
      column(`gap:16px;align-items:center;${shadow}`, times(int(0, 4), () => column("align-items:center", icon(32) + line(int(1, 999), 12), TAP)))) +
    row(`padding:10px;gap:14px;${shadow}`, inputs()("flex:1") + times(int(1, 3), () => icon(28, "", "", TAP)));
}

const ruler = document.createElement("canvas").getContext("2d");
const edges = ({ left, top, right, bottom }) => [left, top, right, bottom];
const area = ([left, top, right, bottom]) => Math.max(right - left, 0) * Math.max(bottom - top, 0);
const common = (a, b) => a.map((edge, side) => (side < 2 ? Math.max : Math.min)(edge, b[side]));
const union = (a, b) => a.map((edge, side) => (side < 2 ? Math.min : Math.max)(edge, b[side]));

// The box around what a node paints. Line boxes are taller than their letters.
function inkBox(node, zoom) {
  if ("union" in node.dataset) return [...node.children].map((child) => inkBox(child, zoom)).reduce(union);
  const bare = node.dataset.kind === "text" || ("ink" in node.dataset && node.firstChild?.nodeType === Node.TEXT_NODE);
  if (!bare) {
    const stroke = node.tagName === "g" && node.querySelector("[stroke]") ? zoom : 0;
    return edges(node.getBoundingClientRect()).map((edge, side) => edge + (side < 2 ? -stroke : stroke));
  }
  const range = document.createRange(), style = getComputedStyle(node);
  range.selectNodeContents(node);
  const [left, top, right, bottom] = [...range.getClientRects()].filter((box) => box.width > 0).map(edges).reduce(union);
  ruler.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const size = ruler.measureText(style.textTransform === "uppercase" ? node.textContent.toUpperCase() : node.textContent);
  return [left, top + (size.fontBoundingBoxAscent - size.actualBoundingBoxAscent) * zoom,
    right, bottom - (size.fontBoundingBoxDescent - size.actualBoundingBoxDescent) * zoom];
}

// Each label is [left, top, right, bottom, kind, tappable]. Half-hidden elements get the kind "ignore".
function labels(root) {
  const frame = edges(root.getBoundingClientRect()), covers = [...root.querySelectorAll("[data-cover]")], dimmed = root.querySelector("[data-scrim]");
  return [...root.querySelectorAll("[data-kind]")].flatMap((node) => {
    const whole = inkBox(node, Number(root.dataset.zoom));
    let box = common(whole, frame);
    for (let clip = node; (clip = clip.parentElement.closest("[data-clip]")); ) box = common(box, edges(clip.getBoundingClientRect()));
    const above = covers.filter((cover) => node.compareDocumentPosition(cover) === Node.DOCUMENT_POSITION_FOLLOWING);
    const hidden = Math.max(0, ...above.map((cover) => area(common(box, edges(cover.getBoundingClientRect()))))) / area(box);
    if (area(box) < 6 || hidden > 0.97) return [];
    const behind = dimmed && !dimmed.contains(node);
    const kind = hidden > 0.3 || (area(box) < 0.4 * area(whole) && box[3] - box[1] < 16) ? "ignore" : node.dataset.kind;
    const tappable = behind ? 0 : Number(node.closest("[data-tap]")?.dataset.tap ?? (kind === "text" ? 0 : -1));
    return [[...box.map((edge, side) => edge - frame[side % 2]), kind, tappable]];
  });
}
