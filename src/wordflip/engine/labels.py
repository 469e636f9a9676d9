"""Matches the data's labels to the model's classes, and notices when they do not fit."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations

import numpy as np

from wordflip.engine.goal import Goal, label_key
from wordflip.errors import InputError
from wordflip.victims.base import Victim

_UNLABELLED = ("", "-", "-1")

Seen = Sequence[tuple[str, str]]
"""(the data's label, the model's answer) for a sample of rows."""


class Labels:
    """By `label_map`, else by name in any case, else a whole number as a class's position."""

    def __init__(
        self,
        victim: Victim,
        label_map: Mapping[str, str],
        target: str | None,
        target_map: Mapping[str, str],
    ) -> None:
        self._victim = victim
        self._map = {label_key(old): new for old, new in label_map.items()}
        self._target = target
        self._target_map = {label: choice.split("|") for label, choice in target_map.items()}

    def is_missing(self, label: str) -> bool:
        key = label_key(label)
        return key in _UNLABELLED and key not in self._map and self._match(label) is None

    def name(self, label: str) -> str:
        """The model's name for a label of the data."""
        return self._match(label) or self._map.get(label_key(label), label).strip()

    def goal(self, label: str, rng: np.random.Generator) -> Goal:
        for source, targets in self._target_map.items():
            if label_key(self.name(source)) == label_key(label):
                return Goal(label, self.name(targets[rng.integers(len(targets))]))
        return Goal(label, None if self._target is None else self.name(self._target))

    def verify(self, data_labels: Iterable[str], seen: Seen) -> None:
        """Refuse labels and targets that the model does not have, or has in another order."""
        labels = sorted({label.strip() for label in data_labels if not self.is_missing(label)})
        unmatched = [label for label in labels if self._match(label) is None]
        if unmatched and not self._may_be_unseen(unmatched, labels, seen):
            fitting = _best_mapping(seen)[0]
            raise InputError(
                f"The data's labels are {_listing(labels)}, but the model's are "
                f"{_listing(self._victim.labels)}. Map them with --label-map"
                + (f"; this fits best: {_as_option(fitting)}" if fitting else " DATA=MODEL.")
            )
        if not self._map and all(label.isdecimal() for label in labels):
            self._verify_order(seen)
        self.verify_targets(labels)

    def verify_targets(self, data_labels: Sequence[str] | None = None) -> None:
        """Without `data_labels`, only as far as the model's classes are known before it answers."""
        victim = self._victim
        if data_labels is None and not (victim.labels and victim.labels_complete):
            return
        possible = [] if victim.labels_complete else [label_key(x) for x in data_labels or ()]
        targets = [] if self._target is None else [self._target]
        for source, choices in self._target_map.items():
            targets += [source, *choices]
        for target in targets:
            if self._match(target) is None and label_key(target) not in possible:
                hint = "" if victim.labels_complete else " so far (name them all with --labels)"
                raise InputError(
                    f"The target '{target}' is not among the model's classes{hint}: "
                    f"{_listing(victim.labels)}."
                )

    def _match(self, label: str) -> str | None:
        key = label_key(self._map.get(label_key(label), label))
        classes = self._victim.labels
        for name in classes:
            if label_key(name) == key:
                return name
        # Classes that arrive one by one have no order, and numbered ones match by name alone.
        ordered = self._victim.labels_complete
        numbered = all(name.lstrip("-").isdecimal() for name in classes)
        if key.isdecimal() and int(key) < len(classes) and ordered and not numbered:
            return classes[int(key)]
        return None

    def _may_be_unseen(self, unmatched: list[str], labels: list[str], seen: Seen) -> bool:
        """Whether these could be classes that a model of bare labels just has not answered yet."""
        classes = self._victim.labels
        if self._victim.labels_complete:
            return False
        strangers = set(classes) - {self._match(label) for label in labels}
        if len(unmatched) == len(labels):
            return (
                len(labels) == len(classes) == 1 and labels[0].isdecimal() == classes[0].isdecimal()
            )
        mistaken = sum(label.strip() in unmatched and answer in strangers for label, answer in seen)
        return mistaken < 3

    def _verify_order(self, seen: Seen) -> None:
        fitting, best = _best_mapping(seen)
        right = [self.name(label) == answer for label, answer in seen]
        refitted = [fitting.get(label.strip()) == answer for label, answer in seen]
        won = sum(new and not old for old, new in zip(right, refitted, strict=True))
        lost = sum(old and not new for old, new in zip(right, refitted, strict=True))
        by_chance = sum(math.comb(won + lost, k) for k in range(lost + 1)) / 2 ** (won + lost)
        if by_chance < 0.01 and best - sum(right) >= 0.25 * len(seen):
            raise InputError(
                f"The labels seem to be in another order than the model's: it gets {sum(right)} of "
                f"{len(seen)} rows right, but {best} with {_as_option(fitting)}. Give that, or "
                "confirm the present order with --label-map."
            )


def _best_mapping(seen: Seen) -> tuple[dict[str, str], int]:
    """The one-to-one mapping that gets most rows right, and how many. Empty if there is none."""
    counts = Counter((label.strip(), answer) for label, answer in seen)
    labels = sorted({label for label, _ in counts})
    answers = sorted({answer for _, answer in counts})
    if not 1 < len(labels) <= len(answers):
        return {}, 0
    if len(answers) <= 6:  # Spares most runs SciPy's import.
        options = [
            dict(zip(labels, order, strict=True)) for order in permutations(answers, len(labels))
        ]
    else:
        from scipy.optimize import linear_sum_assignment

        table = [[counts[label, answer] for answer in answers] for label in labels]
        pairs = zip(*linear_sum_assignment(table, maximize=True), strict=True)
        options = [{labels[row]: answers[column] for row, column in pairs}]
    best = max(options, key=lambda mapping: sum(counts[pair] for pair in mapping.items()))
    return best, sum(counts[pair] for pair in best.items())


def _as_option(mapping: Mapping[str, str]) -> str:
    return "--label-map " + ",".join(f"{old}={new}" for old, new in mapping.items())


def _listing(labels: Sequence[str]) -> str:
    return ", ".join(repr(label[:40]) for label in labels[:20]) + (", ..." * (len(labels) > 20))
