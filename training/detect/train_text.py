"""Trains the recogniser of Latin script on rendered lines, and writes WORK/text.onnx.

usage: train_text.py WORK MINUTES

Letters of other scripts are all taught as U+FFFD, so that the recogniser can say it does not know them.
"""

import random
import string
import subprocess
import sys
from functools import cache
from itertools import chain
from pathlib import Path

import assets
import cv2
import numpy as np
import torch
from fit import Residual, as_input, convolution, export, fit, predict
from glyphs import Glyph, cropped, glyphs
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor, nn

ALPHABET = (assets.HERE / "../../components/detect/models/alphabet.txt").read_text()
CODES = {letter: code for code, letter in enumerate(ALPHABET, 1)}
# components/detect/src/text scales a line's ink to the same height, and stretches it as much.
HEIGHT, INK_HEIGHT, STRETCH = 24, 20, 1.2
WIDTH = 320
BATCH = 20
OTHER_SCRIPTS = {
    "zh_CN": "Noto Sans CJK SC", "zh_TW": "Noto Serif CJK TC", "ko": "Noto Sans CJK KR", "ja": "Noto Sans CJK JP",
    "ru": "Roboto", "uk": "Noto Sans", "el": "Roboto", "ar": "Noto Naskh Arabic", "he": "Noto Sans Hebrew",
    "th": "Noto Sans Thai", "hi": "Noto Sans Devanagari",
}  # fmt: skip
LOOKALIKES = str.maketrans("АВЕКМНОРСТХІаеорсухіΑΒΕΖΗΙΚΜΝΟΡΤΥΧο’“”–—", 'ABEKMHOPCTXIaeopcyxiABEZHIKMNOPTYXo\'""--')


