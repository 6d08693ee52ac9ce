// Runs in each page, and describes it as a tree of Android views.
// `data-native="CLASS ID"` gives an element a class and a resource id of its own choosing.
window.native = (() => {
  const classByTag = {
    BUTTON: "Button",
    IMG: "ImageView",
    INPUT: "EditText",
    OL: "ListView",
    SELECT: "Spinner",
    TEXTAREA: "EditText",
    UL: "ListView",
  };
  const classByInputType = { button: "Button", checkbox: "CheckBox", radio: "RadioButton", submit: "Button" };
  const known = [null];
  const handleOf = (element) => (known.includes(element) ? known.indexOf(element) : known.push(element) - 1);

  function collect(element, depth, nodes) {
    if (!element.checkVisibility({ visibilityProperty: true })) return;
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const edges = [Math.max(left, 0), Math.max(top, 0), Math.min(right, innerWidth), Math.min(bottom, innerHeight)];
    const isOnScreen = edges[0] < edges[2] && edges[1] < edges[3];
    if (isOnScreen) {
      const [chosenClass, chosenId] = element.dataset?.native?.split(" ") ?? [];
      const words = [...element.childNodes].filter((node) => node instanceof Text).map((node) => node.data);
      const isField = element.matches("input, textarea");
      const text = isField ? element.value : words.join(" ").replace(/\s+/g, " ").trim();
      const password = element.type === "password";
      const usualClass = (isField && classByInputType[element.type]) || classByTag[element.tagName];
      nodes.push({
        handle: handleOf(element),
        depth,
        class: chosenClass ?? usualClass ?? (text ? "TextView" : "LinearLayout"),
        id: chosenId ?? element.getAttribute("id") ?? "",
        text: password ? "\u2022".repeat(text.length) : text,
        label: element.ariaLabel ?? element.getAttribute("alt") ?? "",
        hint: element.placeholder ?? "",
        bounds: edges.map((edge) => Math.round(edge * devicePixelRatio)),
        checked: element.checked === true,
        clickable: element.matches("a, button, input, select, textarea") || element.onclick !== null,
        disabled: element.disabled === true,
        focused: element === document.activeElement && element !== document.body,
        password,
        scrollable: element.scrollHeight > element.clientHeight && getComputedStyle(element).overflowY === "auto",
      });
    }
    for (const child of element.children) collect(child, depth + isOnScreen, nodes);
  }

  return {
    tree() {
      const nodes = [];
      collect(document.querySelector("dialog:modal") ?? document.body, 0, nodes);
      return nodes;
    },

    async idle() {
      await new Promise(requestAnimationFrame);
      await new Promise((resolve) => setTimeout(resolve, 30));
      await new Promise(requestAnimationFrame);
      return document.readyState === "complete";
    },

    focus(handle, clear) {
      const field = known[handle];
      field.focus();
      if (!clear) return field.setSelectionRange?.(field.value.length, field.value.length);
      field.select();
      document.execCommand("delete");
    },

    select(xml, xpath) {
      const dump = new DOMParser().parseFromString(xml, "text/xml");
      const all = [...dump.getElementsByTagName("*")];
      const found = dump.evaluate(xpath, dump, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      return Array.from({ length: found.snapshotLength }, (_, index) => all.indexOf(found.snapshotItem(index)));
    },
  };
})();
