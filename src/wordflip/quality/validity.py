"""Would a person accept this rewrite as saying the same thing, in sound English?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Literal, Self

from wordflip.quality.detokenise import detokenise
from wordflip.quality.disruption import Disruption
from wordflip.quality.entailment import Entailment, Inference
from wordflip.quality.memo import Memo
from wordflip.quality.passages import Passage, changed_passages
from wordflip.runs.row import Row
from wordflip.substitutes.polarity import is_sentiment_word, valence
from wordflip.text.words import analyse, is_negation

MEANING_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
FLUENCY_MODEL = "distilbert/distilgpt2"
PASS_MARKS = {"standard": 0.5, "strict": 0.8}

_VALENCE_LIMIT = 3.0
"""The change of sentiment, on VADER's scale from -4 to 4, that scores 0.5."""
_LONGEST_HYPOTHESIS = 400
"""Code points. Of a longer field, the changed passages stand in for the whole."""
_FINITE_VERBS = frozenset({"VBZ", "VBP", "VBD", "MD"})


@dataclass(frozen=True, slots=True)
class Rewrite:
    original: str
    edited: str
    premise: str | None = None
    """The unedited field of a pair."""

    reversed: bool = False
    """The edited field is the premise, and the unedited one the hypothesis."""

    @classmethod
    def of(cls, row: Row, edited: str) -> Self:
        return cls(row.text, edited, row.context, reversed=not row.field)


@dataclass(frozen=True, slots=True)
class Verdict:
    valid: bool
    score: float
    """From 0 to 1: the lowest of `scores`."""
    scores: dict[str, float]
    """`polarity`, `meaning`, `premise` (pairs only) and `fluency`, up to the first that fails."""


_Case = tuple[Rewrite, Passage]


class Judge:
    """Each part scores every changed passage from 0 to 1, and the worst passage counts."""

    def __init__(
        self,
        level: Literal["standard", "strict"],
        meaning_model: str | None = None,
        fluency_model: str | None = None,
        device: str | None = None,
    ) -> None:
        self._pass_mark = PASS_MARKS[level]
        self._meaning_model = meaning_model or MEANING_MODEL
        self._fluency_model = fluency_model or FLUENCY_MODEL
        self._device = device
        self._infer = Memo[tuple[str, str], Inference](lambda pairs: self._entailment.infer(pairs))
        self._measure = Memo[tuple[str, str], float](lambda pairs: self._disruption.measure(pairs))
        self.description = (
            f"{level} (meaning: {self._meaning_model}, fluency: {self._fluency_model})"
        )

    def judge(self, rewrites: Sequence[Rewrite]) -> list[Verdict]:
        passages = [changed_passages(rewrite.original, rewrite.edited) for rewrite in rewrites]
        scores: list[dict[str, float]] = [{} for _ in rewrites]
        parts = {
            "polarity": _polarity,
            "meaning": self._meaning,
            "premise": self._premise,
            "fluency": self._fluency,
        }
        for name, part in parts.items():
            pending = [
                i
                for i, rewrite in enumerate(rewrites)
                if self._verdict(scores[i]).valid and (name != "premise" or rewrite.premise)
            ]
            marks = iter(part([(rewrites[i], passage) for i in pending for passage in passages[i]]))
            for i in pending:
                # Rounded, because a model's last digits vary with the shape of its batch.
                scores[i][name] = round(min((next(marks) for _ in passages[i]), default=1.0), 3)
        return [self._verdict(parts_so_far) for parts_so_far in scores]

    def _verdict(self, scores: dict[str, float]) -> Verdict:
        score = min(scores.values(), default=1.0)
        return Verdict(score >= self._pass_mark, score, scores)

    def _meaning(self, cases: Sequence[_Case]) -> list[float]:
        """Each version must entail the other: the geometric mean of the two probabilities."""
        answers = self._infer(
            [pair for _, p in cases for pair in ((p.before, p.after), (p.after, p.before))]
        )
        return [
            sqrt(forward.entailment * backward.entailment)
            if passage.before and passage.after
            else 0.0
            for (_, passage), forward, backward in zip(
                cases, answers[::2], answers[1::2], strict=True
            )
        ]

    def _premise(self, cases: Sequence[_Case]) -> list[float]:
        """Both versions must stand to the premise alike: 1 - total variation of the two answers."""
        answers = self._infer([pair for case in cases for pair in _with_premise(*case)])
        return [
            sum(map(min, before, after))
            for before, after in zip(answers[::2], answers[1::2], strict=True)
        ]

    def _fluency(self, cases: Sequence[_Case]) -> list[float]:
        shares = self._measure([(passage.before, passage.after) for _, passage in cases])
        return [
            0.0 if _lost_its_verb(passage) else 0.5 ** (share**2)
            for (_, passage), share in zip(cases, shares, strict=True)
        ]

    @cached_property
    def _entailment(self) -> Entailment:
        return Entailment(self._meaning_model, self._device)

    @cached_property
    def _disruption(self) -> Disruption:
        return Disruption(self._fluency_model, self._device)


def _polarity(cases: Sequence[_Case]) -> list[float]:
    """Entailment models are lenient about sentiment and degree, so word ratings judge those."""
    marks = []
    for _, passage in cases:
        sides = (passage.removed, passage.added)
        lost, gained = (sum(map(is_negation, words)) for words in sides)
        before, after = (sum(map(valence, words)) for words in sides)
        reverses = before * after < 0 and all(any(map(is_sentiment_word, words)) for words in sides)
        marks.append(
            0.0 if lost != gained or reverses else 0.5 ** (abs(after - before) / _VALENCE_LIMIT)
        )
    return marks


def _with_premise(rewrite: Rewrite, passage: Passage) -> list[tuple[str, str]]:
    is_short = max(len(rewrite.original), len(rewrite.edited)) <= _LONGEST_HYPOTHESIS
    versions = (rewrite.original, rewrite.edited) if is_short else (passage.before, passage.after)
    other = detokenise(rewrite.premise or "")
    return [
        (each, other) if rewrite.reversed else (other, each) for each in map(detokenise, versions)
    ]


def _lost_its_verb(passage: Passage) -> bool:
    """A sentence cut down to a headline can be likely text, yet it is no sentence."""
    if len(passage.added) >= len(passage.removed):
        return False
    had, has = (
        any(word.tag in _FINITE_VERBS for word in analyse(text))
        for text in (passage.before, passage.after)
    )
    return had and not has
