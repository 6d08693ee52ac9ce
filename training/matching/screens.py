"""Android dumps as trees that can be changed and written back."""

import json
import re
import subprocess
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

KEPT_ATTRIBUTES = ("class", "resource-id", "text", "content-desc", "clickable", "checkable", "password")
CAPTIONS = ("text", "content-desc")


@dataclass(eq=False)
class Node:
    attributes: dict[str, str]
    # Left, top, right and bottom.
    box: list[int]
    kind: Literal["control", "part", "container"] = "control"
    # The same on both screens of a case for the same control. None where the answer is not known.
    key: int | None = None
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    def __getitem__(self, name: str) -> str:
        return self.attributes.get(name, "")

    def __setitem__(self, name: str, value: str) -> None:
        self.attributes[name] = value

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def adopt(self, child: "Node", at: int | None = None) -> None:
        child.parent = self
        self.children.insert(len(self.children) if at is None else at, child)

    def copy(self) -> "Node":
        copy = Node(dict(self.attributes), list(self.box), self.kind, self.key)
        for child in self.children:
            copy.adopt(child.copy())
        return copy

    def shift(self, across: int, down: int) -> None:
        for node in self.walk():
            node.box = [edge + step for edge, step in zip(node.box, (across, down, across, down), strict=True)]

    def elements(self) -> list["Node"]:
        """Everything below the root, in the matcher's numbering."""
        return list(self.walk())[1:]

    def controls(self) -> list["Node"]:
        return [node for node in self.elements() if node.kind == "control"]

    def parts(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            if child.kind == "part":
                yield from child.parts()

    def caption(self) -> "tuple[Node, str] | None":
        """The part and the attribute that name the control."""
        places = ((part, name) for name in CAPTIONS for part in self.parts())
        return next(((part, name) for part, name in places if any(map(str.isalnum, part[name]))), None)

    def name(self) -> str:
        caption = self.caption()
        return caption[0][caption[1]] if caption else ""

    def rename(self, name: str) -> None:
        """Replaces the name wherever the control shows it."""
        old = self.name()
        for part in self.parts():
            part.attributes.update({caption: name for caption in CAPTIONS if old and part[caption] == old})

    def dump(self) -> str:
        root = ET.Element("hierarchy")
        root.extend(child.xml() for child in self.children)
        return ET.tostring(root, encoding="unicode")

    def xml(self) -> ET.Element:
        attributes = {name: value for name, value in self.attributes.items() if value not in ("", "false")}
        element = ET.Element("node", attributes, bounds="[{},{}][{},{}]".format(*self.box))
        element.extend(child.xml() for child in self.children)
        return element


def load(path: Path, matcher: Path) -> tuple[str, Node]:
    """The dump's app, and its tree."""
    root = ET.parse(path).getroot()
    tree = read(root)
    owners = json.loads(subprocess.run([matcher, "owners", path], capture_output=True, check=True).stdout)
    for index, (node, owner) in enumerate(zip(tree.elements(), owners, strict=True)):
        node.kind = "container" if owner is None else "control" if owner == index else "part"
    return root[0].get("package", ""), tree


def read(element: ET.Element) -> Node:
    box = [int(edge) for edge in re.findall(r"-?\d+", element.get("bounds", "0 0 0 0"))]
    node = Node({name: element.get(name, "") for name in KEPT_ATTRIBUTES}, box)
    for child in element:
        node.adopt(read(child))
    return node
