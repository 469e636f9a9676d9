"""A Gaussian process over sets of swaps, which predicts how far a text moves the victim."""

from collections.abc import Sequence

import numpy as np

from wordflip.search.bayes.prior import Matrix, Prior, SwapSet
from wordflip.search.protocol import Floats

_MEMORY = 128
"""Observations that the process is conditioned on, which bounds the cost of a step."""

_INTERACTION = 0.5
_INTERACTION_REACH = 2.0
_NOISE = 0.1
_SLOT_PRIOR_WEIGHT = 2.0
"""How many tried swaps it takes to outweigh the prior on how much a slot matters."""


class Surrogate:
    """A text's value is the sum of its swaps' effects, plus a term for their interactions.

    Effects covary as the `Prior` says. How much each slot matters is learned as well, since a few
    words usually carry the decision and the rest hardly move it. The original's value is zero.
    """

    def __init__(self, prior: Prior) -> None:
        self.prior = prior
        self._slot_variance = prior.slot_variance
        self._values = np.zeros(0)
        # Per observation: its swaps, and its covariance with every swap within and across slots.
        self._members = self._within = self._across = np.zeros((0, len(prior.mean)), np.float32)
        self._fit()

    def learn(self, texts: Sequence[SwapSet], values: Floats) -> None:
        """Condition on these too, and update each swap's `effect` and `uncertainty`."""
        prior = self.prior
        self._slot_variance = self._likelier_slot_variance()
        members = self._incidence(texts)
        within = np.zeros_like(members)
        for row, text in zip(within, texts, strict=True):
            swaps, siblings = prior.siblings(list(text))
            row[siblings] = prior.likeness(swaps, siblings)
        values = np.concatenate([self._values, values])
        # Of the older half, the dullest are forgotten first.
        forgotten = np.argsort(values[: _MEMORY // 2])[: max(len(values) - _MEMORY, 0)]
        kept = np.delete(np.arange(len(values)), forgotten)
        self._values = values[kept]
        self._members = np.vstack([self._members, members])[kept]
        self._within = np.vstack([self._within, within])[kept]
        self._across = np.vstack([self._across, members @ prior.shared @ prior.shared.T])[kept]
        self._fit()

    def predict(self, texts: Sequence[SwapSet]) -> tuple[Floats, Floats]:
        """Mean and covariance of the texts' values."""
        prior = self.prior
        members = self._incidence(texts)
        used = np.flatnonzero(members.any(axis=0))
        part, slots = members[:, used], prior.slot[used]
        first, second = np.nonzero(slots[:, None] == slots)
        within = prior.likeness(used[first], used[second]) * self._slot_variance[slots[first]]
        features = part @ prior.shared[used]
        own = (part[:, first] * within) @ part[:, second].T + features @ features.T
        own += _interaction(part, part)
        cross = self._covariance[:, used] @ part.T + _interaction(self._members, members)
        explained = self._whiten @ cross
        return part @ prior.mean[used] + self._surprise @ explained, own - explained.T @ explained

    def _fit(self) -> None:
        prior, members = self.prior, self._members
        scale = self._slot_variance[prior.slot]
        self._prior_variance = scale + prior.shared_variance
        self._covariance = self._within * scale.astype(np.float32) + self._across
        gram = self._covariance @ members.T + _interaction(members, members)
        # The relative part keeps single precision from spoiling the factorisation on long texts.
        gram += np.diag(_NOISE**2 + 1e-4 * gram.diagonal())
        self._whiten = np.linalg.inv(np.linalg.cholesky(gram))
        self._surprise = self._whiten @ (self._values - members @ prior.mean)
        explained = self._whiten.astype(np.float32) @ self._covariance
        self.effect: Floats = prior.mean + self._surprise.astype(np.float32) @ explained
        left = self._prior_variance - (explained**2).sum(axis=0)
        self.uncertainty: Floats = np.sqrt(np.maximum(left, 1e-6))

    def _likelier_slot_variance(self) -> Floats:
        """One step of expectation-maximisation, over the swaps that were tried."""
        prior = self.prior
        tried = self._members.any(axis=0)
        spread = ((self.effect - prior.mean) ** 2 + self.uncertainty**2) / self._prior_variance
        total = self._slot_variance * np.bincount(prior.slot[tried], spread[tried], prior.slots)
        count = np.bincount(prior.slot[tried], minlength=prior.slots)
        return (_SLOT_PRIOR_WEIGHT * prior.slot_variance + total) / (_SLOT_PRIOR_WEIGHT + count)

    def _incidence(self, texts: Sequence[SwapSet]) -> Matrix:
        members = np.zeros((len(texts), len(self.prior.mean)), dtype=np.float32)
        rows = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
        members[rows, [swap for text in texts for swap in text]] = 1
        return members


def _interaction(first: Matrix, second: Matrix) -> Floats:
    """A radial kernel on the number of differing swaps, pinned to zero at the original."""
    from_original = first.sum(axis=1, dtype=np.float64)[:, None] + second.sum(axis=1)
    apart = from_original - 2 * (first @ second.T)
    kernel: Floats = np.exp(-apart / _INTERACTION_REACH) - np.exp(
        -from_original / _INTERACTION_REACH
    )
    return _INTERACTION**2 * kernel
