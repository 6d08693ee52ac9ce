// Sections that a screen's body is stacked from.
const padded = (vertical = int(4, 14)) => `flex:none;padding:${vertical}px ${look.margin}px;`;
const cardFace = () => `background:${look.card};border-radius:${Math.min(look.radius, 12)}px;${pick("box-shadow:0 1px 3px #0005", `border:1px solid ${look.line}`, "")};`;
const heading = () => div(padded(), line(words(1, 3), pick(12, 14, 14, 16, 20), `${bold()}color:${pick(look.accent, look.accent, look.faint, look.ink)}`));

function list(count = int(2, 12)) {
  const lead = chance(0.55) ? (chance(0.12) ? () => tick(false) : emblems(int(28, 56))) : () => "";
  const name = pick("chevron", "chevron", "more", "down", ""), small = look.size - int(2, 4), action = buttons(30);
  const trailers = [() => "", () => "", toggle, () => tick(false), () => icon(pick(20, 24), faint(), name, TAP),
    () => line(pick(figure(), words(1, 2)), small, faint()), () => line(words(1), small, faint()) + icon(20, faint(), "chevron"),
    () => icon(22, faint(), "", TAP) + icon(22, faint(), "", TAP), action,
    () => column("align-items:end;gap:2px", line(figure(), look.size) + line(figure(), small, faint()))];
  const trail = among(trailers), mixed = chance(0.3), details = pick(0, 0, 0.6, 1, 1), long = chance(0.3), wordy = chance(0.15);
  const weight = maybe(0.25, bold), gap = pick(8, 12, 16, 16, 24, 32), leading = int(0, 5), third = chance(0.12), spacing = `line-height:${pick(1.2, 1.2, 1.4, 1.7)}`;
  const face = padded(pick(4, 6, 8, 10, 12, 14, 16, 18)) + `gap:${gap}px;` +
    pick("", `border-bottom:1px solid ${look.line}`, `border-bottom:1px solid ${look.line};background:${look.card}`, `${cardFace()}margin:4px 8px`);
  const detail = () => text(long ? words(3, 18) : pick(words(1, 5), words(1, 5), figure()), small, faint());
  return times(count, () => row(face + maybe(0.04, () => ";opacity:.45"), lead() + column(`flex:1;min-width:0;gap:${leading}px`,
    text(wordy ? words(2, 14) : words(1, 4), look.size, weight + spacing) + maybe(details, detail) + (third ? detail() : "")) +
    row("gap:10px", (mixed ? among(trailers.slice(0, 5)) : trail)()), TAP));
}

function choices(count = int(2, 7)) {
  const round = chance(0.55), gap = pick(6, 8, 12, 20, 28), face = padded(pick(6, 10, 13, 14)) + maybe(0.2, () => `border-bottom:1px solid ${look.line}`);
  const columns = pick(1, 1, 1, 2), lead = chance(0.15) ? emblems(28) : () => "";
  return times(count, () => row(`${face};gap:20px`, lead() + times(columns, () => div("flex:1", choice(round, gap)))));
}

function form() {
  const input = inputs(), face = padded(), size = int(11, 15);
  return times(int(1, 5), pick(
    () => div(face, input()),
    () => column(`${face}gap:3px`, line(words(1, 3), size, faint()) + input()),
    () => row(`${face}gap:12px`, line(words(1, 2), size + 2, "min-width:70px") + input("flex:1")),
    () => row(`${face}gap:16px`, icon(24, faint()) + input("flex:1") + maybe(0.3, () => icon(24, faint(), "", TAP))),
    () => row(`${face}gap:12px`, input("flex:1") + pick(() => input("flex:1"), buttons(36))()),
    () => row(`${face}gap:12px`, line(words(1, 2), size + 2) + spacer() + line(words(1, 2), look.size, "", TAP) + icon(24, faint(), "down", TAP)),
  ));
}

function actions() {
  const button = buttons(), width = pick("100%", "100%", "70%", "45%");
  return pick(
    () => column(`${padded()}gap:${int(4, 16)}px;align-items:center`, times(int(1, 4), () => button(`width:${width}`))),
    () => row(`${padded()}gap:${int(2, 16)}px`, times(int(2, 3), () => button("flex:1", words(1)))),
    () => row(`${padded()}gap:8px;justify-content:${pick("start", "center", "end")}`, times(int(1, 2), () => button())),
    () => row(`${padded(14)}gap:28px;justify-content:${pick("space-between", "space-around", "end")}`, times(int(1, 3), () => flatButton())),
  )();
}

function chips() {
  const chip = buttons(int(22, 38));
  return row(`${padded()}flex-wrap:wrap;gap:${int(4, 10)}px;justify-content:${pick("start", "center")}`, times(int(2, 14), () => chip()));
}

const grid = (columns, gap, inner) => div(`${padded()}display:grid;grid-template-columns:repeat(${columns},minmax(0,1fr));gap:${gap}px`, inner);

function launcher() {
  const columns = int(3, 5), emblem = emblems(int(32, 56)), size = int(10, 14), gap = int(2, 8), face = maybe(0.25, cardFace), captions = chance(0.85);
  return grid(columns, int(2, 14), times(columns * int(1, 4) - int(0, 1), () =>
    column(`align-items:center;text-align:center;padding:6px 0;gap:${gap}px;${face}`, emblem() + (captions ? text(words(1), size) : ""), TAP)));
}

