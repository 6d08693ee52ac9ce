"""Labelled screens, real and rendered, and the crops that the detector trains on."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

KINDS = ["text", "icon", "button", "input", "image", "checkbox", "switch", "other"]
IGNORE = -1
UNKNOWN = -1
PORTRAIT = (352, 640)
CROP = (352, 320)
STRIDE = 8


@dataclass
class Screen:
    pixels: np.ndarray
    # A row per label: left, top, right, bottom, kind (or IGNORE), tappable (or UNKNOWN).
    labels: np.ndarray

    def photographs(self) -> Iterator[np.ndarray]:
        """Busy pictures with no other element on top."""
        centres = (self.labels[:, :2] + self.labels[:, 2:4]) / 2
        for left, top, right, bottom, kind, _ in self.labels.clip(0).astype(int):
            inside = ((centres > (left, top)) & (centres < (right, bottom))).all(1).sum()
            picture = self.pixels[top:bottom, left:right]
            alone = KINDS[kind] == "image" and inside == 1 and min(picture.shape[:2]) > 70
            if alone and np.bincount(picture[..., 1].ravel() // 8).max() < 0.2 * picture[..., 1].size:
                yield picture

    def resized(self, width: int, height: int) -> "Screen":
        old_height, old_width = self.pixels.shape[:2]
        scale = [width / old_width, height / old_height] * 2 + [1, 1]
        return Screen(cv2.resize(self.pixels, (width, height), interpolation=cv2.INTER_AREA), self.labels * scale)

    def fitted(self) -> "Screen":
        """Stretched to the network's input size."""
        height, width = self.pixels.shape[:2]
        return self.resized(*(PORTRAIT if height > width else PORTRAIT[::-1]))


def real_screens(path: Path) -> Iterator[Screen]:
    """The screens of a COCO file that state a licence."""
    coco = json.loads(path.read_text())
    kinds = {category["id"]: KINDS.index(category["name"]) for category in coco["categories"]}
    labels = defaultdict(list)
    for label in coco["annotations"]:
        facts = label["attributes"]
        x, y, width, height = facts.get("ink_bbox") or label["bbox"]
        box = [x, y, x + width, y + height]
        if facts["role"] == "element":
            tappable = UNKNOWN if facts.get("clickable") is None else facts["clickable"] or facts.get("in_clickable")
            labels[label["image_id"]].append([*box, kinds[label["category_id"]], tappable or 0])
        elif facts["role"] == "ignore" and facts["source_class"] not in ("UpperTaskBar", "system_bar"):
            labels[label["image_id"]].append([*box, IGNORE, UNKNOWN])
    for image in coco["images"]:
        if image["licence"] != "none stated":
            pixels = cv2.imread(str(path.parent / image["file_name"]))
            yield Screen(pixels, np.array(labels[image["id"]], np.float32).reshape(-1, 6))


def rendered_screens(folder: Path) -> Iterator[Screen]:
    for path in sorted(folder.glob("*.json")):
        rows = json.loads(path.read_text())
        labels = [[*box, IGNORE if kind == "ignore" else KINDS.index(kind), tap] for *box, kind, tap in rows]
        yield Screen(cv2.imread(str(path.with_suffix(".jpg"))), np.array(labels, np.float32).reshape(-1, 6))


def planes(pixels: np.ndarray) -> np.ndarray:
    """The network's input, as bytes: brightness, colourfulness, and edge strength across and down.

    None depends on the order of the colours. components/detect/src/learned.rs computes the same.
    """

    def strongest(image: np.ndarray) -> np.ndarray:
        first, second, third = cv2.split(image)
        return cv2.max(cv2.max(first, second), third)

    padded = cv2.copyMakeBorder(pixels, 1, 0, 1, 0, cv2.BORDER_REPLICATE)
    across = cv2.LUT(strongest(cv2.absdiff(pixels, padded[1:, :-1])), SQUARE_ROOTS)
    down = cv2.LUT(strongest(cv2.absdiff(pixels, padded[:-1, 1:])), SQUARE_ROOTS)
    high, low = strongest(pixels), ~strongest(~pixels)
    return cv2.merge([(high >> 1) + (low >> 1), high - low, across, down])


