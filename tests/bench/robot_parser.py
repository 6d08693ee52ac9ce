#!/usr/bin/env python3
"""Compares tapmend's reading of Robot files with Robot Framework's own parser. No suite is run.

usage: robot_parser.py FOLDER [-v]       each folder in FOLDER is one suite
       robot_parser.py --outline FILE... Robot's reading alone, as JSON
"""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile, zip_longest
from pathlib import Path
from typing import Any

from robot.api import Token, get_model
from robot.errors import DataError
from robot.variables import is_assign

Row = list[Any]

REPOSITORY = Path(__file__).resolve().parents[2]
MARKERS = {"IfHeader": "If", "InlineIfHeader": "If", "ElseIfHeader": "ElseIf"}


def main() -> None:
    if sys.argv[1] == "--outline":
        print(json.dumps([outline(Path(path)) for path in sys.argv[2:]]))
        return
    totals: Counter[str] = Counter()
    for suite in sorted(path for path in Path(sys.argv[1]).resolve().iterdir() if path.is_dir()):
        counts = compare(suite, verbose="-v" in sys.argv)
        print(suite.name, json.dumps(counts), file=sys.stderr)
        totals.update(counts)
    print(json.dumps(totals))


def compare(suite: Path, verbose: bool) -> Counter[str]:
    files = sorted(path.relative_to(suite).as_posix() for path in suite.rglob("*") if path.is_file())
    command = ["cargo", "run", "--quiet", "--package", "tapmend-script", "--example", "survey", "--", str(suite)]
    ours = json.loads(subprocess.run([*command, *files], cwd=REPOSITORY, stdout=subprocess.PIPE, check=True).stdout)
    counts = Counter(suites=1)
    for name, rows in ours["outlines"].items():
        theirs = outline(suite / name)
        difference = next((pair for pair in zip_longest(rows or [], theirs or []) if pair[0] != pair[1]), None)
        counts.update(files=1, files_agreeing=int(difference is None), statements=len(theirs or []))
        if difference:
            print(f"  {name}: ours {difference[0]}, Robot's {difference[1]}", file=sys.stderr)
    read = ours["suite"]
    if "fault" in read:
        print(f"  refused: {read['fault']}", file=sys.stderr)
        return counts + Counter(suites_refused=1)
    uses = read["problem_of_each_use"]
    resolved = sum("run time" not in (problem or "") for problem in uses)
    counts.update(tests=read["tests"], locator_uses=len(uses), resolved=resolved, notices=len(read["notices"]))
    for notice in read["notices"] if verbose else []:
        print(f"  {notice['place']}: {notice['message']}", file=sys.stderr)
    return counts


def outline(path: Path) -> list[Row] | None:
    """The rows of `tapmend_script::robot_outline`, or None where Robot cannot read the file."""
    try:
        sections = get_model(path, data_only=True).sections
    except DataError:
        return None
    nodes = [node for section in sections for node in section.body]
    rows = [setting(kind(node).removesuffix("Import"), node) for node in nodes if kind(node).endswith("Import")]
    rows = [row for row in rows if row[2]]
    variables = [node for node in nodes if kind(node) == "Variable"]
    rows += [["Variable", it.lineno, cells(it)] for it in variables if assigns(cells(it)[0])]
    names = ["SuiteSetup", "SuiteTeardown", "TestSetup", "TestTeardown", "TestTemplate"]
    rows += [setting(name, node) for name in names for node in nodes if kind(node) == name]
    for name in ("TestCase", "Keyword"):
        rows += [row for node in nodes if kind(node) == name for row in routine(node)]
    return rows


def routine(node: Any) -> Iterator[Row]:
    yield [kind(node), node.lineno, [node.name]]
    for name in ("Setup", "Teardown", "Template", "Arguments", "ReturnSetting"):
        rows = [setting(name, child) for child in node.body if kind(child) == name]
        yield from (row for row in rows if row[2] or name in ("Setup", "Teardown", "Template"))
    yield from body(node.body, 0, [])


def body(nodes: list[Any], depth: int, assigned: list[str]) -> Iterator[Row]:
    """`assigned` holds the variables of an inline IF, which each of its branches assigns."""
    for node in nodes:
        if kind(node) in ("KeywordCall", "TemplateArguments"):
            call = assigned + cells(node)
            yield [f"{depth} Call {len(list(takewhile(assigns, call)))}", node.lineno, call]
        elif kind(node) in ("Var", "Return", "Break", "Continue"):
            yield [f"{depth} {kind(node)}", node.lineno, cells(node)[1:]]
        elif hasattr(node, "header"):
            variables = [token.value for token in node.header.get_tokens(Token.ASSIGN)]
            branch, skipped = node, len(variables) + 1
            while branch:
                marker = MARKERS.get(kind(branch.header), kind(branch.header).removesuffix("Header"))
                yield [f"{depth} {marker}", node.lineno, cells(branch.header)[skipped:]]
                yield from body(branch.body, depth + 1, variables)
                branch, skipped = getattr(branch, "orelse", None) or getattr(branch, "next", None), 1


def setting(name: str, node: Any) -> Row:
    """Imports and lists of values stand on the line of their first value."""
    is_fixture = name.endswith(("Setup", "Teardown", "Template"))
    return [name, node.lineno if is_fixture else node.data_tokens[:2][-1].lineno, cells(node)[1:]]


def cells(node: Any) -> list[str]:
    return [token.value for token in node.data_tokens]


def assigns(cell: str) -> bool:
    return is_assign(cell, allow_assign_mark=True, allow_nested=True, allow_items=True)


def kind(node: Any) -> str:
    return type(node).__name__


if __name__ == "__main__":
    main()
