"""The spaces that rest on a language model."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from wordflip.engine.settings import Settings
from wordflip.errors import InputError
from wordflip.language.base import Branches, LanguageModel, branches_of, near
from wordflip.language.guard import Guard
from wordflip.search.genetic import Genetic
from wordflip.search.language import FILTER_REACH, Suggest
from wordflip.search.mha import MetropolisHastings
from wordflip.search.mha.stretches import is_common_word, open_space
from wordflip.substitutes.admissible import is_offensive
from wordflip.substitutes.builder import SpaceBuilder
from wordflip.substitutes.given import Given
from wordflip.substitutes.space import Slot, Space

Knows = Callable[[str], bool]

# Halves of contractions, and a pronoun that cased text spells otherwise.
_FRAGMENTS = frozenset({"ca", "wo", "ai", "sha", "gon", "wan", "nt", "i"})


def choose_builder(settings: Settings, knows: Knows) -> SpaceBuilder:
    """MHA takes any word only where no validity level and no source of substitutes was asked."""
    search, unchecked = settings.make_search(), settings.validity == "off"
    if isinstance(search, MetropolisHastings):
        if unchecked and (settings.substitutes, settings.lexicon) == ("mixed", "builtin"):
            return OpenBuilder(settings, knows, search)
        return GuidedBuilder(settings, knows)
    if settings.substitutes == "embedding" and isinstance(search, Genetic):
        return GuidedBuilder(settings, knows, settings.embedding_limits.keep)
    if settings.substitutes == "embedding" and unchecked:
        return FilteredBuilder(settings, knows)
    return SpaceBuilder(settings, knows)


class GuidedBuilder(SpaceBuilder):
    """The usual space, for a search that consults a language model as it goes."""

    def __init__(self, settings: Settings, knows: Knows, keep: int | None = None) -> None:
        super().__init__(settings, knows)
        self.language: LanguageModel = settings.make_language_model()
        self.keep = keep
        """How many of a word's substitutes the language model lets through, if it filters."""

        self._names = settings.language_names

    @property
    def description(self) -> str:
        role = f"best {self.keep} by" if self.keep else "weighed by"
        return f"{super().description}, {role} {self._names[0]}"

    def fingerprint(self) -> str:
        return _digest(super().fingerprint(), self.language.fingerprint(suggesting=False))


class FilteredBuilder(GuidedBuilder):
    """Embedding/LM (Zang et al. 2020, §4.2) as a fixed space: filtered in the original context."""

    def __init__(self, settings: Settings, knows: Knows) -> None:
        super().__init__(settings, knows, settings.embedding_limits.keep)

    def build(
        self,
        texts: Sequence[str],
        given: Sequence[Given | None] | None = None,
        visible: Sequence[int | None] | None = None,
    ) -> list[Space]:
        return [self._filter(space) for space in super().build(texts, given, visible)]

    def _filter(self, space: Space) -> Space:
        crowded = [slot for slot in space.slots if len(slot.substitutes) > (self.keep or 0)]
        scores = self.language.score([_branches(space.text, slot) for slot in crowded])
        thinned = {}
        for slot, fluency in zip(crowded, scores, strict=True):
            kept = sorted(np.argsort(-fluency, kind="stable")[: self.keep])
            thinned[slot.start] = replace(
                slot, substitutes=tuple(slot.substitutes[i] for i in kept)
            )
        return replace(space, slots=tuple(thinned.get(slot.start, slot) for slot in space.slots))


def _branches(text: str, slot: Slot) -> Branches:
    left, right = near(text[: slot.start], text[slot.end :])
    moved = replace(slot, start=len(left), end=len(left) + len(slot.word))
    local = Space(left + slot.word + right, (moved,))
    texts = [local.render([choice + 1]) for choice in range(len(slot.substitutes))]
    return branches_of(texts, FILTER_REACH)


class OpenBuilder(GuidedBuilder):
    """MHA as published: any permitted word that the language models suggest may enter."""

    def __init__(self, settings: Settings, knows: Knows, search: MetropolisHastings) -> None:
        super().__init__(settings, knows)
        self._guard = Guard(search.guard)
        self._resizable = not search.white_box

    @property
    def description(self) -> str:
        restricted = ", restricted vocabulary" if self.settings.vocabulary else ""
        return f"any word from {' and '.join(self._names)}, {self._guard.description}{restricted}"

    def fingerprint(self) -> str:
        words = " ".join(self.language.words[index] for index in self._permitted)
        return _digest(words, self._guard.fingerprint(), self.language.fingerprint(suggesting=True))

    def build(
        self,
        texts: Sequence[str],
        given: Sequence[Given | None] | None = None,
        visible: Sequence[int | None] | None = None,
    ) -> list[Space]:
        return [
            open_space(text, len(text) if limit is None else limit, self._stays, self._resizable)
            for text, limit in zip(texts, visible or [None] * len(texts), strict=True)
        ]

    def suggest(self, requests: Sequence[Suggest]) -> list[dict[str, float]]:
        answers = []
        scored = self.language.suggest([near(each.left, each.right) for each in requests])
        for request, scores in zip(requests, scored, strict=True):
            order = np.argsort(-scores[self._permitted], kind="stable")[: request.count]
            answers.append({self.language.words[i]: scores[i] for i in self._permitted[order]})
        return answers

    def _stays(self, word: str) -> bool:
        return self._protection.covers(word) or self._guard.covers(word)

    def _may_enter(self, word: str) -> bool:
        if not is_common_word(word) or word in _FRAGMENTS or is_offensive(word):
            return False
        if self._knows and self.settings.vocabulary == "model" and not self._knows(word):
            return False
        return not self._stays(word) and (not self._word_list or word in self._word_list)

    @cached_property
    def _permitted(self) -> "np.typing.NDArray[np.intp]":
        permitted = np.flatnonzero([self._may_enter(word) for word in self.language.words])
        if not len(permitted):
            raise InputError(f"{self._names[0]} knows no English word that MHA may use here.")
        return permitted


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()