# Faint edges matter nearly as much as strong ones.
SQUARE_ROOTS = np.sqrt(np.arange(256) * 255).astype(np.uint8)


def random_crop(screen: Screen) -> Screen:
    """A CROP-sized piece at a random scale, placed where the labels are."""
    height, width = screen.pixels.shape[:2]
    if random.random() < 0.6:
        scale = random.uniform(0.72, 1.15)
        screen = screen.resized(round(width * scale * random.uniform(0.92, 1.08)), round(height * scale))
        height, width = screen.pixels.shape[:2]
    focus = random.choice(screen.labels)[1:4:2].mean() if len(screen.labels) else height / 2
    top = int(np.clip(focus - random.uniform(0, CROP[1]), -random.randrange(8), height - CROP[1] + random.randrange(8)))
    left = random.randint(min(0, width - CROP[0]) - 2, max(0, width - CROP[0]) + 2)
    piece = screen.pixels[max(top, 0) : top + CROP[1], max(left, 0) : left + CROP[0]]
    above, before = max(-top, 0), max(-left, 0)
    below, after = CROP[1] - above - piece.shape[0], CROP[0] - before - piece.shape[1]
    pixels = cv2.copyMakeBorder(piece, above, below, before, after, cv2.BORDER_REPLICATE)

    labels = screen.labels - [left, top, left, top, 0, 0]
    whole = labels[:, 2:4] - labels[:, :2]
    labels[:, :4] = labels[:, :4].clip(0, CROP * 2)
    shown = labels[:, 2:4] - labels[:, :2]
    # What is left of a cut element may be unrecognisable, unless much is left.
    labels[(shown < np.minimum(0.6 * whole, 120)).any(1), 4] = IGNORE
    return Screen(degraded(pixels), labels[(shown > 1).all(1)])


def degraded(pixels: np.ndarray) -> np.ndarray:
    """Recoloured, and now and then blurred and glaring like a camera's picture of a phone."""
    if random.random() < 0.15:
        pixels = ~pixels
    if random.random() < 0.4:
        gain = random.uniform(0.55, 1.1)
        pixels = cv2.convertScaleAbs(pixels, alpha=gain, beta=random.uniform(0, max(0, 255 * (1 - gain))))
    if random.random() < 0.07:
        pixels = cv2.GaussianBlur(pixels, (5, 5), random.uniform(0.5, 1.1))
        glare = cv2.resize((np.random.rand(3, 3, 1).repeat(3, 2) ** 3 * 110).astype(np.uint8), pixels.shape[1::-1])
        noise = np.random.randint(0, random.randint(2, 9), pixels.shape, np.uint8)
        pixels = cv2.addWeighted(pixels, 0.75, glare + noise, 1, 0)
    return pixels


def targets(labels: np.ndarray) -> np.ndarray:
    """For each output cell: its element's label, that label's weight, and the cell's weight as background."""
    xs, ys = ((np.arange(size // STRIDE) + 0.5) * STRIDE for size in CROP)
    cells = np.zeros((len(ys), len(xs), 8), np.float32)
    cells[..., 7] = 1
    # Small elements come last, so they win the cells that they share.
    for label in sorted(labels.tolist(), key=lambda row: (row[4] != IGNORE, (row[0] - row[2]) * (row[3] - row[1]))):
        left, top, right, bottom, kind, _ = label
        if kind == IGNORE:
            cells[int(top) // STRIDE : int(bottom) // STRIDE + 1, int(left) // STRIDE : int(right) // STRIDE + 1, 7] = 0
            continue
        reach_x, reach_y = min(max(0.2 * (right - left), 5), 28), min(max(0.2 * (bottom - top), 4.5), 20)
        distance = np.maximum.outer(abs(ys - (top + bottom) / 2) / reach_y, abs(xs - (left + right) / 2) / reach_x)
        near = distance <= 1
        cells[distance < 1.5, 7] *= 0.3
        cells[near] = [*label, max(near.sum(), 1) ** -0.75, 0]
    return cells
