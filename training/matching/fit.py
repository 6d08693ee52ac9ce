"""Fits the matcher's weights, and measures them on apps that were left out of the fit.

usage: fit.py MATCHER CASES.jsonl (--write WEIGHTS.rs | --report WIDGETS_DIR | --ablate)
"""

import argparse
import json
import subprocess
import tempfile
import xml.etree.ElementTree as ET
from collections import Counter, defaultdict
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np
from model import Floats, Pairs, fit, losses

HEADER = """//! The weight of each signal, in log odds. Written by training/matching/fit.py.

use crate::evidence::Signals;

pub const WEIGHTS: Signals = Signals {
"""
ABLATION_FOLDS = 4
BANDS = (0.4, 0.6, 0.8, 0.9, 0.95, 0.99)

Case = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matcher", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--write", type=Path, help="the Rust file to write the weights to")
    parser.add_argument("--report", type=Path, help="the labelled pairs to measure on, leaving out one app at a time")
    parser.add_argument("--ablate", action="store_true", help="print the held-out loss without each signal")
    options = parser.parse_args()

    cases = [json.loads(line) for line in options.cases.open()]
    names = run(options.matcher, "names").decode().split()
    pairs = read_pairs(options.matcher, options.cases, cases, len(names))
    weights = fit(pairs, pairs.is_known, np.ones(len(names), bool), np.zeros(len(names)), steps=30)
    print(f"{len(cases)} cases, {pairs.is_known.sum()} known answers, {len(set(pairs.app))} apps")
    if options.write:
        fields = "".join(f"    {name}: {weight:.1f},\n" for name, weight in zip(names, weights, strict=True))
        options.write.write_text(HEADER + fields + "};\n")
    if options.report:
        report(options.matcher, pairs, weights, cases, options.report)
    if options.ablate:
        ablate(pairs, weights, names)


def run(matcher: Path, *arguments: str | Path) -> bytes:
    return subprocess.run([matcher, *arguments], stdout=subprocess.PIPE, check=True).stdout


def read_pairs(matcher: Path, path: Path, cases: list[Case], signal_count: int) -> Pairs:
    rows = np.frombuffer(run(matcher, "signals", path), "<f4").reshape(-1, 3 + signal_count)
    numbers = rows[:, :3].astype(np.intp)
    controls, old = np.unique(numbers[:, [0, 1]], axis=0, return_inverse=True)
    _, new = np.unique(numbers[:, [0, 2]], axis=0, return_inverse=True)
    known = {(index, old): new for index, case in enumerate(cases) for old, new, _ in case["answers"]}
    answers = np.array([known.get((case, element), -2) for case, element in controls.tolist()])
    order = np.argsort(old, kind="stable")
    is_right = answers[old] == numbers[:, 2]
    apps = np.array([case["app"] for case in cases])[controls[:, 0]]
    return Pairs(rows[order, 3:].astype(np.float64), old[order], new[order], is_right[order], answers > -2, apps)


def ablate(pairs: Pairs, weights: Floats, names: list[str]) -> None:
    folds = np.unique(pairs.app, return_inverse=True)[1] % ABLATION_FOLDS

    def held_out_loss(left_out: str) -> float:
        used = np.array([not fnmatch(name, left_out) for name in names])
        start = fit(pairs, pairs.is_known, used, weights, steps=10)
        fitted = (fit(pairs, folds != fold, used, start, steps=3) for fold in range(ABLATION_FOLDS))
        return sum(losses(pairs, it)[pairs.is_known & (folds == fold)].sum() for fold, it in enumerate(fitted))

    whole = held_out_loss("")
    print(f"held-out loss {whole / pairs.is_known.sum():.4f} a control; without a signal it grows by:")
    for name in ["name_*", "id_*", "nameless*", *names[1:]]:
        print(f"{name:20}{held_out_loss(name) / whole - 1:+8.1%}", flush=True)


def report(matcher: Path, pairs: Pairs, weights: Floats, generated: list[Case], widgets: Path) -> None:
    labelled = list(labelled_cases(widgets))
    apps, used = {case["app"] for case in generated + labelled}, np.ones(len(weights), bool)
    by_app = {app: fit(pairs, pairs.app != app, used, weights, steps=3).tolist() for app in apps}
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for case, found in zip(generated, match(matcher, generated, by_app), strict=True):
        for old, new, change in case["answers"]:
            element, probability, _ = found[old]
            groups = [f"view: {case['view']}", f"change: {change}"]
            groups += [f"probability from {band}" for band in reversed(BANDS) if probability >= band][:1]
            for group in groups:
                count(tallies[group], found[old], element == new)
    for case, found in zip(labelled, match(matcher, labelled, by_app), strict=True):
        for old, accepted, group in case["answers"]:
            count(tallies[f"labelled: {group}"], found[old], found[old][0] in accepted)
    columns = ("answers", "right", "wrong pick", "sure right", "sure wrong")
    print(f"{'':32}" + "".join(f"{column:>12}" for column in columns))
    for group, tally in sorted(tallies.items()):
        print(f"{group:32}" + "".join(f"{tally[column]:12}" for column in columns))


def count(tally: Counter[str], found: list[float], is_right: bool) -> None:
    element, _, is_sure = found
    tally.update({"answers": 1, "right": int(is_right), "wrong pick": int(element >= 0 and not is_right)})
    tally["sure right" if is_right else "sure wrong"] += int(is_sure)


def match(matcher: Path, cases: list[Case], weights: dict[str, list[float]]) -> list[list[list[float]]]:
    """By case and old element: the new element that takes the tap or -1, the probability, and whether it is sure."""
    with tempfile.TemporaryDirectory() as folder:
        cases_file, weights_file = Path(folder, "cases.jsonl"), Path(folder, "weights.json")
        cases_file.write_text("".join(json.dumps(case) + "\n" for case in cases))
        weights_file.write_text(json.dumps(weights))
        rows = np.frombuffer(run(matcher, "match", cases_file, weights_file), "<f4").reshape(-1, 5)
    return [part[:, 2:].tolist() for part in np.split(rows, np.flatnonzero(np.diff(rows[:, 0])) + 1)]


def labelled_cases(widgets: Path) -> Iterator[Case]:
    for folder in sorted(widgets.iterdir()):
        for file, hides_ids in (("pairs.json", False), ("pairs_by_id.json", True)):
            old, new = ET.parse(folder / "old.xml").getroot(), ET.parse(folder / "new.xml").getroot()
            if hides_ids:
                for node in [*old.iter(), *new.iter()]:
                    node.attrib.pop("resource-id", None)
            answers = []
            for pair in json.loads((folder / file).read_text()):
                accepted = [number(new, path) for path in pair["accept"]] if pair["new"] else [-1]
                group = "ids hidden" if hides_ids else "intact" if pair["new"] and not pair["broken"] else "hard"
                answers.append((number(old, pair["old"]), accepted, group))
            dumps = {"old": ET.tostring(old, encoding="unicode"), "new": ET.tostring(new, encoding="unicode")}
            yield {"app": old[0].get("package", ""), "answers": answers, **dumps}


def number(root: ET.Element, path: str) -> int:
    """The matcher's number for the element at a path such as `/hierarchy/*[1]/*[3]`."""
    node = root
    for step in path.split("/")[2:]:
        node = node[int(step[2:-1]) - 1]
    return list(root.iter()).index(node) - 1


if __name__ == "__main__":
    main()
