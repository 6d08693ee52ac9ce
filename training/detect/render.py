"""Renders labelled screens in Chromium into WORK/rendered.

usage: render.py WORK SCREENS FIRST_SHEET LAST_SHEET
"""

import base64
import json
import random
import re
import sys
from pathlib import Path

import assets
import cv2
import numpy as np
from dataset import real_screens

SCREENS_PER_SHEET = 8
# Icons that most screens have, by the names that the icon sets give them.
COMMON_ICONS = {
    "back": "arrow-back|arrow-left|chevron-left|arrow-back-ios",
    "menu": "menu",
    "more": "more-vert|dots-vertical|more-vertical|more-horiz",
    "close": "close|x",
    "search": "search|magnify",
    "add": "add|plus",
    "check": "check",
    "chevron": "chevron-right|arrow-forward-ios",
    "down": "arrow-drop-down|menu-down|chevron-down",
    "status": "signal-wifi-4-bar|signal-cellular-4-bar|battery-full|battery-charging-full|wifi",
}


def main() -> None:
    work, screens = Path(sys.argv[1]), Path(sys.argv[2])
    out = work / "rendered"
    out.mkdir(exist_ok=True)
    with assets.browser_page() as page:
        page.goto(write_page(work, screens).as_uri())
        devtools = page.context.new_cdp_session(page)
        for sheet in range(int(sys.argv[3]), int(sys.argv[4])):
            width, height = (854, 480) if sheet % 16 == 15 else (480, 1040) if sheet % 4 == 1 else (480, 854)
            page.set_viewport_size({"width": width * SCREENS_PER_SHEET, "height": height})
            labels = page.evaluate("(a) => renderSheet(...a)", [sheet * 7919 + 1, SCREENS_PER_SHEET, width, height])
            shot = devtools.send("Page.captureScreenshot", {"format": "jpeg", "quality": 92})["data"]
            pixels = cv2.imdecode(np.frombuffer(base64.b64decode(shot), np.uint8), cv2.IMREAD_COLOR)
            for index, screen in enumerate(np.hsplit(pixels, SCREENS_PER_SHEET)):
                cv2.imwrite(str(out / f"{sheet}-{index}.jpg"), screen, [cv2.IMWRITE_JPEG_QUALITY, 92])
                (out / f"{sheet}-{index}.json").write_text(json.dumps(labels[index]))


def write_page(work: Path, screens: Path) -> Path:
    random.seed(1)
    sets = assets.icon_sets(work)
    named = [(name, icon) for icons in sets.values() for name, icon in icons.items() if "currentColor" in icon[2]]
    data = {
        "words": assets.words(work),
        "fonts": assets.FONTS,
        "pictures": cut_pictures(work, screens),
        "icons": {name: random.sample(list(icons.values()), min(len(icons), 700)) for name, icons in sets.items()},
        "common": {
            role: [icon for name, icon in named if re.fullmatch(f"(baseline-|round-|sharp-)?({names})", name)]
            for role, names in COMMON_ICONS.items()
        },
    }
    (work / "assets.js").write_text(f"const assets = {json.dumps(data)};")
    scripts = [work / "assets.js", *(assets.HERE / "screens" / f"{name}.js" for name in ("parts", "blocks", "screen"))]
    page = work.resolve() / "screens.html"
    page.write_text(
        '<!doctype html><meta charset="utf-8">'
        '<link rel="stylesheet" href="node_modules/bootstrap/dist/css/bootstrap.min.css">'
        + "".join(f'<script src="{script.resolve().as_uri()}"></script>' for script in scripts)
        + '<body style="overflow:hidden">'
    )
    return page


def cut_pictures(work: Path, screens: Path) -> list[str]:
    """Cuts the photographs out of the training screens."""
    (work / "pictures").mkdir(exist_ok=True)
    if not any((work / "pictures").iterdir()):
        for number, picture in enumerate(p for s in real_screens(screens / "train.json") for p in s.photographs()):
            cv2.imwrite(str(work / "pictures" / f"{number}.jpg"), picture)
    return sorted(f"pictures/{path.name}" for path in (work / "pictures").iterdir())


if __name__ == "__main__":
    main()
