"""Classifiers' answers, in the many forms they come in, as probabilities."""

import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from wordflip.errors import ModelAnswerError
from wordflip.victims.base import Probabilities, Victim
from wordflip.victims.settings import ModelSettings

_CLASS_NUMBER = re.compile(r"(?:label_)?([0-9]+)")
_MAX_CLASSES = 10_000


class NoAnswerError(RuntimeError):
    """The model gave no usable answer for an input. Fails that input's row, not the run."""


def softmax(logits: Probabilities) -> Probabilities:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


class AnsweringVictim(Victim):
    """A victim that learns its classes, and what its numbers mean, from its own answers."""

    def __init__(self, name: str, settings: ModelSettings) -> None:
        self.name = name
        self.labels = list(settings.labels or ())
        self.labels_complete = self._labels_given = settings.labels is not None
        self._columns = {label: column for column, label in enumerate(self.labels)}
        # Logits can look like probabilities by chance, but not the reverse. So one answer that
        # cannot be probabilities settles how all are read from then on.
        self._gives_logits = settings.scores == "logits"
        self._gives_scores = False

    def read(self, answers: Any, count: int) -> Probabilities:
        """Probabilities from the answers to `count` inputs."""
        items = _plain(getattr(answers, "logits", answers))
        if count == 1 and items is not None and _is_squeezed(items):
            items = [items]
        if not isinstance(items, list):
            raise self._error(f"returned {reprlib.repr(items)} instead of one answer per text")
        if len(items) != count:
            raise self._error(f"returned {len(items)} answers for {count} texts")
        items = [_simplify(item) for item in items]
        if any(item is None for item in items):
            raise NoAnswerError(f"{self.name} returned None for this text.")
        if all(isinstance(item, list) for item in items):
            return self._from_vectors(items)
        if all(isinstance(item, dict) for item in items):
            return self._from_named(items)
        if all(isinstance(item, str | int) for item in items) and not self._gives_scores:
            return self._from_labels(items)
        if all(isinstance(item, Real) for item in items):
            return self._from_single_numbers(items)
        raise self._error(f"returned answers of mixed or unknown forms: {reprlib.repr(items)}")

    def _from_vectors(self, vectors: list[list[Any]]) -> Probabilities:
        scores = self._numbers(vectors)
        width = scores.shape[1]
        if self.labels and width != len(self.labels):
            raise self._error(
                f"returned {width} scores for a text, but its classes are {', '.join(self.labels)}"
            )
        self._gives_logits |= not _are_probabilities(scores)
        self.labels_complete = True
        columns = [self._column(str(number)) for number in range(width)]
        if self._labels_given:
            columns = list(range(width))
        return self._table(columns, softmax(scores) if self._gives_logits else _normalise(scores))

    def _from_single_numbers(self, numbers: list[float]) -> Probabilities:
        scores = self._numbers([[number] for number in numbers])
        if self._gives_logits:
            scores = softmax(np.hstack([np.zeros_like(scores), scores]))[:, 1:]
        elif outside := [number for number in numbers if not -1e-6 <= number <= 1 + 1e-6]:
            raise self._error(
                f"returned the single number {outside[0]:g}, which is no probability; return one "
                "score per class, or say --scores logits if it is a logit"
            )
        if len(self.labels) > 2:
            raise self._error(f"returned one number per text for {len(self.labels)} classes")
        self.labels_complete = True
        self.label_only = False  # An earlier 0 or 1 was a saturated probability.
        columns = [0, 1] if self._labels_given else [self._column("0"), self._column("1")]
        return self._table(columns, np.hstack([1 - scores, scores]).clip(0, 1))

    def _from_labels(self, labels: list[str | int]) -> Probabilities:
        if any(isinstance(label, str) and not label.strip() for label in labels):
            raise NoAnswerError(f"{self.name} returned an empty label for this text.")
        if not self.labels and all(isinstance(label, bool) for label in labels):
            self.labels, self.labels_complete = ["False", "True"], True
        names = [_class_name(label) for label in labels]
        columns = {name: self._column(name) for name in sorted(set(names), key=_natural_order)}
        self.label_only = True
        table = np.zeros((len(names), len(self.labels)))
        table[range(len(names)), [columns[name] for name in names]] = 1
        return table

    def _from_named(self, answers: list[dict[str, Any]]) -> Probabilities:
        rows = [self._numbers([list(answer.values())])[0] for answer in answers]
        self._gives_logits |= not all(_within(row, 1) or _are_probabilities(row) for row in rows)
        names = sorted({name for answer in answers for name in answer}, key=_natural_order)
        columns = {name: self._column(name) for name in names}
        table = np.zeros((len(answers), len(self.labels)))
        for target, answer, row in zip(table, answers, rows, strict=True):
            if self._gives_logits and len(row) == 1:
                raise self._error("returned a single score that is no probability")
            # Scores that sum to less than 1 are the top few, and stay as they are.
            row = softmax(row) if self._gives_logits else row.clip(0) / max(row.sum(), 1)
            self.labels_complete |= len(row) > 1 and bool(row.sum() > 1 - 1e-6)
            if len(target) == 1 and row[0] < 0.5:
                raise self._error(
                    f"gave '{names[0]}' only {row[0]:.2g} and named no other class; name them all, "
                    f"as in --labels other,{names[0]}"
                )
            if self._labels_given and len(row) < len(target):
                rest = (1 - row.sum()) / (len(target) - len(row))
                # Of two classes, the one that is named may be a sigmoid's rather than the top one.
                target[:] = rest if len(target) == 2 else min(rest, 0.999 * row.min())
            target[[columns[name] for name in answer]] = row
        return table.clip(0)

    def _numbers(self, rows: list[list[Any]]) -> Probabilities:
        try:
            scores = np.array(rows, dtype=np.float64)
        except (ValueError, TypeError):
            scores = np.empty(0)
        if scores.ndim != 2 or not scores.size:
            raise self._error(f"returned {reprlib.repr(rows[0])}, not one number per class")
        if not np.isfinite(scores.max(axis=1)).all():  # -inf is the logarithm of a zero.
            raise self._error("returned NaN or an infinite score")
        self._gives_scores = True
        return scores

    def _column(self, name: str) -> int:
        if name in self._columns:
            return self._columns[name]
        folded = [label.casefold() for label in self.labels]
        number = _class_number(name)
        if name.casefold() in folded:
            column = folded.index(name.casefold())
        elif not self._labels_given:
            if len(self.labels) >= _MAX_CLASSES:
                raise self._error(f"named more than {_MAX_CLASSES:,} classes")
            column = len(self.labels)
            self.labels.append(name)
        elif 0 <= number < len(self.labels):
            column = number
        else:
            raise self._error(f"answered '{name}', which --labels ({', '.join(self.labels)}) lacks")
        self._columns[name] = column
        return column

    def _table(self, columns: Sequence[int], scores: Probabilities) -> Probabilities:
        table = np.zeros((len(scores), len(self.labels)))
        table[:, columns] = scores
        return table

    def _error(self, cause: str) -> ModelAnswerError:
        return ModelAnswerError(f"The model {self.name} {cause}.")


