"""A generated app behind the part of Appium's Python driver that AppiumLibrary calls. lxml resolves the locators."""

import re
from dataclasses import dataclass, field

from lxml import etree

Lookup = tuple[str, str]

SELECTOR_CALL = re.compile(r'\.(\w+)\("((?:[^"\\]|\\.)*)"\)')
SELECTOR_ATTRIBUTES = {"text": "text", "description": "content-desc", "resourceId": "resource-id", "className": "class"}


@dataclass
class Run:
    """What one test did."""

    passed: bool = False
    message: str = ""
    lookups: list[Lookup] = field(default_factory=list)
    # The control that each action reached, and the lookup that led there. The back key has no lookup.
    actions: list[tuple[int | None, Lookup | None]] = field(default_factory=list)
    checks: list[tuple[object, ...]] = field(default_factory=list)


class App:
    def __init__(self, version: dict) -> None:
        self.screens: list[str] = version["screens"]
        self.leads: list[int] = version["leads"]
        self.homes: list[int] = version["homes"]
        self.routes: dict[str, dict] = version["routes"]

    def show(self, screen: int) -> etree._Element:
        root = etree.fromstring(self.screens[screen])
        for node in list(root.iter("node")):
            node.tag = node.get("class")
        return root

    def finds(self, lookup: Lookup, control: int) -> bool:
        """Whether the lookup reaches the control on the screen that the control belongs to."""
        found = find(self.show(self.homes[control]), lookup)
        return bool(found) and control_of(found[0]) == control


class Phone:
    session_id = "generated"

    def __init__(self, app: App, run: Run) -> None:
        self.app, self.run = app, run
        self.capabilities = {"platformName": "Android"}
        self.screen, self.root = 0, app.show(0)
        self.last_found: int | None = None

    @property
    def page_source(self) -> str:
        return etree.tostring(self.root, encoding="unicode")

    def find_elements(self, by: str, value: str) -> list["Element"]:
        self.run.lookups.append((by, value))
        found = find(self.root, (by, value))
        self.last_found = control_of(found[0]) if found else None
        return [Element(self, node, (by, value)) for node in found]

    def back(self) -> None:
        key = self.root.get("control")
        self.act(None if key is None else int(key), None)

    def quit(self) -> None:
        pass

    def act(self, control: int | None, lookup: Lookup | None) -> None:
        self.run.actions.append((control, lookup))
        if control is not None and self.app.leads[control] != self.screen:
            self.screen = self.app.leads[control]
            self.root = self.app.show(self.screen)


@dataclass
class Element:
    phone: Phone
    node: etree._Element
    lookup: Lookup

    @property
    def text(self) -> str:
        return self.node.get("text")

    def is_displayed(self) -> bool:
        return True

    def click(self) -> None:
        self.phone.act(control_of(self.node), self.lookup)

    def send_keys(self, text: str) -> None:
        self.node.set("text", text)
        self.click()


def control_of(node: etree._Element) -> int | None:
    owner = node.xpath("ancestor-or-self::*[@class and @control][1]/@control")
    return int(owner[0]) if owner else None


def find(root: etree._Element, lookup: Lookup) -> list[etree._Element]:
    by, value = lookup
    if by == "xpath":
        return root.xpath(value)
    if by == "-android uiautomator":
        if SELECTOR_CALL.sub("", value) != "new UiSelector()":
            raise ValueError(f"the judge cannot read {value}")
        wanted = {SELECTOR_ATTRIBUTES[name]: text.replace('\\"', '"') for name, text in SELECTOR_CALL.findall(value)}
    elif by == "id":
        wanted = {"resource-id": value if ":id/" in value else f"{root[0].get('package')}:id/{value}"}
    else:
        wanted = {{"accessibility id": "content-desc", "class name": "class"}[by]: value}
    return [node for node in root.iter() if all(node.get(name) == text for name, text in wanted.items())]
