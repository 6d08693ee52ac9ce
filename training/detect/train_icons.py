"""Trains the classifier of risky icons, scores it on icon sets it has not seen, and writes WORK/icons.onnx.

usage: train_icons.py WORK MINUTES
"""

import random
import sys
from pathlib import Path

import cv2
import numpy as np
import torch
from fit import Residual, as_input, convolution, export, fit, predict
from glyphs import RISKS, Glyph, glyphs
from torch import Tensor, nn

SIDE = 32
HELD_OUT = ("tabler", "mingcute")


def main() -> None:
    work = Path(sys.argv[1])
    everything = glyphs(work)
    known = [glyph for glyph in everything if glyph.icon_set not in HELD_OUT]
    groups = [[glyph for glyph in known if glyph.risk == risk] for risk in range(len(RISKS) + 1)]
    groups.append([glyph for glyph in known if glyph.everyday])
    shares = [10, 1, 2, 1, 1, 1, 4]
    network = nn.Sequential(
        convolution(1, 16, 4, 2), convolution(16, 32, stride=2), Residual(32), convolution(32, 64, stride=2),
        convolution(64, 64, 4, 1, 0), nn.Conv2d(64, len(groups) - 1, 1),
    )  # fmt: skip

    def next_loss() -> Tensor:
        batch = [random.choice(group) for group in random.choices(groups, shares, k=128)]
        scores = predict(network, as_input([patch(glyph) for glyph in batch])).flatten(1)
        return nn.functional.cross_entropy(scores, torch.tensor([glyph.risk for glyph in batch]))

    fit(network, next_loss, float(sys.argv[2]), work / "icons.pt", 4e-3)
    report(network.eval(), [glyph for glyph in everything if glyph.icon_set in HELD_OUT])
    export(network, (1, 1, SIDE, SIDE), work / "icons.onnx")


def report(network: nn.Module, held_out: list[Glyph]) -> None:
    for risk, name in enumerate(["none", *RISKS]):
        group = [glyph for glyph in held_out if glyph.risk == risk]
        chances = predict(network, as_input([patch(glyph) for glyph in group * 4])).flatten(1).softmax(1)
        print(f"{name}: {len(group)} icons, {(chances.argmax(1) == risk).float().mean():.1%} right")


def patch(glyph: Glyph) -> np.ndarray:
    """The icon as the detector would cut it out: a square a little larger, as distance from the background."""
    plated = random.random() < 0.3
    size = 48 * (random.uniform(0.3, 0.62) if plated else random.uniform(0.66, 0.9))
    height, width = glyph.mask.shape
    turn: np.ndarray = cv2.getRotationMatrix2D((width / 2, height / 2), random.gauss(0, 4), size / max(width, height))
    turn[:, :2] += np.random.normal(0, 0.04 * size / max(width, height), (2, 2))
    turn[0] *= random.uniform(0.85, 1.15) * random.choice([1, 1, 1, -1])
    turn[:, 2] = 24 + np.random.normal(0, 1, 2) - turn[:, :2] @ (width / 2, height / 2)
    mask = cv2.warpAffine(glyph.mask, turn, (48, 48))
    if random.random() < 0.15:
        mask = cv2.dilate(mask, np.ones((2, 2), np.uint8))
    ink = mask.astype(np.float32) / 255
    if plated:
        plate, reach, outline = np.zeros((48, 48), np.uint8), random.randint(17, 21), random.choice([-1, -1, -1, 1, 2])
        if random.random() < 0.6:
            cv2.circle(plate, (24, 24), reach, 255, outline, cv2.LINE_AA)
        else:
            cv2.rectangle(plate, (24 - reach, 24 - reach), (24 + reach, 24 + reach), 255, outline)
        level, glyph_level = random.choice([(1, random.uniform(0, 0.6)), (random.uniform(0.05, 0.6), 1)])
        ink = plate * np.float32(level / 255) * (1 - ink) + ink * (glyph_level if outline < 0 else 1)
    if random.random() < 0.2:
        ink += cv2.resize(np.random.rand(4, 4).astype(np.float32), (48, 48)) * random.uniform(0, 0.4)
    seen_at = random.randint(16, 44)
    ink = cv2.resize(cv2.resize(ink, (seen_at, seen_at), interpolation=cv2.INTER_AREA), (SIDE, SIDE))
    return cv2.convertScaleAbs(ink, alpha=255 / max(ink.max(), 0.01))[..., None]


if __name__ == "__main__":
    main()
