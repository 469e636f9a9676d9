"""From texts to their spaces of allowed edits."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from wordflip.errors import InputError
from wordflip.substitutes.admissible import is_admissible
from wordflip.substitutes.candidates import Candidate, Proposal, Source
from wordflip.substitutes.embedding import FileEmbedding, ShippedEmbedding
from wordflip.substitutes.files import existing_path, open_text
from wordflip.substitutes.given import Given, given_space
from wordflip.substitutes.hownet import SememeLexicon
from wordflip.substitutes.protection import Protection
from wordflip.substitutes.settings import SpaceSettings
from wordflip.substitutes.sources import LexicalSource
from wordflip.substitutes.space import Slot, Space, Substitute
from wordflip.text.words import Word, analyse

if TYPE_CHECKING:
    from wordflip.substitutes.fit import WordFit

# Code points past the victim's reach that the fit model still reads, as context.
_CONTEXT_MARGIN = 200


class SpaceBuilder:
    """Lexicons and models load on first use. `knows` is the victim's test of its vocabulary."""

    def __init__(self, settings: SpaceSettings, knows: Callable[[str], bool] | None = None):
        self.settings = settings
        self._source = _make_source(settings)
        self._protection = Protection(settings.protect)
        self._knows = knows
        self._word_list: frozenset[str] = frozenset()
        self._remembered = lru_cache(maxsize=4096)(self._find_candidates)
        if self._source and settings.vocabulary == "model" and knows is None:
            raise InputError(
                "--vocabulary model needs a model whose vocabulary can be read; "
                "give the path of a word list instead."
            )
        if settings.vocabulary not in (None, "model"):
            self._word_list = _read_word_list(str(settings.vocabulary))

    @property
    def description(self) -> str:
        """Where the substitutes come from, as it is shown beside every figure."""
        if self._source is None:
            return "given substitutes"
        restricted = ", restricted vocabulary" if self.settings.vocabulary else ""
        kind = self.settings.substitutes if isinstance(self.settings.substitutes, str) else "custom"
        return f"{kind}, {self._source.description}{restricted}"

    def fingerprint(self) -> str:
        """Of the content of the lexicon, the word list and the fit model."""
        if self._source is None:
            return "given"
        parts = [self._source.fingerprint(), *sorted(self._word_list)]
        if self._fit:
            parts.append(self._fit.fingerprint())
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()

    def build(
        self,
        texts: Sequence[str],
        given: Sequence[Given | None] | None = None,
        visible: Sequence[int | None] | None = None,
    ) -> list[Space]:
        """A space per text. `visible` is how many of a text's code points the victim reads."""
        unset = [None] * len(texts)
        limits = [
            len(text) if limit is None else limit
            for text, limit in zip(texts, visible or unset, strict=True)
        ]
        if self._source is None:
            rows = zip(texts, given or unset, limits, strict=True)
            return [given_space(*row, self._protection.covers) for row in rows]
        seen = list(zip(texts, limits, strict=True))
        proposals = [self.propose(text, limit) for text, limit in seen]
        if self._fit:
            contexts = [text[: limit + _CONTEXT_MARGIN] for text, limit in seen]
            proposals = self._fit.select(contexts, proposals)
        return [
            Space(text, tuple(_slot(proposal) for proposal in found if proposal.candidates))
            for text, found in zip(texts, proposals, strict=True)
        ]

    def propose(self, text: str, visible: int) -> list[Proposal]:
        """What the source offers for the text's editable words, before the fit model has a say."""
        return [
            Proposal(word, candidates)
            for word in analyse(text)
            if word.editable and word.end <= visible and not self._protection.covers(word.text)
            if (candidates := self.candidates(word))
        ]

    def candidates(self, word: Word) -> list[Candidate]:
        """Before the fit model, a word's candidates do not depend on where it stands."""
        return list(self._remembered(replace(word, start=0, end=len(word.text))))

    def _find_candidates(self, word: Word) -> list[Candidate]:
        distinct: dict[str, Candidate] = {}
        for candidate in self._source.propose(word) if self._source else ():
            form = candidate.word.lower()
            if form != word.text.lower() and self._allows(candidate):
                distinct.setdefault(form, candidate)
        return list(distinct.values())

    def _allows(self, candidate: Candidate) -> bool:
        if not (is_admissible(candidate.word.lower()) and is_admissible(candidate.lemma)):
            return False
        if self._knows and self.settings.vocabulary == "model":
            return self._knows(candidate.word)
        return not self._word_list or candidate.word.lower() in self._word_list

    @cached_property
    def _fit(self) -> "WordFit | None":
        if self.settings.validity == "off":
            return None
        from wordflip.substitutes.fit import WordFit

        return WordFit(self.settings.validity, self.settings.fit_model, self.settings.device)


def _make_source(settings: SpaceSettings) -> Source | None:
    """Both options are checked, so that a mistyped path is refused whichever source is used."""
    sememes = None if settings.lexicon == "builtin" else SememeLexicon(settings.lexicon)
    limits = settings.embedding_limits
    embedding: Source = ShippedEmbedding(limits)
    if settings.vectors is not None:
        embedding = FileEmbedding(settings.vectors, limits, same_tag=settings.validity != "off")
    if not isinstance(settings.substitutes, str):
        return settings.substitutes
    if settings.substitutes == "given":
        return None
    if settings.substitutes == "embedding":
        return embedding
    return LexicalSource(settings.substitutes, sememes)


def _read_word_list(name: str) -> frozenset[str]:
    """The first word of each line, so that counts or vectors may follow it."""
    with open_text(existing_path(name, "--vocabulary", "model")) as lines:
        words = frozenset(line.split(maxsplit=1)[0].lower() for line in lines if line.strip())
    if not words:
        raise InputError(f"The --vocabulary file '{name}' holds no words.")
    return words


def _slot(proposal: Proposal) -> Slot:
    word = proposal.word
    substitutes = tuple(Substitute(c.word, c.lemma, c.score) for c in proposal.candidates)
    return Slot(word.start, word.end, word.text, word.pos, substitutes)
