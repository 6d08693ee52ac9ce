"""Icons as masks, each with the risky action that its name says it shows."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

import assets
import cv2
import numpy as np

# In the order of the classifier's outputs, after "none".
RISKS = {
    "delete": r"(trash|delete|bin|garbage|recycle-bin)(-(can|bin|simple|forever|sweep|x|alt|empty|full|lines))?",
    "pay": r"(add-)?(shopping-?)?(cart|basket)(-(plus|add|check|checkout|simple|arrow-down|variant|fill))?"
    r"|credit-?card(-(plus|check|pay|front|back|chip))?|bank-card|payment|wallet|account-balance-wallet",
    "send": r"send(-(plane|horizontal|variant|alt|diagonal))?|paper-?(air)?plane(-(right|tilt))?",
    "call": r"call|(local-)?(tele)?phone(-(call|in-talk|outgoing|outbound|telephone))?",
    "log-out": r"log-?out(-(box|circle|variant))?(-r)?|sign-?out|exit|exit-to-app|box-arrow-right"
    r"|arrow-right-start-on-rectangle|power-settings-new|shut-?down",
}
# Neither clearly risky nor clearly safe, so left out.
DOUBTFUL = (
    r"trash|delete|\bbin\b|basket\b|cart|shop|card|wallet|pay|send|paper-?(air)?plane|telegram|\bcall|\b(tele)?phone"
    r"|log-?(out|in)|sign-?(out|in)|exit|power|\bbag|box-arrow|on-rectangle|grocery|enter\b|leave|whatsapp"
)
# These sets draw a handheld for "phone", a cross or minus for "delete" and so on.
MISNAMED = (
    r"fluent:phone|bi:phone|ion:phone|mingcute:phone-x|lucide:delete|f7:delete|icon-park-outline:phone|carbon:power"
)
# Safe icons that screens are full of, where a mistake would cost most.
EVERYDAY = (
    r"(arrow|chevron|caret|navigate|keyboard-arrow)-[a-z]+|menu|more.*|dots.*|close|x|search|add|plus|check|home|settings"
    r"|share|edit|pencil|person|user|account.*|star|heart|favorite|play.*|refresh|info|lock|folder|file|calendar.*|bell"
    r"|notifications|mail|email|list|filter.*|camera|image|download|upload|save|mic.*|location.*|bookmark|clipboard"
)
STYLE = (
    r"^(baseline|round|sharp|outline|twotone)-"
    r"|-?(\d+|\b(fill|filled|line|outline|outlined|regular|bold|thin|light|duotone|solid|sharp|twotone))\b"
)
CELL, COLUMNS = 48, 50


@dataclass
class Glyph:
    mask: np.ndarray
    risk: int
    icon_set: str
    everyday: bool


def glyphs(work: Path) -> list[Glyph]:
    """Every risky or everyday icon and a share of the rest, cropped to their ink."""
    draw = random.Random(1)
    chosen = []
    for icon_set, icons in assets.icon_sets(work).items():
        for full_name, icon in icons.items():
            name = re.sub(STYLE, "", full_name)
            risk = next((number for number, names in enumerate(RISKS.values(), 1) if re.fullmatch(names, name)), 0)
            everyday = bool(re.fullmatch(EVERYDAY, name))
            if re.fullmatch(MISNAMED, f"{icon_set}:{name}") or (not risk and re.search(DOUBTFUL, name)):
                continue
            if risk or everyday or draw.random() < 0.25:
                chosen.append((icon, risk, icon_set, everyday))
    sheet = work / "glyphs.png"
    if not sheet.exists():
        render_sheet([icon for icon, *_ in chosen], sheet)
    ink = ~cv2.imread(str(sheet), cv2.IMREAD_GRAYSCALE)
    cells = ink.reshape(-1, CELL, COLUMNS, CELL).swapaxes(1, 2).reshape(-1, CELL, CELL)
    return [Glyph(cropped(cell), *row[1:]) for cell, row in zip(cells, chosen, strict=False) if cell.max() > 100]


def render_sheet(icons: list[assets.Icon], path: Path) -> None:
    strips = []
    with assets.browser_page() as page:
        page.set_viewport_size({"width": CELL * COLUMNS, "height": CELL * COLUMNS})
        for start in range(0, len(icons), COLUMNS**2):
            cells = "".join(
                f'<svg viewBox="0 0 {width} {height}" width="{CELL}" height="{CELL}">{body}</svg>'
                for width, height, body in icons[start : start + COLUMNS**2]
            )
            page.set_content(f'<body style="margin:0;display:flex;flex-wrap:wrap;align-content:start">{cells}')
            strips.append(cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE))
    cv2.imwrite(str(path), np.vstack(strips))


def cropped(mask: np.ndarray) -> np.ndarray:
    x, y, width, height = cv2.boundingRect((mask > 30).view(np.uint8))
    return mask[y : y + height, x : x + width]
