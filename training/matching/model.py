"""The matcher's model in numpy: one-to-one probabilities from weighted signals, and the weights that fit best."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

ROUNDS = 12
# Pulls each weight towards zero, as if a few controls had spoken against it.
RIDGE = 3.0


@dataclass
class Pairs:
    """The possible pairs of all cases. Old and new controls are numbered across cases."""

    signals: Floats
    old: Indices
    new: Indices
    is_right: Mask
    # By old control.
    is_known: Mask
    app: NDArray[np.str_]

    def total(self, values: Floats) -> Floats:
        """The sum over each old control's pairs."""
        return np.bincount(self.old, values, len(self.is_known)).astype(np.float64)


def probabilities(pairs: Pairs, weights: Floats) -> Floats:
    """The belief propagation of the matcher's `assignment` module."""
    odds = np.exp(np.clip(pairs.signals @ weights, -30, 30))
    offers = odds
    for _ in range(ROUNDS):
        claims = odds / np.maximum(1 + pairs.total(offers)[pairs.old] - offers, 1)
        offers = odds / np.maximum(1 + np.bincount(pairs.new, claims)[pairs.new] - claims, 1)
    return offers / (1 + pairs.total(offers)[pairs.old])


def losses(pairs: Pairs, weights: Floats) -> Floats:
    """By old control, the negative logarithm of its right answer's probability."""
    chances = probabilities(pairs, weights)
    is_present = pairs.total(pairs.is_right.astype(np.float64)) > 0
    right = np.where(is_present, pairs.total(chances * pairs.is_right), 1 - pairs.total(chances))
    return -np.log(np.maximum(right, 1e-6))


def fit(pairs: Pairs, controls: Mask, used: Mask, start: Floats, steps: int) -> Floats:
    """Fits the `used` weights to the known answers of `controls` by Newton's method. The others are zero."""
    rows = (controls & pairs.is_known)[pairs.old]
    weights = start * used
    for _ in range(steps):
        chances = probabilities(pairs, weights)
        live = np.flatnonzero(rows & (pairs.is_right | (chances > 1e-5)))
        signals, chance = pairs.signals[live][:, used], chances[live]
        gradient = signals.T @ (pairs.is_right[live] - chance) - RIDGE * weights[used]
        weighted = signals * chance[:, None]
        means = np.add.reduceat(weighted, np.flatnonzero(np.diff(pairs.old[live], prepend=-1)))
        curvature = signals.T @ weighted - means.T @ means + RIDGE * np.eye(len(gradient))
        step = np.linalg.solve(curvature, gradient)
        # The curvature leaves out how rivals respond, so a full step would overshoot.
        weights[used] += 0.7 * step / max(1.0, np.abs(step).max() / 2)
    return weights
