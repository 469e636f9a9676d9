"""From rows to records."""

import json
import math
from collections.abc import Iterable, Iterator
from hashlib import blake2b

import numpy as np

from wordflip.engine.builders import GuidedBuilder
from wordflip.engine.driver import Driver
from wordflip.engine.goal import Goal, label_key
from wordflip.engine.labels import Labels
from wordflip.engine.ledger import Ledger
from wordflip.engine.scheduler import Job, Scheduler, Task
from wordflip.engine.services import Services
from wordflip.engine.settings import Settings
from wordflip.errors import InputError
from wordflip.runs.records import Record
from wordflip.runs.row import Row
from wordflip.search.mha import MetropolisHastings
from wordflip.search.protocol import Problem
from wordflip.substitutes.space import change_cap
from wordflip.text.edits import apply_edits
from wordflip.text.words import count_words
from wordflip.victims.base import Probabilities, Victim

_MAX_ROWS_AT_ONCE = 256

_WORTH_STEERING = 64
"""A smaller space may well be finished, and a proof needs the real model's scores anyway."""


class Attacker:
    """Attacks rows independently of each other, many at a time."""

    def __init__(self, victim: Victim, settings: Settings) -> None:
        self.victim = victim
        self.settings = settings
        self.search = settings.make_search()
        needs_gradients = isinstance(self.search, MetropolisHastings) and self.search.white_box
        if needs_gradients and not victim.has_gradients:
            raise InputError(
                f"w-MHA needs gradients, and {victim.name} gives none; use --recipe b-mha."
            )
        self.services = Services(victim, settings)
        self.labels = Labels(victim, settings.label_map, settings.target, settings.target_map)
        self.known: dict[int, Probabilities] = {}
        """Originals that were scored before the attack, by row."""

        self.seems_constant = False

    def attack(self, rows: Iterable[Row]) -> Iterator[Record]:
        """Records in the order that their rows finish."""
        return Scheduler[Record](self._rows_at_once).run(map(self._attack_row, rows))

    def reason_to_skip(self, row: Row) -> str | None:
        if row.label is not None and self.labels.is_missing(row.label):
            return "it has no label"
        shortest, longest = self.settings.min_words, self.settings.max_words
        if shortest and count_words(row.text) < shortest:
            return f"it has fewer than {shortest} words"
        if longest and count_words(row.text) > longest:
            return f"it has more than {longest} words"
        return None

    def prediction(self, scores: Probabilities) -> str:
        return self.victim.labels[int(scores.argmax())]

    def true_label(self, row: Row, scores: Probabilities) -> str:
        return self.prediction(scores) if row.label is None else self.labels.name(row.label)

    def is_wrong(self, row: Row, scores: Probabilities) -> bool:
        margin = Goal(self.true_label(row, scores)).measure(scores[None], self.victim.labels)[1]
        return bool(margin[0] > 0)

    def _rows_at_once(self) -> int:
        cap = self.settings.max_queries
        if cap is None:
            return _MAX_ROWS_AT_ONCE
        # Rows in flight when the cap is reached are paid for and lost, so keep them few.
        affordable = (cap - self.services.sent) // (self.settings.budget or 500)
        return min(max(affordable, 1), _MAX_ROWS_AT_ONCE)

    def _attack_row(self, row: Row) -> Task[Record]:
        record = Record(
            row=row.index,
            outcome="skipped",
            reason=self.reason_to_skip(row),
            label=row.label,
            original=row.text,
            premise=row.context if row.field else None,
            hypothesis=None if row.field else row.context,
            words=count_words(row.text),
        )
        try:
            if record.reason is None:
                yield from self._judge_original(row, record)
        except InputError:
            raise
        except Exception as error:
            record.outcome, record.reason = "error", f"{type(error).__name__}: {error}"[:500]
        return record

    def _judge_original(self, row: Row, record: Record) -> Task[None]:
        scores = self.known.pop(row.index, None)
        if scores is None:
            (scores,) = yield Job(self.services.score, [row.model_input(row.text)])
        content = json.dumps([self.settings.seed, row.text, row.context]).encode()
        rng = np.random.default_rng(int.from_bytes(blake2b(content, digest_size=16).digest()))
        goal = self.labels.goal(self.true_label(row, scores), rng)
        record.label, record.target, record.queries = goal.label, goal.target, 1
        record.original_prediction = self.prediction(scores)
        record.original_scores = self._named(scores)
        if self.is_wrong(row, scores):
            record.outcome = "already_wrong"
        elif goal.target and label_key(goal.target) == label_key(goal.label):
            record.reason = "its label is the target"
        else:
            late = self.settings.cap_afterwards
            ledger = Ledger(
                row, goal, scores, len(row.text) if late else self._cap(record), self.services
            )
            try:
                yield from self._search(ledger, rng, record)
            finally:
                record.queries, record.cache_hits = ledger.queries, ledger.cache_hits
                record.rechecks, record.rejected_flips = ledger.rechecks, ledger.rejected_flips
                record.scores_varied = ledger.scores_varied

    def _search(self, ledger: Ledger, rng: np.random.Generator, record: Record) -> Task[None]:
        (space,) = yield Job(self.services.spaces, [ledger.row])
        ledger.space = space
        driver = Driver(ledger)
        record.editable_words, record.space_size = len(space.slots), driver.space_size
        if driver.space_size == 1:
            record.outcome = "no_candidates"
            return
        large = (driver.space_size or math.inf) > _WORTH_STEERING
        ledger.steered = bool(self.settings.steer) and self.victim.can_estimate and large
        builder = self.services.builder
        problem = Problem(
            space=space,
            words=record.words,
            max_edits=ledger.max_edits,
            budget=self.settings.budget,
            fitness=ledger.original.fitness,
            margin=ledger.original.margin,
            rng=rng,
            white_box=self.victim.has_gradients,
            label_only=self.victim.label_only,
            keep=builder.keep if isinstance(builder, GuidedBuilder) else None,
            notes=record.search,
        )
        yield from driver.run(self.search.run(problem))
        record.gradients = driver.gradients
        self._conclude(driver, record)

    def _conclude(self, driver: Driver, record: Record) -> None:
        ledger, best = driver.ledger, driver.ledger.best
        record.outcome = "not_found"
        if best and best.changes <= self._cap(record):
            record.outcome = "flipped"
            record.edits = list(best.edits)
            record.adversarial = apply_edits(record.original, best.edits)
            record.adversarial_prediction = self.prediction(best.scores)
            record.adversarial_scores = self._named(best.scores)
            record.changed_words = best.changes
            record.change_rate = best.changes / max(record.words, 1)
            record.proven_smallest = driver.proves_smallest(best.changes)
            record.queries_to_first_flip = ledger.queries_to_first_flip
            record.validity = best.validity
        elif best:
            record.reason = f"the flip changed {best.changes} words, more than the cap"
        elif ledger.rejected_flips:
            record.reason = "every flip that was found failed the validity check"
        elif self.seems_constant and not ledger.scores_varied:
            record.reason = "the model is constant: it gives the same answer to every text"
        elif driver.proves_robust():
            record.outcome = "robust"

    def _cap(self, record: Record) -> int:
        return change_cap(record.words, self.settings.max_change)

    def _named(self, scores: Probabilities) -> dict[str, float]:
        named = dict(zip(self.victim.labels, scores.tolist(), strict=False))
        if self.victim.labels_complete:
            return named
        # Which other classes are known by now depends on other rows.
        return {label: score for label, score in named.items() if score}
