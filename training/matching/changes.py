"""Changes a pair of screens the way app updates do, keeping track of which control became which."""

import re
import string
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from screens import Node

ID_PREFIXES = ("btn_", "tv_", "action_", "", "menu_", "dialog_", "item_")
CLASSES = ("android.widget.LinearLayout", "android.view.ViewGroup", "android.widget.Button", "android.widget.TextView")
INPUT_CLASSES = ("android.widget.EditText", "android.widget.AutoCompleteTextView")
GENERIC_ID = re.compile(r"^android:|/(title|text\d?|button\d?|label|icon|summary|content|name)$")


@dataclass
class Wordings:
    """Real pairs of captions: of one control in two versions, and of two controls of one feature."""

    rewordings: list[tuple[str, str]]
    look_alikes: list[tuple[str, str]]


class Update:
    """Changes `new`, and `old` too where a control needs a real earlier wording."""

    def __init__(self, old: Node, new: Node, wordings: Wordings, random: Random) -> None:
        self.old, self.new, self.wordings, self.random = old, new, wordings, random
        self.before = {node.key: node for node in old.elements() if node.key is not None}
        self.id_counts = Counter(node["resource-id"] for node in old.elements())
        self.width = max(node.box[2] for node in new.children)
        self.height = max(node.box[3] for node in new.children)
        # What was done to each control, by key.
        self.changes: dict[int, str] = {}

    def apply(self) -> None:
        # Each change with how often it happens, relative to the others.
        changes: dict[Callable[[Node], None], int] = {
            self.reword: 8,
            self.trim_name: 2,
            self.renumber: 2,
            self.rename_id: 5,
            self.swap_text_and_icon: 2,
            self.describe: 2,
            self.add_title: 1,
            self.reorder: 3,
            self.relocate: 3,
            self.rebuild: 5,
            self.remove: 6,
            self.replace: 4,
            self.insert: 6,
        }
        # In a redesign, changes come together.
        is_redesign = self.random.random() < 0.15
        share, counts = (0.7, (1, 2, 3)) if is_redesign else (self.random.choice((0.1, 0.2, 0.3, 0.5)), (1, 1, 2))
        for control in self.new.controls():
            if control.key is None or control.controls() or self.random.random() > share:
                continue
            for change in self.random.choices(list(changes), list(changes.values()), k=self.random.choice(counts)):
                if control.key is not None and control.parent is not self.new:
                    self.changes[control.key] = change.__name__
                    change(control)
        if is_redesign:
            self.redesign()
        if self.random.random() < 0.1:
            self.obfuscate()
        if self.random.random() < 0.3:
            self.restyle()

    def reword(self, control: Node) -> None:
        if self.is_worded(control):
            old, new = self.random.choice(self.wordings.rewordings)
            before = self.before[control.key or 0]
            self.become(before, old)
            self.become(control, new)
            # An id seldom follows a rewording, and a second line seldom changes with it.
            follows = self.random.random() < 0.2
            for earlier, part in zip(before.parts(), control.parts(), strict=False):
                kept = ["text"] * (part["text"] != new) + ["resource-id"] * (not follows)
                part.attributes.update({name: earlier[name] for name in kept})

    def trim_name(self, control: Node) -> None:
        words = control.name().split()
        if self.is_worded(control) and len(words) > 1:
            shortened = self.random.choice((control, control, self.before[control.key or 0]))
            shortened.rename(" ".join(self.random.choice((words[1:], words[:-1]))))

    def renumber(self, control: Node) -> None:
        """A version, a date or an amount moves on."""
        if len(re.findall(r"\d+", control.name())) > 1:
            control.rename(re.sub(r"\d+", lambda it: str(int(it[0]) + self.random.randrange(3)), control.name()))

    def rename_id(self, control: Node) -> None:
        for part in control.parts():
            if part["resource-id"] and self.id_counts[part["resource-id"]] == 1:
                name, prefix = part["resource-id"].split("/")[-1], self.random.choice(ID_PREFIXES)
                stray = self.random.choice(self.wordings.look_alikes)[0].split()[0].lower()
                renamed = (f"{prefix}{name}2", f"{stray}_{name}", f"{name.split('_')[0]}_{stray}")
                ids = [f"app:id/{it}" for it in renamed]
                if control.name():
                    ids += [self.id_for(control.name()), self.id_for(stray), ""]
                part["resource-id"] = self.random.choice(ids)

    def swap_text_and_icon(self, control: Node) -> None:
        if control.children or not control.name() or "Edit" in control["class"]:
            return
        control["text"], control["content-desc"] = control["content-desc"], control["text"]
        control["class"] = "android.widget.Button" if control["text"] else "android.widget.ImageButton"
        control.box[0] = control.box[2] - (control.box[3] - control.box[1]) * (3 if control["text"] else 1)
        if self.random.random() < 0.5:
            self.rename_id(control)
        if self.random.random() < 0.3:
            # The icon has no description, and only its id says what it does.
            icon = self.before[control.key or 0] if control["text"] else control
            icon["resource-id"] = self.id_for(control.name())
            icon.rename("")

    def describe(self, control: Node) -> None:
        """An icon that had no description gets one."""
        before = self.before[control.key or 0]
        if not any(part["text"] for part in before.parts()):
            before.rename("")
            if self.random.random() < 0.3:
                before["resource-id"] = ""

    def add_title(self, control: Node) -> None:
        """A row gets a new title, and its name becomes the second line."""
        caption = control.caption()
        if caption and caption[1] == "text" and caption[0] is not control:
            title = caption[0].copy()
            title["text"] = self.random.choice(self.wordings.look_alikes)[0]
            title["added"] = "true"
            control.adopt(title, 0)

    def rebuild(self, control: Node) -> None:
        """It is built from other widgets, at another size."""
        control["class"] = self.random.choice(INPUT_CLASSES if "Edit" in control["class"] else CLASSES)
        if control.name() and not control.children and self.random.random() < 0.3:
            control["clickable"] = str(control["clickable"] != "true").lower()
        left, top, right, bottom = control.box
        width, height = (right - left) * self.random.uniform(0.5, 1.6), (bottom - top) * self.random.uniform(0.7, 1.5)
        control.box = [left, top, left + round(width), top + round(height)]
        if control.name() and self.random.random() < 0.3:
            control["resource-id"] = self.id_for(control.name())

    def redesign(self) -> None:
        """Every control that has a name is rebuilt and moves, whether it is new or not."""
        down = self.random.randint(-self.height // 4, self.height // 4)
        for control in self.new.controls():
            if control.name() and not control.controls():
                self.rebuild(control)
                control.shift(self.random.randint(-self.width // 8, self.width // 8), down)
                if self.random.random() < 0.5:
                    self.rename_id(control)

    def reorder(self, control: Node) -> None:
        siblings = self.siblings(control)
        other = self.random.choice(siblings)
        across, down = other.box[0] - control.box[0], other.box[1] - control.box[1]
        control.shift(across, down)
        other.shift(-across, -down)
        here, there = siblings.index(control), siblings.index(other)
        siblings[here], siblings[there] = other, control

    def relocate(self, control: Node) -> None:
        if control.name() or control["resource-id"]:
            key = control.key
            self.remove(control)
            control.key = key
            left = self.random.randint(0, max(0, self.width - control.box[2] + control.box[0]))
            top = self.random.randint(0, max(0, self.height - control.box[3] + control.box[1]))
            control.shift(left - control.box[0], top - control.box[1])
            self.new.adopt(control, self.random.choice((0, None)))

    def remove(self, control: Node) -> None:
        self.make_room(control, -1)
        self.siblings(control).remove(control)
        control.key = None

    def replace(self, control: Node) -> None:
        """Another control takes its place, its look and any generic id."""
        if not self.is_worded(control):
            self.remove(control)
            return
        old, new = self.random.sample(self.random.choice(self.wordings.look_alikes), 2)
        self.become(self.before[control.key or 0], old)
        self.become(control, new)
        if self.random.random() < 0.15:
            self.rebuild(control)
        control.key = None

    def insert(self, control: Node) -> None:
        """A look-alike appears before it."""
        added = control.copy()
        for node in added.walk():
            node.key = None
        self.become(added, self.random.choice(self.wordings.look_alikes)[0])
        (control.parent or self.new).adopt(added, self.siblings(control).index(control))
        self.make_room(added, 1)

    def obfuscate(self) -> None:
        """Each build gives every id another made-up name."""
        for screen in (self.old, self.new):
            names: dict[str, str] = {}
            for node in screen.elements():
                if node["resource-id"] and not node["resource-id"].startswith("android:"):
                    name = "".join(self.random.choices(string.ascii_lowercase, k=2))
                    node["resource-id"] = names.setdefault(node["resource-id"], f"app:id/{name}")

    def restyle(self) -> None:
        stretch, margin = self.random.uniform(0.85, 1.2), self.width // 80 + 1
        for node in (node for root in self.new.children for node in root.elements()):
            left, top, right, bottom = (edge + self.random.randint(-margin, margin) for edge in node.box)
            node.box = [left, round(top * stretch), right, round(bottom * stretch)]

    def is_worded(self, control: Node) -> bool:
        """Whether it has a name of the app's own choosing, which no other control shares."""
        name = self.before[control.key or 0].name()
        is_sole = sum(name in (node["text"], node["content-desc"]) for node in self.old.elements()) == 1
        return is_sole and any(map(str.isalpha, name)) and bool(control.name())

    def become(self, control: Node, name: str) -> None:
        control.rename(name)
        for rank, part in enumerate(control.parts()):
            old_id = part["resource-id"]
            if old_id and self.id_counts[old_id] <= 1 and not GENERIC_ID.search(old_id):
                part["resource-id"] = f"{self.id_for(name)}{rank or ''}"
            for caption in ("text", "content-desc"):
                if part[caption] not in ("", name):
                    part[caption] = self.random.choice(self.wordings.look_alikes)[0]

    def id_for(self, name: str) -> str:
        return f"app:id/{self.random.choice(ID_PREFIXES)}{'_'.join(name.lower().split()[:2])}"

    def siblings(self, control: Node) -> list[Node]:
        return control.parent.children if control.parent else [control]

    def make_room(self, control: Node, direction: int) -> None:
        """Moves the later siblings by the control's size, down a column or along a row."""
        siblings = self.siblings(control)
        left, top, right, bottom = control.box
        for later in siblings[siblings.index(control) + 1 :]:
            is_row = later.box[1] < bottom - 5 and right - left < self.width / 2
            later.shift(*((direction * (right - left), 0) if is_row else (0, direction * (bottom - top))))


def hide_ids(screen: Node) -> Node:
    for node in screen.elements():
        node["resource-id"] = ""
    return screen


def as_pixels(screen: Node, random: Random) -> Node:
    """What a detector would report: flat boxes that wobble, a kind, and text with the odd misread letter."""
    flat = Node({}, [0, 0, 0, 0])
    wobble = max(node.box[2] for node in screen.children) // 150 + 1
    for control in screen.controls():
        shown = [part for part in control.parts() if part["text"] or not part.children]
        face = min(shown, key=lambda part: (part["added"], not any(map(str.isalnum, part["text"]))), default=None)
        for part in shown:
            if kind := detected_kind(part):
                text = part["text"] if any(map(str.isalnum, part["text"])) else ""
                if len(text) > 4 and random.random() < 0.05:
                    at = random.randrange(len(text))
                    text = text[:at] + random.choice("il1oec") + text[at + 1 :]
                box = [edge + random.randint(-wobble, wobble) for edge in part.box]
                attributes = {"class": kind, "text": text, "clickable": str(kind != "text").lower()}
                flat.adopt(Node(attributes, box, key=control.key if part is face else None))
    return flat


def detected_kind(node: Node) -> str | None:
    kinds = {"EditText": "input", "CheckBox": "checkbox", "Radio": "checkbox", "Switch": "switch", "Image": "icon"}
    kind = next((kind for word, kind in kinds.items() if word in node["class"]), None)
    if kind or not any(map(str.isalnum, node["text"])):
        return kind or ("icon" if node["text"] or node["content-desc"] else None)
    return "button" if "Button" in node["class"] else "text"
