"""The lexical sources: synonyms, sememes, and all relations mixed."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Literal

from wordflip.substitutes.candidates import Candidate
from wordflip.substitutes.hownet import SememeLexicon
from wordflip.substitutes.polarity import antonyms, are_opposed, negated_words, valence
from wordflip.substitutes.prior import features, prior
from wordflip.substitutes.relations import Link, field_vector, related_words
from wordflip.substitutes.thesaurus import listed_with, thesauri_fingerprint, vouched_for
from wordflip.substitutes.vectors import shipped_vectors
from wordflip.substitutes.wordnet import load_wordnet
from wordflip.text.inflection import inflect
from wordflip.text.morphology import has_trait
from wordflip.text.words import Word

_BUILTIN = "built-in WordNet lexicon"
# (most candidates, lowest prior). The built-in sememe source aims at the paper's 11-14 a word.
_SEMEME_LIMITS = (20, 0.02)
_MIXED_LIMITS = (60, 0.01)
# Sememe lexicons do not rank senses, so a link counts as one between middling senses in WordNet.
_SEMEME_STRENGTH = 0.05
# The same for the thesauri: the broad one says little, and the narrow ones much.
_BROAD_STRENGTH, _CLOSE_STRENGTH = 0.01, 0.3
_NEIGHBOURS = 200
_MIN_NEIGHBOUR_COSINE = 0.4
_MAX_VALENCE_GAP = 1.6


class LexicalSource:
    """Other lemmas of a word's part of speech, from any of its senses (Zang et al. 2020, §3.1).

    Unlike in the paper, they are inflected to the word's own tag, and opposites are left out.
    """

    def __init__(
        self, kind: Literal["mixed", "sememe", "synonym"], sememes: SememeLexicon | None = None
    ):
        self._kind = kind
        self._sememes = None if kind == "synonym" else sememes
        self._ranked = lru_cache(maxsize=8192)(self._rank)

    @property
    def description(self) -> str:
        if self._sememes is None:
            return _BUILTIN
        return self._sememes.name + (f" and {_BUILTIN}" if self._kind == "mixed" else "")

    def fingerprint(self) -> str:
        own = self._sememes.fingerprint if self._sememes else ""
        if self._kind == "mixed":
            own += thesauri_fingerprint()
        return own + load_wordnet().fingerprint + shipped_vectors().fingerprint

    def propose(self, word: Word) -> Iterator[Candidate]:
        return inflected(self._ranked(word.lemma, word.pos or ""), word)

    def links(self, lemma: str, pos: str) -> dict[str, Link]:
        """Every lemma that the lexicons and vectors reach, before ranking and filtering."""
        links = related_words(load_wordnet(), lemma, pos)
        if self._kind == "mixed":
            near = shipped_vectors().near(field_vector(lemma, links), _MIN_NEIGHBOUR_COSINE)
            words = [other for other, _ in near[:_NEIGHBOURS]]
            for other in list(true_neighbours(lemma, pos, words, links)):
                links.setdefault(other, Link()).relations.add("neighbour")
        shared = self._sememes.related(lemma, pos) if self._sememes else []
        for other in shared:
            link = links.setdefault(other, Link())
            link.relations.add("sememe")
            link.strength += _SEMEME_STRENGTH / len(shared) ** 0.5
        if self._kind == "synonym" or (self._kind == "sememe" and self._sememes):
            return {other: link for other, link in links.items() if self._kind in link.relations}
        return links

    def _rank(self, lemma: str, pos: str) -> list[Candidate]:
        links = self.links(lemma, pos)
        most: int | None
        if self._kind == "mixed":
            _add_thesauri(lemma, pos, links)
            most, lowest = _MIXED_LIMITS
        elif self._kind == "sememe" and not self._sememes:
            most, lowest = _SEMEME_LIMITS
        else:
            most, lowest = None, 0.0
        ranked = sorted(weigh(lemma, pos, links), key=lambda each: (-each.score, each.lemma))
        sound = (c for c in ranked if c.score >= lowest and not are_opposed(lemma, c.lemma, pos))
        return list(islice(sound, most))


def _add_thesauri(lemma: str, pos: str, links: dict[str, Link]) -> None:
    broad = [other for other in listed_with(lemma) if load_wordnet().offers(other, pos)]
    close = sorted(vouched_for(lemma, pos))
    for others, strength in ((broad, _BROAD_STRENGTH), (close, _CLOSE_STRENGTH)):
        for other in others:
            link = links.setdefault(other, Link())
            link.relations.add("thesaurus")
            link.strength += strength


def weigh(lemma: str, pos: str, links: dict[str, Link]) -> Iterator[Candidate]:
    """The linked lemmas with their evidence and prior, not yet inflected."""
    wordnet = load_wordnet()
    for (other, link), evidence in zip(links.items(), features(lemma, pos, links), strict=True):
        yield Candidate(
            word=other,
            lemma=other,
            score=prior(evidence),
            relations=frozenset(link.relations),
            sense_rank=link.sense.rank,
            sense_share=link.sense.share,
            own_sense_rank=link.own_sense.rank,
            own_sense_share=link.own_sense.share,
            shared_senses=link.shared_senses,
            frequency=wordnet.entry(other).frequency,
            similarity=evidence["similarity"],
        )


def inflected(candidates: list[Candidate], word: Word) -> Iterator[Candidate]:
    for candidate in candidates:
        if form := inflect(candidate.lemma, word):
            yield replace(candidate, word=form)


def true_neighbours(lemma: str, pos: str, near: list[str], links: dict[str, Link]) -> Iterator[str]:
    """Vectors also draw together words that are spelt alike, and opposites that WordNet misses."""
    wordnet = load_wordnet()
    nearer: set[str] = set()
    for other in near:
        if other in links or (
            wordnet.offers(other, pos)
            and not has_trait(other, "name")
            and not (lemma[:5] == other[:5] or lemma in other or other in lemma)
            and links.keys().isdisjoint(negated_words(other))
            and nearer.isdisjoint(antonyms(other, pos))
            # Adverbs of degree are rated as the adjectives they come from: greatly, terribly.
            and (pos == "adv" or abs(valence(lemma) - valence(other)) <= _MAX_VALENCE_GAP)
        ):
            nearer.add(other)
            yield other
