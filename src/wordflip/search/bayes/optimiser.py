"""Chooses the next texts from the surrogate, and decides when a row is not worth more."""

import math

import numpy as np

from wordflip.search.bayes.prior import Prior, SwapSet
from wordflip.search.bayes.surrogate import Surrogate
from wordflip.search.protocol import Floats, Points, Problem, Scores

_BASES, _MOVES = 3, 8
"""The pool holds this many one-swap moves from each of this many best texts."""

_QUERIES_PER_BATCH_STEP, _LARGEST_BATCH = 12, 8
_MARGIN_SCALE = 0.5
_MISFIT_COST = 0.5
_PROGRESS = 0.05
"""The share of the way to a flip that counts as progress."""

_PATIENCE = (16, 0.38, 200)
_REFINEMENT = (13, 0.07, 60)
"""Queries without progress: this many, plus this many per swap of the space, up to this many."""

_STALLED = 0.4
"""After this share of the usual patience, swaps are swept in turn."""


class Optimiser:
    """After each flip the cap drops to one edit fewer, and the search goes on."""

    def __init__(self, problem: Problem, prior: Prior, exploration: float) -> None:
        self.problem = problem
        self.prior = prior
        self.exploration = exploration
        self.surrogate = Surrogate(prior)
        self.cap = min(problem.max_edits, prior.slots)
        self.flip: SwapSet = ()
        self._goal = max(float(self._value(np.zeros(1))[0]), 1e-9)
        self._values: dict[SwapSet, float] = {(): 0.0}
        self._blame = np.zeros(len(prior.mean))
        """Per swap, its share in the flips that failed the validity check."""

        self._swept = np.zeros(len(prior.mean))
        self._best = self._best_at_progress = 0.0
        self._progress_at = 0

    @property
    def queries(self) -> int:
        return len(self._values) - 1

    @property
    def found(self) -> int | None:
        return len(self.flip) or None

    def is_hopeful(self, patience: int | None, refinement: int | None) -> bool:
        """By default a row gets longer the more swaps it has and the nearer it is to a flip."""
        usual = self._usual_patience()
        nearness = min(self._best / self._goal, 1)
        allowed = (refinement or usual) if self.flip else (patience or usual * (0.5 + nearness**2))
        return self.cap > 0 and self.queries - self._progress_at < allowed

    def propose(self) -> list[SwapSet]:
        """By upper confidence bound; but of the texts that are expected to flip, the smallest."""
        cost = _MISFIT_COST * self.prior.misfit + (self._goal + 2) * self._blame**2
        stalled = self.queries - self._progress_at > _STALLED * self._usual_patience()
        if stalled and not self.flip and (texts := self._sweep(self.surrogate.effect - cost)):
            return texts
        pool = [
            text
            for text in dict.fromkeys(self._pool(self.surrogate.effect - cost))
            if text not in self._values
        ]
        if not pool:
            return []
        mean, covariance = self.surrogate.predict(pool)
        mean -= [cost[list(text)].sum() for text in pool]
        sizes = np.array([len(text) for text in pool])
        count = min(1 + self.queries // _QUERIES_PER_BATCH_STEP, _LARGEST_BATCH, len(pool))
        chosen = []
        for _ in range(count):
            sd = np.sqrt(np.maximum(covariance.diagonal(), 1e-9))
            smallness = np.where(mean > self._goal, -sizes, -np.inf)
            pick = np.lexsort((mean + self.exploration * sd, smallness))[-1]
            chosen.append(pool[pick])
            # The rest of the batch is chosen as if this one's answer were known.
            mean[pick] = -np.inf
            covariance -= np.outer(covariance[pick], covariance[pick]) / (sd[pick] ** 2 + 0.01)
        return chosen

    def learn(self, texts: list[SwapSet], scores: Scores) -> None:
        values = self._value(scores.margin)
        self.surrogate.learn(texts, values)
        for text, value, rejected in zip(texts, values.tolist(), scores.rejected, strict=True):
            self._values[text] = -math.inf if rejected else value
            if rejected:
                swaps = list(text)
                suspicion = (self.prior.misfit[swaps] + 0.2) * [s not in self.flip for s in swaps]
                self._blame[swaps] += suspicion / max(suspicion.sum(), 1e-9)
        improved = scores.found != self.found
        if improved:
            flips = (text for text in texts if len(text) == scores.found)
            self.flip = max(flips, key=self._values.__getitem__)
            self.cap = len(self.flip) - 1
            self._blame[list(self.flip)] = 0
        self._best = self._values[self._best_texts()[0]]
        nearer = self._best > self._best_at_progress + _PROGRESS * self._goal
        if improved or (nearer and not self.flip):
            self._progress_at, self._best_at_progress = self.queries, self._best

    def _usual_patience(self) -> float:
        least, per_swap, most = _REFINEMENT if self.flip else _PATIENCE
        return min(least + per_swap * len(self._blame), most)

    def _sweep(self, worth: Floats) -> list[SwapSet]:
        """The best text with each swap in turn, the least swept first.

        A swap may matter only beside others, and then the surrogate has long since written it off.
        """
        promise = worth + self.exploration * self.surrogate.uncertainty
        base = self._best_texts()[0]
        replaced = self._replaced(base, worth)
        texts: list[SwapSet] = []
        for swap in np.lexsort((-promise, self._swept)).tolist():
            self._swept[swap] += 1
            if (text := _moved(base, int(replaced[swap]), swap)) not in self._values:
                texts.append(text)
                if len(texts) == _LARGEST_BATCH:
                    break
        return texts

    def _pool(self, worth: Floats) -> list[SwapSet]:
        """The best swaps everywhere, parts of the flip, and neighbours of the best texts."""
        uncertainty = self.surrogate.uncertainty
        promise = worth + self.exploration * uncertainty
        # About half of all flips need one edit, so the first query tries the likeliest.
        sizes = _spread(self.cap) if self.queries else [1]
        jitter = 0.5 * uncertainty * self.problem.rng.standard_normal(len(worth))
        rankings = [self.prior.leaders(merit) for merit in (promise, worth, promise + jitter)]
        bases = self._best_texts()
        pool: list[SwapSet] = []
        if self.flip:
            strongest = sorted(self.flip, key=lambda swap: -worth[swap])
            rankings.append(strongest)
            pool += [_without(self.flip, weak) for weak in strongest[-_MOVES:]]
            bases.append(_without(self.flip, strongest[-1]))
        pool += [tuple(sorted(ranking[:size])) for ranking in rankings for size in sizes]
        for base in bases:
            pool += self._moves(base, worth, promise)
        return pool

    def _moves(self, base: SwapSet, worth: Floats, promise: Floats) -> list[SwapSet]:
        """The most promising untried texts one swap away."""
        replaced = self._replaced(base, worth)
        gain = promise - np.where(replaced < 0, 0, worth[replaced])
        moves = [_without(base, _weakest(base, worth))]
        for swap in np.argsort(-gain, kind="stable")[: _MOVES + len(self._values)].tolist():
            text = _moved(base, int(replaced[swap]), swap)
            if text not in self._values:
                moves.append(text)
                if len(moves) > _MOVES:
                    break
        return moves

    def _replaced(self, base: SwapSet, worth: Floats) -> Points:
        """Per swap, the one of `base` that it ousts, or -1. At the cap, the weakest makes room."""
        by_slot = np.full(self.prior.slots, _weakest(base, worth) if len(base) == self.cap else -1)
        by_slot[self.prior.slot[list(base)]] = base
        return by_slot[self.prior.slot]

    def _best_texts(self) -> list[SwapSet]:
        allowed = (text for text in self._values if len(text) <= self.cap)
        return sorted(allowed, key=self._values.__getitem__, reverse=True)[:_BASES]

    def _value(self, margins: Floats) -> Floats:
        """A confident model's margin hardly moves until it collapses; this evens that out."""
        return np.arcsinh((margins - self.problem.margin) / _MARGIN_SCALE)


def _without(text: SwapSet, swap: int) -> SwapSet:
    return tuple(each for each in text if each != swap)


def _moved(text: SwapSet, old: int, new: int) -> SwapSet:
    return tuple(sorted((*_without(text, old), new)))


def _weakest(text: SwapSet, worth: Floats) -> int:
    return min(text, key=lambda swap: worth[swap], default=-1)


def _spread(cap: int) -> list[int]:
    """Up to six sizes, evenly from the cap down."""
    return sorted({max(1, round(cap * sixths / 6)) for sixths in range(1, 7)}, reverse=True)
