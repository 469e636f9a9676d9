"""Would a person accept this rewrite as saying the same thing, in sound English?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from wordflip.quality.entailment import Entailment
from wordflip.quality.passages import changed_passages

MEANING_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
PASS_MARKS = {"standard": 0.5, "strict": 0.8}


@dataclass(frozen=True, slots=True)
class Rewrite:
    original: str
    edited: str
    premise: str | None = None
    """The unedited field of a pair."""


@dataclass(frozen=True, slots=True)
class Verdict:
    valid: bool
    score: float
    """From 0 to 1: the lowest of `scores`."""
    scores: dict[str, float]


class Judge:
    def __init__(
        self,
        level: Literal["standard", "strict"],
        meaning_model: str | None = None,
        fluency_model: str | None = None,
        device: str | None = None,
    ) -> None:
        self._pass_mark = PASS_MARKS[level]
        self._meaning_model = meaning_model or MEANING_MODEL
        self._device = device
        self.description = f"{level} (meaning: {self._meaning_model})"

    @cached_property
    def _entailment(self) -> Entailment:
        return Entailment(self._meaning_model, self._device)

    def judge(self, rewrites: Sequence[Rewrite]) -> list[Verdict]:
        changes = [changed_passages(rewrite.original, rewrite.edited) for rewrite in rewrites]
        pairs = [
            pair
            for passages in changes
            for passage in passages
            for pair in ((passage.before, passage.after), (passage.after, passage.before))
        ]
        answers = iter(self._entailment.infer(pairs))
        scores = [
            min((next(answers).entailment for _ in range(2 * len(passages))), default=1.0)
            for passages in changes
        ]
        return [Verdict(score >= self._pass_mark, score, {"meaning": score}) for score in scores]
