// NotePad in both versions. The update renames "Add note", asks before deleting, and drops Discard.
// `data-native` names the Android class and id that the stand-in phone reports for an element.
const isUpdated = document.documentElement.dataset.version === "2";

const notes = JSON.parse(localStorage.getItem("notes")) ?? [
  { title: "note1", text: "note1", modified: "Mar 4, 09:12" },
  { title: "Weekend trip", text: "Weekend trip", modified: "Mar 2, 18:40" },
  { title: "Books to read", text: "Books to read", modified: "Feb 21, 21:05" },
];
let menuItems = {};
let isOnList = true;
let rememberedBack = false;

function showList() {
  const row = (note) =>
    view(
      "li",
      { onclick: () => showEditor(note) },
      view("div", { native: "TextView note_title" }, note.title),
      view("small", { native: "TextView note_modified" }, note.modified),
    );
  localStorage.setItem("notes", JSON.stringify(notes));
  isOnList = true;
  showScreen("NotePad", view("ul", { id: "note_list" }, ...notes.map(row)), {
    [isUpdated ? "Add" : "Add note"]: () => showEditor(),
    Paste() {},
  });
}

function showEditor(note) {
  const field = view("textarea", { id: "note", placeholder: "Write a note", value: note?.text ?? "" });
  const save = () => {
    const changes = { text: field.value, modified: "Mar 4, 09:41" };
    if (note) Object.assign(note, changes);
    else notes.unshift({ title: field.value.split("\n")[0] || "Untitled", ...changes });
    showList();
  };
  const remove = () => {
    notes.splice(notes.indexOf(note), 1);
    showList();
  };
  const confirmRemoval = () => {
    const warning = view("p", { native: "TextView android:id/message" }, "It cannot be brought back.");
    ask("Delete this note?", warning, { No: showList, Yes: remove });
  };
  const editTitle = () => {
    const title = view("input", { id: "title_field", value: note.title });
    ask("Note title", title, { Cancel() {}, OK: () => (note.title = title.value) });
  };
  const forNewNote = isUpdated ? { Save: save } : { Save: save, Discard: showList };
  const forSavedNote = {
    Save: save,
    "Revert changes": () => (field.value = note.text),
    Delete: isUpdated ? confirmRemoval : remove,
    "Edit title": editTitle,
  };
  isOnList = false;
  showScreen(note ? "Edit note" : "New note", field, note ? forSavedNote : forNewNote);
}

function showScreen(title, content, items) {
  const icon = (className, ariaLabel, onclick) => view("button", { native: "ImageButton", className, ariaLabel, onclick });
  const up = isOnList ? [] : [icon("up", "Navigate up", showList)];
  // The button serves devices that have no Menu key.
  const more = icon("more", "More options", showMenu);
  const toolbar = view("header", { id: "toolbar", native: "ViewGroup" }, ...up, view("h1", {}, title), more);
  menuItems = items;
  document.body.replaceChildren(toolbar, content);
  keepBackInStep();
}

function showMenu() {
  const item = ([label, action]) =>
    view("li", { onclick: closing(action) }, view("span", { native: "TextView android:id/title" }, label));
  showDialog("menu", view("ul", { native: "ListView android:id/expanded_menu" }, ...Object.entries(menuItems).map(item)));
}

function ask(question, content, answers) {
  const button = ([label, action], index) =>
    view("button", { native: `Button android:id/button${2 - index}`, onclick: closing(action) }, label);
  const buttons = view("footer", { native: "LinearLayout android:id/buttonPanel" }, ...Object.entries(answers).map(button));
  showDialog("question", view("h2", { native: "TextView android:id/alertTitle" }, question), content, buttons);
}

function showDialog(className, ...content) {
  const dialog = view("dialog", { className, native: "FrameLayout android:id/content" }, ...content);
  document.body.append(dialog);
  dialog.showModal();
  keepBackInStep();
}

function closing(action) {
  return () => {
    document.querySelector("dialog").remove();
    action();
    keepBackInStep();
  };
}

// The history holds one extra entry for as long as Back has something to close.
function keepBackInStep() {
  const hasWayBack = !isOnList || document.querySelector("dialog") !== null;
  if (hasWayBack === rememberedBack) return;
  rememberedBack = hasWayBack;
  if (hasWayBack) history.pushState(null, "");
  else history.back();
}

function view(tag, { native, ...properties }, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  if (native) element.dataset.native = native;
  element.append(...children);
  return element;
}

addEventListener("popstate", () => {
  if (!rememberedBack) return;
  rememberedBack = false;
  if (document.querySelector("dialog")) closing(() => {})();
  else showList();
});
addEventListener("click", (event) => event.target.matches("dialog") && closing(() => {})());
addEventListener("keydown", (event) => {
  if (event.key === "ContextMenu" && !document.querySelector("dialog")) showMenu();
});
showList();
