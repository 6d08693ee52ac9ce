"""Collects how apps really reword their controls, from the history of their Android string resources.

usage: rewordings.py OUT.json GIT_DIR...

A string whose key stayed while its value changed is a rewording. Two strings that stand next to each other in the
file belong to one feature but to different controls, so they are look-alikes.
"""

import itertools
import json
import re
import subprocess
import sys
from pathlib import Path

STRING = re.compile(r'^([-+]?)\s*<string name="([^"]+)"[^>]*>([^<%&@]+)</string>', re.MULTILINE)
STRING_FILES = "*/res/values/strings.xml"
MAX_CAPTION_WORDS = 5

Pair = tuple[str, str]


def main() -> None:
    out, *repositories = map(Path, sys.argv[1:])
    found = {
        "rewordings": sorted({pair for repository in repositories for pair in rewordings(repository)}),
        "look_alikes": sorted({pair for repository in repositories for pair in look_alikes(repository)}),
    }
    out.write_text(json.dumps(found))
    print({kind: len(pairs) for kind, pairs in found.items()})


def rewordings(repository: Path) -> list[Pair]:
    pairs: list[Pair] = []
    log = git(repository, "log", "--no-merges", "--no-renames", "--patch", "--unified=0", "--", STRING_FILES)
    for change in log.split("\ndiff --git "):
        lines = STRING.findall(change)
        before = {key: value for sign, key, value in lines if sign == "-"}
        pairs += [(before[key], value) for sign, key, value in lines if sign == "+" and key in before]
    # A commit that put a translation in the wrong folder is no rewording.
    return [(old, new) for old, new in captions(pairs) if (old + new).isascii()]


def look_alikes(repository: Path) -> list[Pair]:
    strings = git(repository, "grep", "-h", "<string ", "HEAD", "--", STRING_FILES)
    return captions(list(itertools.pairwise(value for _, _, value in STRING.findall(strings))))


def captions(pairs: list[Pair]) -> list[Pair]:
    """The pairs that are short enough for a control and differ in more than case and punctuation."""
    plain = [(unescape(old), unescape(new)) for old, new in pairs]
    short = [pair for pair in plain if all(0 < len(text.split()) <= MAX_CAPTION_WORDS for text in pair)]
    return [(old, new) for old, new in short if re.sub(r"\W", "", old.lower()) != re.sub(r"\W", "", new.lower())]


def unescape(value: str) -> str:
    return re.sub(r"\\u\w{4}|\\n", " ", value).replace("\\", "").strip('" ')


def git(repository: Path, *arguments: str) -> str:
    command = ["git", "-C", str(repository), *arguments]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8", errors="replace").stdout


if __name__ == "__main__":
    main()
