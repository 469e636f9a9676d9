"""One row's accounts: what was scored, what that cost, and the best flip that holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from wordflip.engine.goal import Goal, stack_scores
from wordflip.engine.scheduler import Job, Task
from wordflip.engine.services import Services
from wordflip.quality.validity import PASS_MARKS, Rewrite
from wordflip.runs.row import Row
from wordflip.substitutes.space import Space
from wordflip.text.edits import Edit, apply_edits, count_changes
from wordflip.victims.base import Probabilities

NOISE_TOLERANCE = 0.02
"""How far two answers for one text may differ, in probability: room for half-precision servers."""

_ESTIMATE_SLACK = 0.4
"""An estimated margin this close to a flip is put to the real model."""

_DOUBTFUL_FIT = 0.45
"""A swap that fits less well than this, and flips the model, has often changed the meaning."""


class NoisyModelError(Exception):
    """The model gave two answers for one text."""


class BudgetSpentError(Exception):
    """Ends a search: the row may cost no more queries or validity checks."""


@dataclass(slots=True)
class Entry:
    """One distinct text. The text itself is not kept: on long ones, that would be the memory."""

    scores: Probabilities
    fitness: float
    margin: float
    query: int
    exact: bool
    settled: bool = False
    """Has been through the re-check, and the validity check if that held."""

    rejected: bool = False


@dataclass(frozen=True)
class Finding:
    edits: tuple[Edit, ...]
    changes: int
    scores: Probabilities
    validity: dict[str, float] | None


class Ledger:
    def __init__(
        self, row: Row, goal: Goal, original: Probabilities, max_edits: int, services: Services
    ) -> None:
        self.row = row
        self.goal = goal
        self.max_edits = max_edits
        self.services = services
        self.space = Space(row.text, ())
        self.steered = False
        self.best: Finding | None = None
        self.queries_to_first_flip: int | None = None
        self.cache_hits = self.rechecks = self.checks = self.rejected_flips = 0
        self.scores_varied = False
        fitness, margin = goal.measure(original[None], services.victim.labels)
        self.original = Entry(original, fitness[0], margin[0], query=1, exact=True)
        self._entries = {_key(row.text): self.original}

    @property
    def queries(self) -> int:
        return len(self._entries)

    def score(
        self, candidates: Sequence[Sequence[Edit]], probes: bool = False
    ) -> Task[list[Entry]]:
        """An entry for each candidate. Keeps any better flip, even if the budget then runs out."""
        texts = [apply_edits(self.row.text, edits) for edits in candidates]
        keys = [_key(text) for text in texts]
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._entries}
        self.cache_hits += len(keys) - len(new)
        budget = self.services.settings.budget
        affordable = list(new)[: None if budget is None else budget - self.queries]
        if affordable:
            yield from self._query(affordable, [new[key] for key in affordable])
        scored = [
            (self._entries[key], edits)
            for key, edits in zip(keys, candidates, strict=True)
            if key in self._entries
        ]
        if not probes:
            yield from self._keep_best_flip(scored)
        if len(affordable) < len(new):
            raise BudgetSpentError
        return [entry for entry, _ in scored]

    def recheck(self, entries: Sequence[Entry], texts: Sequence[str]) -> Task[None]:
        """Score again with the real model, which must agree with whatever it said before."""
        answers = yield Job(self.services.score, [self.row.model_input(text) for text in texts])
        self.rechecks += len(texts)
        measured = self.goal.measure(stack_scores(answers), self.services.victim.labels)
        for entry, scores, fitness, margin in zip(entries, answers, *measured, strict=True):
            if entry.exact and disagree(entry.scores, scores):
                raise NoisyModelError("the model is noisy: it gave two answers for the same text")
            entry.scores, entry.fitness, entry.margin, entry.exact = scores, fitness, margin, True

    def _query(self, keys: list[bytes], texts: list[str]) -> Task[None]:
        service = self.services.estimate if self.steered else self.services.score
        answers = yield Job(service, [self.row.model_input(text) for text in texts])
        fitness, margin = self.goal.measure(stack_scores(answers), self.services.victim.labels)
        self.scores_varied |= bool((margin != self.original.margin).any())
        scored = zip(answers, fitness.tolist(), margin.tolist(), strict=True)
        for key, figures in zip(keys, scored, strict=True):
            self._entries[key] = Entry(*figures, query=self.queries + 1, exact=not self.steered)

    def _keep_best_flip(self, scored: list[tuple[Entry, Sequence[Edit]]]) -> Task[None]:
        """Try the smallest and then clearest flips first, until one holds and is valid."""
        flips = [
            (count_changes(edits), entry, edits)
            for entry, edits in scored
            if entry.margin > (0 if entry.exact else -_ESTIMATE_SLACK)
        ]
        for changes, entry, edits in sorted(flips, key=lambda flip: (flip[0], -flip[1].margin)):
            if self.best and changes >= self.best.changes:
                return
            if entry.settled:
                continue
            entry.settled = True
            text = apply_edits(self.row.text, edits)
            yield from self.recheck([entry], [text])
            if entry.margin > 0:
                validity = yield from self._judge(entry, text, edits)
                if not entry.rejected:
                    self.best = Finding(tuple(edits), changes, entry.scores, validity)
                    self.queries_to_first_flip = self.queries_to_first_flip or entry.query

    def _judge(
        self, entry: Entry, text: str, edits: Sequence[Edit]
    ) -> Task[dict[str, float] | None]:
        """One doubtful swap calls for the strict pass mark, and two are too many."""
        if self.services.judge is None:
            return None
        fits = self.space.scores_of(edits)
        doubtful = sum(fit < _DOUBTFUL_FIT for fit in fits)
        if doubtful < 2:
            if self.checks == self.services.settings.max_checks:
                raise BudgetSpentError
            self.checks += 1
            (verdict,) = yield Job(self.services.judge, [Rewrite.of(self.row, text)])
            if verdict.valid and (not doubtful or verdict.score >= PASS_MARKS["strict"]):
                word_fit = round(min(fits, default=1.0), 3)
                return {"score": verdict.score, **verdict.scores, "word_fit": word_fit}
        entry.rejected = True
        self.rejected_flips += 1
        return None


def disagree(first: Probabilities, second: Probabilities) -> bool:
    return bool(np.ptp(stack_scores([first, second]), axis=0).max() > NOISE_TOLERANCE)


def _key(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