function gallery() {
  const columns = int(1, 3), height = int(150, 240) / columns ** 0.7, captions = chance(0.65), over = chance(0.25), face = maybe(0.5, cardFace);
  const overlay = () => row("position:absolute;inset:auto 0 0;padding:8px;color:#fff;background:linear-gradient(#0000,#000a)",
    line(words(1, 4 - columns), 20 - 3 * columns) + spacer() + maybe(0.5, () => icon(20)));
  const caption = () => column("padding:6px;gap:4px", text(words(1, 6), 14) + row("gap:8px", line(figure(), 13, `color:${look.accent}`) + spacer() + maybe(0.4, () => icon(18, faint()))));
  return grid(columns, int(3, 12), times(columns * int(1, 3), () =>
    div(face, picture("100%", height, pick(0, look.radius / 2), over ? overlay() : "") + (captions && !over ? caption() : ""), TAP)));
}

function article() {
  const style = `line-height:${pick(1.17, 1.17, 1.3, 1.5, 1.8)};text-align:${pick("start", "start", "start", "center")};color:${pick(look.ink, look.faint)}`;
  const body = chance(0.25) ? times(int(2, 4), () => prose(int(1, 3)) + pick("<br>", "<br><br>")) : prose(int(1, 4));
  return maybe(0.5, heading) + div(padded(), text(body, look.size - int(0, 3), style));
}

function table() {
  const columns = int(2, 4), size = int(11, 17), face = padded(int(1, 10)) + maybe(0.4, () => `border-bottom:1px solid ${look.line};`), icons = pick(0, 0, 0.5);
  const cell = (index) => row(`flex:1;gap:6px;justify-content:${index === columns - 1 ? "end" : "start"}`, maybe(icons, () => icon(size + 4, `color:${vivid()}`)) +
    line(index ? pick(figure(), figure(), words(1)) : words(1, columns > 2 ? 1 : 2), size, pick("", "", faint(), bold(), `color:${look.accent}`)));
  return times(int(2, 8), () => row(face, times(columns, cell), MAYBE_TAP));
}

function statistics() {
  const size = int(16, 30), face = maybe(0.4, cardFace), count = int(2, 4);
  return grid(count, 8, times(count, () => column(`align-items:center;padding:8px 0;${face}`,
    maybe(0.2, icon) + line(int(0, 999), size) + line(words(1), int(10, 13), faint()), MAYBE_TAP)));
}

function keypad() {
  const columns = pick(3, 4, 7, 7), height = columns === 7 ? int(26, 44) : int(44, 70), key = buttons(height), bare = columns === 7 || chance(0.5);
  return grid(columns, int(2, 6), times(columns * int(3, 5), (index) =>
    bare ? div(`${centred}height:${height}px`, line(columns === 7 ? (index % 31) + 1 : int(0, 9), height * 0.42), TAP) : key("padding:0", int(0, 9))));
}

const hero = () => column(`${padded(int(8, 50))}align-items:center;text-align:center;gap:${int(6, 20)}px`,
  pick(() => colourIcon(int(60, 180)), () => plateIcon(int(56, 130), pick(16, 99)), () => picture("96px", 96, 99),
    () => glyph(int(70, 140), faint(), "", look.iconSet, 'data-kind="image"'), () => line(figure(), int(36, 72), `font-weight:${pick(100, 300, 400, 700)}`))() +
  maybe(0.8, () => text(words(1, 4), int(18, 30), maybe(0.5, bold))) + maybe(0.7, () => text(words(3, 16), int(12, 16), faint())));

function toolRow() {
  const size = int(20, 40);
  return row(`${padded()}justify-content:space-around`, times(int(3, 6), () => icon(size, "", "", TAP)));
}

const sliders = () => times(int(1, 3), () => row(`${padded(12)}gap:12px`, pick(icon, () => line(words(1), 14))() + slider() + maybe(0.5, () => line(figure(), 13))));

const chat = () => times(int(2, 7), () => row(`${padded(6)}gap:8px;align-items:start;flex-direction:${pick("row", "row-reverse")}`,
  picture("36px", 36, look.radius) + div(`max-width:65%;padding:8px 12px;border-radius:10px;background:${look.line}`, text(words(1, 14), 15))));

const card = () => div(`flex:none;margin:8px;padding:6px 0;${cardFace()}`, maybe(0.6, heading) + pick(table, article, statistics, form, () => list(int(1, 3)))() + maybe(0.3, actions));

// A chart is scenery: its lines and scale are not elements.
const chart = () => div(`flex:none;margin:12px ${look.margin}px;height:${int(60, 180)}px;background:repeating-linear-gradient(${look.line} 0 1px,#0000 1px 30px)`,
  `<svg viewBox="0 0 100 40" preserveAspectRatio="none" width="100%" height="100%"><polyline fill="none" stroke="${look.accent}" stroke-width=".5" points="${times(11, (x) => `${x * 10},${int(2, 38)} `)}"/></svg>`) +
  row(`${padded(0)}justify-content:space-between;font-size:${int(9, 12)}px;${faint()}`, times(int(5, 9), () => div("", int(0, 99))));

const section = () => pick(list, list, list, () => heading() + list(int(1, 4)), () => heading() + list(int(1, 4)), choices, form, form, actions, actions,
  chips, launcher, gallery, article, table, statistics, hero, toolRow, card, card, pick(keypad, sliders, chat, chart))();
