// Randomised pieces of a phone screen, as HTML. `data-kind` marks an element, `data-tap` what reacts to a tap.
// `assets` (words, icons, pictures) is set by render.py; `look` is the current screen's theme.
let seed = 1, look;
const random = () => {
  seed = (seed + 0x6d2b79f5) | 0;
  let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
  mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
  return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
};
const int = (low, high) => low + Math.floor(random() * (high - low + 1));
const chance = (odds) => random() < odds;
const pick = (...options) => options[int(0, options.length - 1)];
const among = (list) => list[int(0, list.length - 1)];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("");
const maybe = (odds, make) => (chance(odds) ? make() : "");
const vivid = () => `hsl(${int(0, 359)} ${int(45, 95)}% ${int(32, 56)}%)`;
const grey = (low, high) => `hsl(${int(0, 359)} ${pick(0, 0, 0, 8, 20)}% ${int(low, high)}%)`;
const div = (style, inner = "", attributes = "") => `<div style="${style}" ${attributes}>${inner}</div>`;
const row = (style, inner, attributes) => div(`display:flex;align-items:center;${style}`, inner, attributes);
const column = (style, inner, attributes) => div(`display:flex;flex-direction:column;${style}`, inner, attributes);
const centred = "display:flex;align-items:center;justify-content:center;";
const spacer = () => div("flex:1");
const TAP = 'data-tap="1"';
// For things that apps make tappable about as often as not.
const MAYBE_TAP = 'data-tap="-1"';

function newLook() {
  const dark = chance(0.3), tinted = chance(0.1);
  const style = pick("material", "material", "material", "material", "holo", "ios", "flat", "bootstrap");
  return {
    style, dark: dark || tinted,
    language: chance(0.72) ? "en" : pick("zh_CN", "zh_CN", "zh_CN", "zh_TW", "ko", "ko", "ja", "ru", "de", "ar"),
    font: style === "ios" ? pick("Inter", "Nimbus Sans") : chance(0.8) ? "Roboto" : among(assets.fonts),
    page: tinted ? vivid() : dark ? pick("#000", grey(6, 26)) : pick("#fff", "#fafafa", grey(90, 98)),
    card: tinted ? "#ffffff22" : dark ? grey(14, 30) : "#fff",
    ink: dark || tinted ? grey(82, 100) : grey(0, 28),
    faint: tinted ? "#ffffffaa" : dark ? grey(50, 72) : grey(42, 72),
    line: dark || tinted ? `rgba(255,255,255,${int(8, 30) / 100})` : `rgba(0,0,0,${int(6, 25) / 100})`,
    accent: tinted ? pick("#fff", "#ffe14d") : dark ? `hsl(${int(0, 359)} 75% 62%)` : vivid(),
    primary: vivid(), radius: pick(0, 2, 2, 4, 4, 8, 12, 24), size: pick(13, 14, 15, 16, 16, 16, 17, 18, 20),
    margin: pick(4, 8, 12, 16, 16, 16, 20, 24), iconSet: pick("ic", "ic", "mdi", among(Object.keys(assets.icons))),
  };
}

function words(low, high = low) {
  const english = look.language === "en";
  const word = () => among(english && chance(0.55) ? assets.words.interface : assets.words[look.language]);
  const list = Array.from({ length: int(low, high) }, word);
  const joined = list.join(/^(zh|ja)/.test(look.language) ? "" : " ").toLowerCase();
  return joined[0].toUpperCase() + joined.slice(1);
}
const figure = () => pick(`${int(0, 9)}`, `${int(0, 99)}`, `${int(1, 12)}:${int(10, 59)}${pick("", " PM", " AM")}`,
  `${pick("$", "¥", "€")}${int(1, 999)}.${int(10, 99)}`, `${int(1, 100)}${pick("%", "°", " km", " MB", "m")}`,
  `${int(2010, 2030)}-0${int(1, 9)}-${int(10, 28)}`, `${int(1, 12)}/${int(1, 28)}/${int(10, 30)}`);
const prose = (sentences) => times(sentences, () => words(4, 12) + pick(". ", ". ", ", ", "! "));