def _plain(value: Any) -> Any:
    """Arrays, tensors, frames, tuples and generators as lists; their scalars as Python's."""
    if isinstance(value, Enum):
        return value.name
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        return value.to_dict("records")
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "numpy"):
        return value.numpy().tolist()
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return list(value)
    return value


def _is_squeezed(answers: Any) -> bool:
    """Whether a batch of one has lost its outer list, as `squeeze()` makes it."""
    return not isinstance(answers, list) or (
        len(answers) > 1 and all(isinstance(score, float) for score in answers)
    )


def _simplify(answer: Any) -> Any:
    """One answer as a label, a number, a list of numbers, or a dict of class names to numbers."""
    answer = _plain(answer)
    if isinstance(answer, Mapping):
        return _simplify_mapping(answer)
    if not isinstance(answer, list):
        return answer
    if len(answer) == 1:
        return _simplify(answer[0])
    if len(answer) == 2 and isinstance(answer[0], str) and not isinstance(answer[1], str):
        return {answer[0].strip(): _plain(answer[1])}
    if answer and isinstance(answer[0], Mapping | tuple | list):
        parts = [_simplify(part) for part in answer]
        if all(isinstance(part, dict) for part in parts):
            return {name: score for part in parts for name, score in part.items()}
    return [part if type(part) is float else _plain(part) for part in answer]


def _simplify_mapping(answer: Mapping[Any, Any]) -> Any:
    for key in ("scores", "probabilities", "probs", "logits"):
        if key in answer:
            scores = _simplify(answer[key])
            names = _plain(answer.get("labels"))
            if isinstance(names, list) and isinstance(scores, list) and len(names) == len(scores):
                return dict(zip(map(_class_name, names), scores, strict=True))
            return scores
    if "label" in answer:
        label = _plain(answer["label"])
        for key in ("score", "confidence", "probability"):
            if key in answer:
                return {_class_name(label): _plain(answer[key])}
        return label
    if len(answer) == 1 and answer.keys() & {"score", "probability", "prediction"}:
        return _simplify(*answer.values())
    return {_class_name(name): _plain(score) for name, score in answer.items()}


def _class_name(label: Any) -> str:
    return str(_plain(label)).strip()


def _natural_order(name: str) -> tuple[int, str]:
    """Classes are sorted since many models list the likeliest first. LABEL_10 follows LABEL_9."""
    return _class_number(name), name.casefold()


def _class_number(name: str) -> int:
    """The position that a name such as `1`, `LABEL_1` or `True` stands for; else -1."""
    number = _CLASS_NUMBER.fullmatch(name.casefold())
    return int(number[1]) if number else {"False": 0, "True": 1}.get(name, -1)


def _within(scores: Probabilities, top: float) -> bool:
    return bool(scores.min() >= -1e-6 and scores.max() <= top + 1e-6)


def _are_probabilities(scores: Probabilities) -> bool:
    """Whether each row sums to 1 (or to 100 per cent), as nearly as its rounding allows."""
    width = scores.shape[-1]
    for total in (1, 100):
        if _within(scores, total):
            shares = scores / total
            in_tenths = (np.abs(shares - shares.round(1)) < 1e-6).all(axis=-1)
            slack = np.where(in_tenths & (total == 1), 0.05 * width, 0.005 * width + 0.01)
            off = np.abs(shares.sum(axis=-1) - 1)
            if ((off <= np.minimum(slack, 0.5) + 1e-6) | ~shares.any(axis=-1)).all():
                return True
    return False


def _normalise(scores: Probabilities) -> Probabilities:
    scores = np.where(scores.any(axis=1, keepdims=True), scores.clip(0), 1.0)
    return np.asarray(scores / scores.sum(axis=1, keepdims=True))
