#!/usr/bin/env python3
"""Scores repair on real app updates, with each Robot test also rewritten as a Maestro flow.

usage: maestro_updates.py TAPMEND SUITES [-v]

Each folder in SUITES holds suite.robot, old/, new/ and expected.json. A repaired test is `right` if its taps are the
expected ones, `wrong` if a written selector goes astray or a working tap was lost, and otherwise `left`. Selectors are
resolved here, with no code of tapmend's. A test is left out of both scores if Maestro cannot name one of its elements.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from lxml import etree
from robot.api import TestSuite
from robot.utils import unescape

Node = Any
Find = Callable[[Node, Any], list[Node]]

# The part of `corner` that each compares, and which way.
SIDES = {"below": (0, 1), "above": (0, -1), "rightOf": (1, 1), "leftOf": (1, -1)}
KNOWN = {"id", "text", "index", "childOf", "containsChild", "containsDescendants", *SIDES}


def main() -> None:
    tapmend, scores, left_out = sys.argv[1], defaultdict[str, Counter[str]](Counter), 0
    for case in sorted(Path(sys.argv[2]).iterdir()):
        expected, robot = json.loads((case / "expected.json").read_text()), robot_taps(case)
        flows = {name: flow for name, taps in robot.items() if (flow := as_selectors(case, taps))}
        left_out += len(robot) - len(flows)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for name, selectors in flows.items():
                commands = yaml.safe_dump(["launchApp", *({"tapOn": it} for it in selectors)], allow_unicode=True)
                (folder / f"{name}.yaml").write_text(f"appId: app\n---\n{commands}")
            languages = [
                ("maestro", folder, flows, flow_taps, find_selector),
                ("robot", case / "suite.robot", robot, robot_taps, find_locator),
            ]
            for language, suite, before, read, find in languages if flows else []:
                for accept in ("unrepaired", "sure", "all"):
                    after = before if accept == "unrepaired" else repair(tapmend, suite, case, accept, read)
                    for name in flows:
                        verdict = judge(before[name], after[name], expected[name], case, find)
                        scores[f"{language} {accept}"][verdict] += 1
                        if "-v" in sys.argv and accept != "unrepaired" and verdict != "right":
                            print(f"{case.name} / {name} / {language} {accept}: {verdict} {after[name]}")
    print(json.dumps({"left out": left_out, **scores}))


def repair(tapmend: str, suite: Path, case: Path, accept: str, read: Callable[[Path], dict]) -> dict:
    with tempfile.TemporaryDirectory() as out:
        options = ["--old", str(case / "old"), "--new", str(case / "new"), "--accept", accept, "--output", out]
        done = subprocess.run([tapmend, "repair", str(suite), *options], check=False, capture_output=True, text=True)
        if done.returncode not in (0, 1):
            sys.exit(f"{case.name}: {done.stderr}")
        return read(Path(out))


def judge(before: list, after: list, expected: list[dict], case: Path, find: Find) -> str:
    def hits(tap: Any, step: dict) -> bool:
        return any(path_of(first) in step["accept"] for first in find(load(case / step["hierarchy"]), tap)[:1])

    def in_order(taps: list, steps: list[dict]) -> int:
        if not taps or not steps:
            return 0
        if hits(taps[0], steps[0]):
            return 1 + in_order(taps[1:], steps[1:])
        return max(in_order(taps[1:], steps), in_order(taps, steps[1:]))

    if any(tap not in before and not in_order([tap], expected) for tap in after):
        return "wrong"
    if in_order(after, expected) < in_order(before, expected):
        return "wrong"
    for index, tap in enumerate(after):
        if index >= len(expected) or not hits(tap, expected[index]):
            return "left" if tap in before else "wrong"
    return "right" if len(after) == len(expected) else "left" if len(after) >= len(before) else "wrong"


def robot_taps(folder: Path) -> dict[str, list[str]]:
    tests = TestSuite.from_file_system(folder / "suite.robot").tests
    return {it.name: [unescape(call.args[0]) for call in it.body if call.name == "Click Element"] for it in tests}


def flow_taps(folder: Path) -> dict[str, list]:
    flows = {path.stem: list(yaml.safe_load_all(path.read_text()))[1] for path in folder.glob("*.yaml")}
    return {
        name: [it["tapOn"] for it in flow if isinstance(it, dict) and "tapOn" in it] for name, flow in flows.items()
    }


def as_selectors(case: Path, locators: list[str]) -> list | None:
    """Follows the old trace that the test took, and names each element as its locator does where Maestro can."""
    for trace in sorted((case / "old").glob("*.jsonl")):
        steps = [
            step for step in map(json.loads, trace.read_text().splitlines()) if "element" in step.get("action", {})
        ]
        pairs = [(load(trace.parent / step["hierarchy"]), step["action"]["element"]) for step in steps]
        found = [find_locator(root, it)[:1] for (root, _), it in zip(pairs, locators, strict=False)]
        paths = [(path_of(hit[0]), tapped) for hit, (_, tapped) in zip(found, pairs, strict=False) if hit]
        if len(paths) == len(locators) and all(a.startswith(b) or b.startswith(a) for a, b in paths):
            selectors = [as_selector(hit[0], locator) for hit, locator in zip(found, locators, strict=True)]
            return selectors if all(selectors) else None
    sys.exit(f"{case.name}: no old trace fits {locators}")


def as_selector(node: Node, locator: str) -> dict | None:
    names = [("id", node.get("resource-id", "").split("/")[-1]), ("text", node.get("text") or node.get("content-desc"))]
    if locator.startswith("accessibility_id="):
        names = [("text", node.get("content-desc"))]
    elif "@text" in locator:
        names.reverse()
    for key, value in names:
        selector = {key: re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", value or "")}
        found = find_selector(node.getroottree().getroot(), selector) if value else []
        if node in found:
            return selector if found[0] is node else {**selector, "index": sorted(found, key=corner).index(node)}
    return None


def find_selector(root: Node, selector: Any) -> list[Node]:
    selector = selector if isinstance(selector, dict) else {"text": selector}
    assert set(selector) <= KNOWN, selector
    scopes = find_selector(root, selector["childOf"])[:1] if "childOf" in selector else [root]
    return [node for scope in scopes for node in matching(scope, selector)]


def matching(scope: Node, selector: Any) -> list[Node]:
    selector = selector if isinstance(selector, dict) else {"text": selector}
    nodes = [node for node in scope.iter() if node.get("bounds") and corner(node) != corner(node, far=True)]
    if "id" in selector or "text" in selector:
        named = [node for node in nodes if is_named(node, selector)]
        nodes = [node for node in named if not any(inner in named for inner in node.iterdescendants())]
    for key in SIDES.keys() & selector.keys():
        (axis, sign), others = SIDES[key], matching(scope, selector[key])
        nodes = [n for n in nodes if any(sign * (corner(n)[axis] - corner(it)[axis]) > 0 for it in others)]
    if "containsChild" in selector:
        parents = [child.getparent() for child in matching(scope, selector["containsChild"])]
        nodes = [node for node in nodes if node in parents]
    for inner in selector.get("containsDescendants", []):
        ancestors = [ancestor for part in matching(scope, inner) for ancestor in part.iterancestors()]
        nodes = [node for node in nodes if node in ancestors]
    if "index" in selector:
        return sorted(nodes, key=corner)[selector["index"] :][:1]
    return sorted(nodes, key=lambda node: node.get("clickable") != "true")


def is_named(node: Node, selector: dict) -> bool:
    def fits(key: str, values: list[str]) -> bool:
        return key not in selector or any(re.fullmatch(f"(?ism){selector[key]}", it) for it in values)

    full, texts = node.get("resource-id", ""), [node.get(name, "") for name in ("text", "hint", "content-desc")]
    texts += [text.replace("\n", " ") for text in texts]
    return fits("id", [full, full.split("/")[-1]]) and (selector.get("text") in texts or fits("text", texts))


def corner(node: Node, far: bool = False) -> tuple[int, int]:
    """As (y, x), which is the order of `index`."""
    left, top, right, bottom = map(int, re.findall(r"-?\d+", node.get("bounds")))
    return (bottom, right) if far else (top, left)


def find_locator(root: Node, locator: str) -> list[Node]:
    strategy, value = ("xpath", locator) if locator.startswith("//") else locator.split("=", 1)
    if strategy == "xpath":
        return root.xpath(value)
    attribute = {"id": "resource-id", "accessibility_id": "content-desc", "class": "class"}[strategy]
    return [node for node in root.iter() if node.get(attribute) in (value, f"{node.get('package')}:id/{value}")]


@cache
def load(path: Path) -> Node:
    root = etree.parse(path).getroot()
    for node in root.iter("node"):
        node.tag = node.get("class", "").replace("$", ".") or "node"
    return root


def path_of(node: Node) -> str:
    parent = node.getparent()
    return "/hierarchy" if parent is None else f"{path_of(parent)}/*[{parent.index(node) + 1}]"


if __name__ == "__main__":
    main()