const text = (content, size = look.size, style = "", attributes = "") =>
  div(`font-size:${size}px;${style}`, content, `data-kind="text" ${attributes}`);
const line = (content, size, style = "", attributes = "") => text(content, size, `white-space:nowrap;${style}`, attributes);
const faint = () => `color:${look.faint};`;
const bold = () => `font-weight:${pick(500, 500, 700)};`;

function glyph(size, style = "", name = "", set = look.iconSet, attributes = "") {
  const [width, height, body] = name ? among(assets.common[name]) : among(assets.icons[set]);
  return `<svg viewBox="0 0 ${width} ${height}" width="${size}" height="${size}" style="flex:none;${style}"><g ${attributes}>${body}</g></svg>`;
}
const icon = (size = 24, style = "", name = "", attributes = "") =>
  glyph(size, style, name, look.iconSet, `data-kind="icon" ${attributes}`);
const colourIcon = (size) => glyph(size, "", "", pick("fluent-emoji-flat", "flat-color-icons"), `data-kind="${size > 64 ? "image" : "icon"}"`);
const plateIcon = (size, radius, colour = vivid()) => div(
  `${centred}flex:none;width:${size}px;height:${size}px;border-radius:${radius}px;background:${colour};color:#fff;font-size:${size / 2}px`,
  chance(0.85) ? glyph(size * 0.62) : words(1)[0], `data-kind="${size > 64 ? "image" : "icon"}"`);
const photograph = () => `background:url(${among(assets.pictures)}) center/cover;`;
const picture = (width, height, radius = 0, inner = "") => div(
  `flex:none;position:relative;width:${width};height:${height}px;border-radius:${radius}px;${photograph()}`, inner, 'data-kind="image"');

// Returns a maker, so that the rows of one list look alike.
function emblems(size) {
  const radius = pick(2, 6, 10, 99), colour = pick(look.faint, look.ink, look.accent), small = pick(18, 20, 24, 24, 24, 28, 32);
  const plain = () => icon(small, `color:${colour}`);
  return pick(plain, plain, plain, () => icon(small, `color:${vivid()}`), () => colourIcon(size),
    () => plateIcon(size, radius), () => picture(`${size}px`, size, radius),
    () => pick(colourIcon, () => plateIcon(size, pick(4, 99)))(size));
}

function toggle() {
  const on = chance(0.5), mark = `data-kind="switch" ${TAP}`, base = "flex:none;position:relative;";
  if (look.style === "bootstrap") return `<div class="form-switch"><input class="form-check-input" type="checkbox" ${on ? "checked" : ""} ${mark}></div>`;
  if (look.style === "holo") {
    return row(`${base}width:88px;height:24px;background:${look.line};justify-content:${on ? "end" : "start"}`,
      div(`${centred}width:44px;height:24px;font-size:13px;color:#fff;background:${on ? look.accent : "#888"}`, on ? "ON" : "OFF"), mark);
  }
  if (look.style === "material") {
    const track = div(`position:absolute;inset:3px;border-radius:9px;opacity:.45;background:${on ? look.accent : "#888"}`);
    return div(`${base}width:38px;height:20px`, track + div(
      `position:absolute;${on ? "right" : "left"}:0;width:20px;height:20px;border-radius:10px;box-shadow:0 1px 2px #0007;background:${on ? look.accent : look.dark ? "#bbb" : "#f1f1f1"}`), mark);
  }
  const height = look.size * 1.7;
  return div(`${base}width:${height * 1.7}px;height:${height}px;border-radius:20px;background:${on ? look.accent : "#8885"}`,
    div(`position:absolute;top:2px;${on ? "right" : "left"}:2px;width:${height - 4}px;height:${height - 4}px;border-radius:20px;background:#fff;box-shadow:0 1px 2px #0005`), mark);
}

