"""What is known about swaps before any query."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wordflip.search.protocol import Floats, Points, Traits
from wordflip.substitutes.space import Space

Matrix = NDArray[np.float32]

SwapSet = tuple[int, ...]
"""A text, as the sorted numbers of its swaps."""

_MAX_SWAPS = 6000
"""Only the most promising swaps of a very long text are kept, which bounds the cost of a step."""

# Effects are in the optimiser's units, in which a confident answer is about 3 from a flip.
_SLOT_SD = 0.7
_SAME_SLOT, _ALIKE = 0.25, 0.35
"""Shares of a swap's variance: common to its slot, and to words like it. The rest is its own."""

_ANY_CHANGE = 0.15
_VECTOR_SD = 0.4
_VALENCE, _VALENCE_SD = 0.3, 0.3
_GAIN, _GAIN_SD = 0.35, 0.2
_SENSITIVITY = 0.2


@dataclass(frozen=True)
class Prior:
    """Swap j's effect is `mean[j]`, plus a part shared across slots, plus one within its slot."""

    slot: Points
    choice: Points
    """Where each swap is in the space. Swaps are numbered slot after slot."""

    misfit: Floats
    mean: Floats
    shared: Matrix
    """Features, each scaled by the standard deviation of its unknown coefficient."""

    directions: Matrix
    """Unit vectors that tell a slot's substitutes apart."""

    slot_variance: Floats

    @property
    def slots(self) -> int:
        return len(self.slot_variance)

    def points(self, texts: Sequence[SwapSet]) -> Points:
        points = np.zeros((len(texts), self.slots), dtype=np.int64)
        for point, swaps in zip(points, map(list, texts), strict=True):
            point[self.slot[swaps]] = self.choice[swaps]
        return points

    def leaders(self, merit: Floats) -> list[int]:
        """Each slot's best swap, best first."""
        order = np.argsort(-merit, kind="stable")
        firsts = np.unique(self.slot[order], return_index=True)[1]
        leaders: list[int] = order[np.sort(firsts)].tolist()
        return leaders

    def siblings(self, swaps: Sequence[int]) -> tuple[Points, Points]:
        """Each of the swaps paired with every swap of its slot."""
        in_slot = np.full(self.slots, -1)
        in_slot[self.slot[swaps]] = swaps
        others = np.flatnonzero(in_slot[self.slot] >= 0)
        return in_slot[self.slot[others]], others

    def likeness(self, first: Points, second: Points) -> Matrix:
        """The correlation within each pair of swaps of one slot."""
        cosines = np.einsum("ij,ij->i", self.directions[first], self.directions[second])
        return np.where(first == second, 1, _SAME_SLOT + _ALIKE * cosines).astype(np.float32)

    @cached_property
    def shared_variance(self) -> Floats:
        variance: Floats = (self.shared**2).sum(axis=1, dtype=np.float64)
        return variance


def make_prior(space: Space, traits: Traits) -> Prior:
    """Expects much of charged words and of those that the gradient is steep at."""
    sizes = space.sizes
    starts = sizes.cumsum() - sizes
    slot = np.repeat(np.arange(len(sizes)), sizes)
    weight = 1 + 0.5 * np.minimum(np.abs(traits.slot_valence), 2)
    if traits.sensitivity is not None:
        weight = np.sqrt(weight) * (_relative(traits.sensitivity) + 0.1)
    weight = _relative(weight)
    scale = weight[slot]
    warming = (traits.valence - traits.slot_valence[slot]) * np.sqrt(scale)
    mean = _ANY_CHANGE * scale + _VALENCE * traits.leaning * warming
    features = [_ANY_CHANGE * scale, _VALENCE_SD * warming]
    if traits.gains is not None:
        gains = _relative(traits.gains)
        mean += _GAIN * gains + _SENSITIVITY * (scale - 1)
        features.append(_GAIN_SD * gains)
    shared = np.column_stack([*features, _VECTOR_SD * traits.offsets * scale[:, None]])
    centres = np.add.reduceat(traits.offsets, starts) / (sizes + 2)[:, None]
    directions = traits.offsets - centres[slot]
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-6)
    choice = np.arange(len(slot)) - starts[slot] + 1
    misfit = np.array([1 - each.score for place in space.slots for each in place.substitutes])
    kept = np.sort(np.argsort(0.02 * choice - mean, kind="stable")[:_MAX_SWAPS])
    return Prior(
        slot=slot[kept],
        choice=choice[kept],
        misfit=misfit[kept],
        mean=mean[kept],
        shared=shared[kept].astype(np.float32),
        directions=directions[kept].astype(np.float32),
        slot_variance=(_SLOT_SD * weight) ** 2,
    )


def _relative(values: Floats) -> Floats:
    """In units of their root mean square."""
    return values / max(float(np.sqrt(np.mean(values**2))), 1e-30)
