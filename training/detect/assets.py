"""Words, icons and fonts that the rendered training data is made from."""

import json
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import which

from playwright.sync_api import Page, sync_playwright

HERE = Path(__file__).parent
COLOUR_SETS = ("fluent-emoji-flat", "flat-color-icons")
FONTS = [
    "Roboto", "Roboto Condensed", "Inter", "Open Sans", "Lato", "Noto Sans", "Noto Serif", "Liberation Sans",
    "Liberation Serif", "Liberation Mono", "DejaVu Sans", "Comfortaa", "Quicksand",
]  # fmt: skip

Icon = tuple[int, int, str]  # width, height, SVG body


def words(work: Path) -> dict[str, list[str]]:
    """Words by locale, and under `interface` those that labels use most."""
    printed = subprocess.run(["node", HERE / "words.mjs"], cwd=work, check=True, capture_output=True).stdout
    return json.loads(printed) | {"interface": (HERE / "interface-words.txt").read_text().split()}


def icon_sets(work: Path) -> dict[str, dict[str, Icon]]:
    """Icons by set and name, less those whose internal ids would clash on a shared page."""
    sets = {}
    for path in sorted(work.glob("node_modules/@iconify-json/*/icons.json")):
        data = json.loads(path.read_text())
        sets[data["prefix"]] = {
            name: (icon.get("width", data.get("width", 16)), icon.get("height", data.get("height", 16)), icon["body"])
            for name, icon in data["icons"].items()
            if not re.search(r"\bid=", icon["body"]) and len(icon["body"]) < 6000
        }
    return sets


@contextmanager
def browser_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-lcd-text", "--font-render-hinting=none", "--num-raster-threads=1"]
        yield playwright.chromium.launch(executable_path=which("chromium"), args=flags).new_page()