function tick(round, mark = `data-kind="checkbox" ${TAP}`) {
  const on = chance(0.3), colour = on ? look.accent : look.faint, size = round ? 20 : look.style === "holo" ? 16 : 18;
  if (look.style === "bootstrap") return `<input class="form-check-input" type="${round ? "radio" : "checkbox"}" ${on ? "checked" : ""} ${mark}>`;
  const inner = round ? div(`width:10px;height:10px;border-radius:5px;background:${colour}`) : glyph(16, `color:${look.page}`, "check");
  return div(`${centred}flex:none;width:${size}px;height:${size}px;border:${look.style === "material" ? 2 : 1}px solid ${colour};` +
    `border-radius:${round ? 10 : 2}px;${on && !round ? `background:${colour}` : ""}`, on ? inner : "", mark);
}
// A tick with its caption is one control.
const choice = (round, gap, size = look.size) =>
  row(`gap:${gap}px`, tick(round, "data-ink") + div(`font-size:${size}px`, words(1, pick(2, 2, 3, 6)), "data-ink"), `data-kind="checkbox" data-union ${TAP}`);

function buttons(height = pick(32, 36, 36, 40, 44, 48, 56)) {
  const mark = `data-kind="button" ${TAP}`, upper = chance(0.5) ? "text-transform:uppercase;" : "", withIcon = chance(0.15);
  if (look.style === "bootstrap") {
    return (style = "", label = words(1, 2)) =>
      `<div class="btn btn-${pick("", "outline-")}${pick("primary", "secondary", "success", "danger")}" style="white-space:nowrap;${style}" ${mark}>${label}</div>`;
  }
  const face = pick(`background:${look.primary};color:#fff`, `background:${vivid()};color:#fff;box-shadow:0 1px 3px #0006`,
    look.dark ? "background:#5a595b;color:#fff" : "background:#d6d7d7;color:#111;box-shadow:0 1px 2px #0005",
    `border:1px solid ${pick(look.accent, look.faint)};color:${pick(look.accent, look.ink)}`, `background:${look.line}`,
    `background:linear-gradient(${grey(85, 98)},${grey(62, 80)});color:#111;border:1px solid #777`);
  const size = Math.min(height - 12, pick(12, 14, 14, 14, 16, 18)), weight = pick(400, 500, 500, 700), padding = pick(8, 12, 16, 24);
  return (style = "", label = words(1, 2)) => div(
    `${centred}gap:8px;height:${height}px;padding:0 ${padding}px;white-space:nowrap;overflow:hidden;border-radius:${look.radius}px;font-size:${size}px;font-weight:${weight};${upper}${face};${style}`,
    (withIcon ? glyph(20) : "") + label, mark);
}
const flatButton = (colour = look.accent, label = words(1)) => div(
  `font-size:14px;font-weight:500;white-space:nowrap;color:${colour};${look.style === "material" ? "text-transform:uppercase" : ""}`,
  label, `data-kind="button" data-ink ${TAP}`);

function inputs() {
  const mark = `data-kind="input" ${TAP}`, withIcon = chance(0.2);
  const underline = [`border-bottom:${pick(1, 1, 2)}px solid ${pick(look.faint, look.ink, look.accent)}`, look.size + pick(8, 12, 16)];
  const boxed = `padding:0 10px;border-radius:${look.radius}px;`;
  const [face, height] = pick(underline, underline, [`${boxed}border:1px solid ${pick(look.faint, look.line)}`, int(34, 56)],
    [`${boxed}background:${look.line}`, int(32, 52)], [`${boxed}background:${look.card};box-shadow:0 1px 3px #0006`, int(36, 50)]);
  return (style = "") => {
    const content = pick("", words(1, 3), words(1, 3), words(1, 2), figure(), "••••••");
    if (look.style === "bootstrap") return `<input class="form-control" placeholder="${content}" style="${style}" ${mark}>`;
    return row(`gap:8px;flex:none;height:${height}px;overflow:hidden;white-space:nowrap;font-size:${look.size}px;color:${pick(look.faint, look.faint, look.ink)};${face};${style}`,
      (withIcon ? glyph(20) : "") + content, mark);
  };
}

function slider() {
  const at = int(0, 95);
  return row("flex:1;height:14px", div(`width:${at}%;height:3px;background:${look.accent}`) +
    div(`flex:none;width:14px;height:14px;border-radius:7px;background:${look.accent}`) +
    div(`flex:1;height:2px;background:${look.faint}`), `data-kind="other" ${TAP}`);
}
