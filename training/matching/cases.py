"""Builds pairs of screens with known answers, from ids, names and generated changes. No label is read.

usage: cases.py MATCHER REPAIR_DATA REWORDINGS.json OUT.jsonl [SEED]
"""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from random import Random

from changes import Update, Wordings, as_pixels, hide_ids
from screens import Node, load

# How many cases are made of each real pair of releases, and of each other screen.
CASES_PER_PAIR = 24
CASES_PER_SCREEN = 12
MAX_SCREENS_PER_APP = 12
UNRELATED_PER_APP = 6

# An app, an old and a new screen, and what was done to each control.
Case = tuple[str, Node, Node, dict[int, str]]


def main() -> None:
    matcher, data, rewordings, out = map(Path, sys.argv[1:5])
    random = Random(int(sys.argv[5]) if len(sys.argv) > 5 else 0)
    wordings = Wordings(**json.loads(rewordings.read_text()))
    with out.open("w") as lines:
        for app, old, new, changes in cases(matcher, data, wordings, random):
            view = random.choices(("dump", "no ids", "pixels"), (6, 3, 2))[0]
            if view == "no ids":
                old, new = hide_ids(old), hide_ids(new)
            elif view == "pixels":
                old, new = as_pixels(old, random), as_pixels(new, random)
            if old.children and new.children:
                case = {"app": app, "view": view, "old": old.dump(), "new": new.dump()}
                print(json.dumps(case | {"answers": answers(old, new, changes)}), file=lines)


def cases(matcher: Path, data: Path, wordings: Wordings, random: Random) -> Iterator[Case]:
    def updated(app: str, old: Node, new: Node) -> Case:
        update = Update(old.copy(), new.copy(), wordings, random)
        update.apply()
        return app, update.old, update.new, update.changes

    for folder in sorted((data / "widgets").iterdir()):
        (app, old), (_, new) = load(folder / "old.xml", matcher), load(folder / "new.xml", matcher)
        link(old, new)
        for _ in range(CASES_PER_PAIR // 3):
            yield app, old.copy(), new.copy(), {}
            yield updated(app, old, new)
            yield updated(app, old, new)
    for app, screens in distinct_screens(matcher, data, random).items():
        for screen in screens:
            for key, control in enumerate(screen.controls()):
                control.key = key
            yield from (updated(app, screen, screen) for _ in range(CASES_PER_SCREEN))
        for old, other in list(pairwise(screens))[:UNRELATED_PER_APP]:
            if overlap(old, other) < 0.25:
                new = other.copy()
                for node in new.walk():
                    node.key = None
                yield app, old.copy(), new, dict.fromkeys(range(len(old.controls())), "other screen")


def link(old: Node, new: Node) -> None:
    """Gives one key to the controls of two releases that alone have an id or a name, unless the two disagree."""
    by_name, by_id = sole_pairs(old, new, Node.name), sole_pairs(old, new, own_id)
    pairs = by_id | by_name
    claims = Counter(pairs.values())
    for key, (before, after) in enumerate(pairs.items()):
        if claims[after] == 1 and by_id.get(before, after) is after:
            before.key = after.key = key


def own_id(control: Node) -> str:
    """Neither Android's ids nor obfuscated ones stay with a control."""
    ids = (part["resource-id"] for part in control.parts())
    return next((it for it in ids if len(it.split("/")[-1]) > 5 and not it.startswith("android:")), "")


def sole_pairs(old: Node, new: Node, key: Callable[[Node], str]) -> dict[Node, Node]:
    def sole(screen: Node) -> dict[str, Node]:
        counts = Counter(map(key, screen.controls()))
        return {key(control): control for control in screen.controls() if key(control) and counts[key(control)] == 1}

    after = sole(new)
    return {control: after[value] for value, control in sole(old).items() if value in after}


def distinct_screens(matcher: Path, data: Path, random: Random) -> dict[str, list[Node]]:
    paths = sorted([*data.glob("suites/*/*/*.xml"), *data.glob("widgets/*/*.xml")])
    random.shuffle(paths)
    by_app: dict[str, list[Node]] = {}
    for path in paths:
        app, screen = load(path, matcher)
        screens = by_app.setdefault(app, [])
        if len(screens) < MAX_SCREENS_PER_APP and all(overlap(screen, other) < 0.7 for other in screens):
            screens.append(screen)
    return by_app


def overlap(one: Node, other: Node) -> float:
    names, other_names = ({it.name() or own_id(it) for it in screen.controls()} for screen in (one, other))
    return len(names & other_names) / max(1, min(len(names), len(other_names)))


def answers(old: Node, new: Node, changes: dict[int, str]) -> list[tuple[int, int, str]]:
    """Each old control with a known answer: its element, the new element or -1, and what was done to it."""
    after = {node.key: index for index, node in enumerate(new.elements())}
    known = ((index, node.key) for index, node in enumerate(old.elements()) if node.key is not None)
    return [(index, after.get(key, -1), changes.get(key, "none")) for index, key in known]


if __name__ == "__main__":
    main()
