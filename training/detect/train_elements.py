"""Trains the element detector, and writes WORK/elements.onnx.

usage: train_elements.py WORK SCREENS MINUTES [RATE]
"""

import random
import sys
from pathlib import Path

import numpy as np
import torch
from dataset import CROP, KINDS, PORTRAIT, STRIDE, Screen, planes, random_crop, real_screens, rendered_screens, targets
from fit import Residual, as_input, convolution, export, fit, predict
from torch import Tensor, nn
from torch.nn import functional

BATCH = 12


def main() -> None:
    work, screens = Path(sys.argv[1]), Path(sys.argv[2])
    real = [screen.fitted() for screen in real_screens(screens / "train.json")]
    rendered = [screen.fitted() for screen in rendered_screens(work / "rendered")]
    # Many real screens are nearly empty, and teach little.
    weights = np.cumsum([len(screen.labels) ** 0.7 for screen in real]).tolist()
    network = Detector()

    def next_loss() -> Tensor:
        chosen = random.choices(real, cum_weights=weights, k=BATCH // 2) + random.choices(rendered, k=BATCH // 2)
        return loss(network, [random_crop(screen) for screen in chosen])

    fit(network, next_loss, float(sys.argv[3]), work / "elements.pt", float(sys.argv[4]) if sys.argv[4:] else 4e-3)
    export(network, (1, 4, *PORTRAIT[::-1]), work / "elements.onnx")


class Detector(nn.Module):
    """A small feature pyramid. Each cell of the output gives a score, four edge distances, tappability and kinds."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                nn.Sequential(convolution(4, 24, 4, 4, 0), convolution(24, 32, stride=2), Residual(32)),
                nn.Sequential(convolution(32, 64, stride=2), Residual(64), Residual(64, (1, 5), (0, 2))),
                nn.Sequential(convolution(64, 96, stride=2), Residual(96), Residual(96, (1, 7), (0, 3))),
            ]
        )
        self.context = nn.Sequential(Residual(96, (7, 1), (3, 0)), Residual(96), convolution(96, 64, 1, 1, 0))
        self.middle = nn.Sequential(Residual(64), convolution(64, 32, 1, 1, 0))
        self.head = nn.Sequential(convolution(32, 48), convolution(48, 48, 1, 1, 0), nn.Conv2d(48, 6 + len(KINDS), 1))
        with torch.no_grad():
            self.head[-1].weight.mul_(0.1)
            self.head[-1].bias[:5] = torch.tensor([-4, 1.5, 0.7, 1.5, 0.7])

    def forward(self, features: Tensor) -> Tensor:
        fine, medium, coarse = (features := stage(features) for stage in self.down)
        medium = medium + functional.interpolate(self.context(coarse), scale_factor=2.0)
        return self.head(fine + functional.interpolate(self.middle(medium), scale_factor=2.0))


def loss(network: nn.Module, crops: list[Screen]) -> Tensor:
    """The score learns each box's overlap with its label, so that a threshold on it keeps the boxes that fit."""
    output = predict(network, as_input([planes(crop.pixels) for crop in crops])).permute(0, 2, 3, 1)
    cells = torch.from_numpy(np.stack([targets(crop.labels) for crop in crops]))
    where = cells[..., 6].nonzero(as_tuple=True)
    found, wanted = output[where], cells[where]
    weight, tappable = wanted[:, 6], wanted[:, 5]

    centres = (torch.stack([where[2], where[1]], 1) + 0.5) * STRIDE
    reach = found[:, 1:5].clamp(-3, np.arcsinh(max(CROP) / 2)).sinh() * STRIDE
    overlap, generalised = overlaps(torch.cat([centres - reach[:, :2], centres + reach[:, 2:]], 1), wanted[:, :4])
    distances = torch.cat([centres - wanted[:, :2], wanted[:, 2:4] - centres], 1)
    edges = functional.smooth_l1_loss(found[:, 1:5], (distances / STRIDE).asinh(), beta=0.05, reduction="none")

    cross_entropy = functional.binary_cross_entropy_with_logits
    per_cell = (
        2 * (1 - generalised)
        + edges.mean(1)
        + cross_entropy(found[:, 0], overlap.detach(), reduction="none") * 1.5
        + 0.4 * functional.cross_entropy(found[:, 6:], wanted[:, 4].long(), reduction="none")
        + 0.2 * cross_entropy(found[:, 5], tappable.clamp(0), reduction="none") * (tappable >= 0)
    )
    scores = output[..., 0]
    background = functional.softplus(scores) * scores.sigmoid() ** 1.5 * cells[..., 7]
    return ((per_cell * weight).sum() + background.sum()) / weight.sum().clamp(1)


def overlaps(boxes: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """Intersection over union, plain and generalised."""

    def area(low: Tensor, high: Tensor) -> Tensor:
        return (high - low).clamp(0).prod(1)

    shared = area(boxes[:, :2].maximum(labels[:, :2]), boxes[:, 2:].minimum(labels[:, 2:]))
    hull = area(boxes[:, :2].minimum(labels[:, :2]), boxes[:, 2:].maximum(labels[:, 2:]))
    union = area(boxes[:, :2], boxes[:, 2:]) + area(labels[:, :2], labels[:, 2:4]) - shared
    return shared / union, shared / union - (hull - union) / hull


if __name__ == "__main__":
    main()
