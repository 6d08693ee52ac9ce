// Writes what is on screen as a uiautomator dump, the way Android presents a WebView:
// `id` as resource id, the accessible label as description, and visible text as text.
(app) => {
  const MAX_DEPTH = 200;
  const CONTROLS =
    "a[href], button, input, select, textarea, summary, label, [contenteditable=''], [contenteditable=true]," +
    "[role=button], [role=link], [role=tab], [role=menuitem], [role=option], [role=checkbox], [role=radio], [role=switch]";
  const BUTTON_INPUTS = "input[type=button], input[type=submit], input[type=reset]";
  const CLASSES = [
    [`button, [role=button], ${BUTTON_INPUTS}, input[type=image], input[type=file]`, "Button"],
    ["[role=switch]", "Switch"],
    ["input[type=checkbox], [role=checkbox]", "CheckBox"],
    ["input[type=radio], [role=radio]", "RadioButton"],
    ["input[type=range], [role=slider]", "SeekBar"],
    ["input, textarea, [contenteditable=''], [contenteditable=true], [role=textbox]", "EditText"],
    ["select, [role=combobox]", "Spinner"],
    ["img, svg, canvas, video, [role=img]", "Image"],
    ["ul, ol, [role=list], [role=menu], [role=listbox]", "ListView"],
  ];
  const TOUCH_EVENTS = ["click", "tap", "touchend", "pointerup", "mouseup"];
  const view = visualViewport;
  const screenBox = {
    left: view.offsetLeft,
    top: view.offsetTop,
    right: view.offsetLeft + view.width,
    bottom: view.offsetTop + view.height,
  };

  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  const isEmpty = (box) => box.right - box.left < 1 || box.bottom - box.top < 1;

  // `place` is where the element's document lies on the screen, and what its ancestors leave visible.
  const visiblePart = (rect, { x, y, clip }) => ({
    left: Math.max(rect.left + x, clip.left),
    top: Math.max(rect.top + y, clip.top),
    right: Math.min(rect.right + x, clip.right),
    bottom: Math.min(rect.bottom + y, clip.bottom),
  });

  // Single-page apps leave earlier pages lying under the one shown.
  const isUncovered = (element, box, place) =>
    [0.5, 0.1, 0.9].some((down) =>
      [0.5, 0.1, 0.9].some((across) => {
        const x = box.left + (box.right - box.left) * across - place.x;
        const y = box.top + (box.bottom - box.top) * down - place.y;
        const hit = element.getRootNode().elementFromPoint(x, y);
        if (!hit) return false;
        const isOverlay = hit.matches(CONTROLS) && hit.parentElement?.contains(element) && !tidy(hit.textContent);
        return element.contains(hit) || hit.contains(element) || isOverlay;
      }),
    );

  const labelOf = (element) => {
    const named = (element.getAttribute("aria-labelledby") ?? "").split(" ");
    const labels = [...named.map((id) => element.ownerDocument.getElementById(id)), ...(element.labels ?? [])];
    const attribute = ["aria-label", "alt", "title"].map((name) => element.getAttribute(name)).find(tidy);
    return tidy(attribute ?? labels.map((label) => label?.innerText ?? "").join(" "));
  };

  const ownText = (element, kind) => {
    if (element.matches("input[type=password]")) return "\u2022".repeat(element.value.length);
    if (element.matches("select")) return tidy(element.selectedOptions[0]?.text);
    if (element.matches("input, textarea")) return kind === "EditText" || element.matches(BUTTON_INPUTS) ? element.value : "";
    return tidy(element.innerText);
  };

  const takesTouches = (element, style) => {
    if (element.matches("html, body")) return false;
    const around = element.parentElement && getComputedStyle(element.parentElement);
    if (element.matches(CONTROLS) || element.onclick) return true;
    if (style.cursor === "pointer" && around?.cursor !== "pointer") return true;
    // A listener on something that fills the screen belongs to the controls inside it.
    const rect = element.getBoundingClientRect();
    const listeners = getEventListeners(element);
    return rect.width * rect.height < (view.width * view.height) / 2 && TOUCH_EVENTS.some((kind) => listeners[kind]);
  };

  const contentsOf = (element) => {
    const slotted = element.assignedNodes?.({ flatten: true });
    return slotted?.length ? slotted : [...(element.shadowRoot ?? element).childNodes];
  };

  const describeText = (node, parent, place) => {
    const range = node.ownerDocument.createRange();
    range.selectNodeContents(node);
    const box = visiblePart(range.getBoundingClientRect(), place);
    const isShown = tidy(node.data) && !isEmpty(box) && isUncovered(parent, box, place);
    return isShown ? [{ kind: "TextView", text: tidy(node.data), box, children: [] }] : [];
  };

  // Returns the nodes that stand for an element: itself, or its children if it only serves the layout.
  const describe = (element, outer, depth) => {
    const style = getComputedStyle(element);
    if (style.display === "none" || depth > MAX_DEPTH) return [];
    if (style.opacity === "0" && !element.matches(CONTROLS)) return [];
    const place = style.position === "fixed" ? { ...outer, clip: outer.frame } : outer;
    const rect = element.getBoundingClientRect();
    const box = visiblePart(rect, place);
    const kind = CLASSES.find(([selector]) => element.matches(selector))?.[1];
    const contents = contentsOf(element);
    const isLeaf = kind ? kind !== "ListView" : contents.every((node) => node.nodeType !== Node.ELEMENT_NODE);
    const isVisible = style.visibility === "visible";

    let children = [];
    if (element.contentDocument?.body) {
      const inside = { x: place.x + rect.left, y: place.y + rect.top, clip: box, frame: box };
      children = describe(element.contentDocument.body, inside, depth + 1);
    } else if (!isLeaf || style.display === "contents") {
      const clips = style.overflow !== "visible" && style.display !== "contents" && !element.matches("html, body");
      const inside = clips ? { ...place, clip: box } : place;
      children = contents.flatMap((node) => {
        if (node.nodeType === Node.ELEMENT_NODE) return describe(node, inside, depth + 1);
        return node.nodeType === Node.TEXT_NODE && isVisible ? describeText(node, node.parentElement ?? element, inside) : [];
      });
    }
    if (isEmpty(box) || !isVisible || (!children.length && !isUncovered(element, box, place))) return children;

    const text = isLeaf ? ownText(element, kind) : "";
    const node = {
      kind: kind ?? (text ? "TextView" : undefined),
      id: element.getAttribute("id"),
      text,
      label: labelOf(element),
      hint: element.getAttribute("placeholder"),
      checkable: ["CheckBox", "RadioButton", "Switch"].includes(kind),
      checked: element.matches(":checked, [aria-checked=true]"),
      clickable: takesTouches(element, style),
      disabled: element.matches(":disabled, [aria-disabled=true]"),
      focused: element.matches(":focus"),
      scrollable: /auto|scroll/.test(style.overflow) &&
        (element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1),
      password: element.matches("input[type=password]"),
      selected: element.matches("[aria-selected=true]"),
      box,
      children,
    };
    return node.kind || node.id || node.label || node.clickable || node.scrollable ? [node] : children;
  };

  const escaped = (value) =>
    String(value)
      .toWellFormed()
      .replace(/[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, ".")
      .replace(/[&<>"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);

  const write = (node, index) => {
    const pixels = (length) => Math.round(length * view.scale * devicePixelRatio);
    const corner = (x, y) => `[${pixels(x - screenBox.left)},${pixels(y - screenBox.top)}]`;
    const attributes = {
      index,
      text: node.text ?? "",
      "resource-id": node.id ?? "",
      class: node.fullClass ?? (node.kind ? `android.widget.${node.kind}` : "android.view.View"),
      package: app,
      "content-desc": node.label ?? "",
      checkable: !!node.checkable,
      checked: !!node.checked,
      clickable: !!node.clickable,
      enabled: !node.disabled,
      focusable: !!node.clickable,
      focused: !!node.focused,
      scrollable: !!node.scrollable,
      "long-clickable": false,
      password: !!node.password,
      selected: !!node.selected,
      bounds: corner(node.box.left, node.box.top) + corner(node.box.right, node.box.bottom),
      hint: node.hint ?? "",
    };
    const written = Object.entries(attributes).map(([name, value]) => `${name}="${escaped(value)}"`);
    return `<node ${written.join(" ")}>${node.children.map(write).join("")}</node>`;
  };

  // As on Android, a modal dialog is all that a dump shows.
  const shown = [...document.querySelectorAll("dialog:modal")].pop() ?? document.body;
  const webView = {
    fullClass: "android.webkit.WebView",
    scrollable: document.documentElement?.scrollHeight > view.height + 1,
    box: screenBox,
    children: shown ? describe(shown, { x: 0, y: 0, clip: screenBox, frame: screenBox }, 0) : [],
  };
  return `<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="0">${write(webView, 0)}</hierarchy>`;
}