def main() -> None:
    work = Path(sys.argv[1])
    words = assets.words(work) | {"dictionary": Path("/usr/share/dict/words").read_text().split()}
    words["hi"] = [
        "".join(chr(random.randint(0x915, 0x939)) + random.choice("ािीेो्ु") for _ in "abc") for _ in range(999)
    ]
    icons = glyphs(work)
    lines = [line for _ in range(50_000) if (line := render(*phrase(words)))]
    network = nn.Sequential(
        convolution(1, 16, 4, 2), convolution(16, 48, stride=2), convolution(48, 64, stride=(2, 1)),
        convolution(64, 128, 3, 1, (0, 1)), Residual(128, (1, 3), (0, 1)), Residual(128, (1, 5), (0, 2)),
        nn.Conv2d(128, len(ALPHABET) + 1, 1),
    )  # fmt: skip

    def next_loss() -> Tensor:
        strips, codes = zip(*(strip(lines, icons) for _ in range(BATCH)), strict=True)
        scores = predict(network, as_input(list(strips)))[:, :, 0].permute(2, 0, 1).log_softmax(2)
        wanted, lengths = torch.tensor(list(chain(*codes)), dtype=torch.long), [len(row) for row in codes]
        total = nn.functional.ctc_loss(scores, wanted, [WIDTH // 4] * BATCH, lengths, 0, "sum", zero_infinity=True)
        return total / len(wanted)

    fit(network, next_loss, float(sys.argv[2]), work / "text.pt", 4e-3)
    export(network, (1, 1, HEIGHT, WIDTH), work / "text.onnx")


def phrase(words: dict[str, list[str]]) -> tuple[str, str]:
    """Some text, and a font family that has its letters."""
    if random.random() < 0.14:
        locale = random.choice([*OTHER_SCRIPTS, "zh_CN", "zh_CN", "zh_CN", "ru"])
        text = " ".join(random.choices(words[locale], k=random.randint(1, 2)))[: random.randint(2, 10)]
        if locale == "zh_CN" and random.random() < 0.6:
            # The first rows of GB 2312's ideographs are the common ones.
            pairs = [(random.randint(0xB0, 0xD6), random.randint(0xA1, 0xFE)) for _ in range(random.randint(1, 4))]
            text = "".join(bytes(pair).decode("gb2312") for pair in pairs)
        return text.upper() if random.random() < 0.2 else text, OTHER_SCRIPTS[locale]

    def word() -> str:
        source = random.choices(["interface", "dictionary", "en", "accented", "figure", "noise"], [4, 4, 2, 1, 2, 1])[0]
        if source == "noise":
            return "".join(random.choices(ALPHABET[1:-1] + string.ascii_letters * 3, k=random.randint(1, 5)))
        if source == "figure":
            shape = random.choice(
                [
                    "#",
                    "##",
                    "###",
                    "##:##",
                    "#.#.#",
                    "$#.##",
                    "##%",
                    "#,###",
                    "##-##",
                    "#/##",
                    "(##)",
                    "+##",
                    "#°",
                    "##€",
                    "£#",
                    "¥##",
                    "v#.#",
                ]
            )
            return "".join(random.choice(string.digits) if mark == "#" else mark for mark in shape)
        if source == "accented":
            source = random.choice(["de", "fr", "es", "pt_BR", "it", "pl", "tr", "cs_CZ", "sv"])
        chosen = random.choice(words[source] or words["en"]).removesuffix("'s")
        return chosen + (random.choice(".,.,:!?…’/") if random.random() < 0.12 else "")

    text = " ".join(word() for _ in range(random.randint(1, 4)))[: random.randint(6, 18)]
    text = random.choices([text, text.capitalize(), text.title(), text.upper(), text.lower()], [3, 3, 2, 2, 1])[0]
    family = "Roboto" if random.random() < 0.45 else random.choice([*assets.FONTS, "Inter", "Noto Sans Mono"])
    return "".join(letter for letter in text if letter.translate(LOOKALIKES) in CODES), family


@cache
def font(family: str, style: str) -> ImageFont.FreeTypeFont:
    found = subprocess.run(["fc-match", "-f", "%{index} %{file}", f"{family}:{style}"], check=True, capture_output=True)
    index, path = found.stdout.decode().split(" ", 1)
    return ImageFont.truetype(path, 32, int(index))


def render(text: str, family: str) -> tuple[np.ndarray, list[int]] | None:
    text = " ".join(text.split())
    face = font(family, random.choices(["regular", "medium", "bold", "light", "italic"], [10, 4, 4, 2, 1])[0])
    canvas, left = Image.new("L", (36 * len(text) + 16, 64)), 8.0
    # Buttons and headings often space their letters out.
    spacing = random.uniform(1, 3.5) if text.isascii() and random.random() < (0.3 if text.isupper() else 0.05) else 0
    for piece in text if spacing else [text]:
        ImageDraw.Draw(canvas).text((round(left), 44), piece, 255, face, anchor="ls")
        left += face.getlength(piece) + spacing
    ink = cropped(np.asarray(canvas)).copy()
    if len(ink) < 14:
        return None
    return ink, [CODES.get(letter, len(ALPHABET)) for letter in text.translate(LOOKALIKES)]


def strip(lines: list[tuple[np.ndarray, list[int]]], icons: list[Glyph]) -> tuple[np.ndarray, list[int]]:
    """Lines side by side, some beside an icon, which reads as nothing."""
    pixels = np.zeros((HEIGHT, WIDTH), np.uint8)
    codes: list[int] = []
    left = random.randint(2, 10)
    # Text beside a taller icon or letter fills less of the height.
    usual = random.uniform(0.5, 0.9) if random.random() < 0.25 else random.uniform(0.92, 1.06)
    stretch = STRETCH * random.uniform(0.85, 1.18)
    for _ in range(8):
        ink, more = (decoration(icons), []) if random.random() < 0.07 else random.choice(lines)
        height = round(INK_HEIGHT * (usual if more else random.uniform(0.7, 1)))
        width = max(1, round(ink.shape[1] * height / ink.shape[0] * stretch))
        if left + width < WIDTH - 2:
            top = int(
                np.clip(
                    round((HEIGHT - height) / 2 + random.gauss(0, 0.5 + (1 - min(usual, 1)) * 4)), 0, HEIGHT - height
                )
            )
            pixels[top : top + height, left : left + width] = degraded(ink, width, height)
            codes += ([CODES[" "]] if codes and more else []) + more
            left += width + random.randint(10, 20)
    if random.random() < 0.04:
        pixels[random.choice([12, 13, 20, 21, 22])] = random.randint(120, 255)
    if random.random() < 0.25:
        clutter = np.random.randint(0, random.randint(10, 110), (random.randint(2, 8), random.randint(4, 60)), np.uint8)
        pixels = cv2.max(pixels, cv2.resize(clutter, (WIDTH, HEIGHT)))
    return pixels[..., None], codes


def decoration(icons: list[Glyph]) -> np.ndarray:
    """An icon, a row of them as in a rating, or the ring or box of an unticked choice."""
    if random.random() < 0.2:
        outline = np.zeros((40, 40), np.uint8)
        if random.random() < 0.6:
            return cropped(cv2.circle(outline, (20, 20), 17, 255, random.randint(2, 3), cv2.LINE_AA))
        return cropped(cv2.rectangle(outline, (2, 2), (37, 37), 255, random.randint(2, 4)))
    icon = random.choice(icons).mask
    if random.random() < 0.15:
        icon = ~np.pad(icon, 6)
    return cropped(np.tile(np.pad(icon, 3), random.choice([1, 1, 1, 1, 1, 1, 3, 5])))


def degraded(ink: np.ndarray, width: int, height: int) -> np.ndarray:
    """Scaled to size by way of a coarser screen, with that screen's noise and contrast."""
    scale = min(1, random.uniform(8, 34) / ink.shape[0])
    small = cv2.resize(
        ink, (max(1, round(ink.shape[1] * scale)), max(1, round(ink.shape[0] * scale))), interpolation=cv2.INTER_AREA
    )
    if random.random() < 0.3:
        small = cv2.imdecode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, random.randint(40, 90)])[1], 0)
    sized = cv2.resize(
        small, (width, height), interpolation=cv2.INTER_AREA if small.shape[0] > height else cv2.INTER_LINEAR
    )
    return cv2.convertScaleAbs(sized, alpha=random.uniform(0.7, 1.25) * 255 / max(int(sized.max()), 1))


if __name__ == "__main__":
    main()
