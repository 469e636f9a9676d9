"""Substitutes that say something else, in any context: another thing, degree or sentiment."""

from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from wordflip.substitutes.candidates import Candidate
from wordflip.substitutes.polarity import valence
from wordflip.substitutes.thesaurus import listed_with, vouched_for
from wordflip.substitutes.wordnet import load_wordnet
from wordflip.text.morphology import readings
from wordflip.text.words import Word

_MAX_VALENCE_GAP = 1.2
_STRONG_VALENCE = 1.8
_STEM = 4


class _Place(NamedTuple):
    group: int
    closed: bool


def keeps_meaning(word: Word, candidate: Candidate) -> bool:
    own, theirs = (_places().get((lemma, word.pos), {}) for lemma in (word.lemma, candidate.lemma))
    if shared := own.keys() & theirs.keys():
        return all(own[line].group == theirs[line].group for line in shared)
    if candidate.lemma in vouched_for(word.lemma, word.pos):
        return True
    return (
        not any(place.closed for place in own.values())
        and not (word.pos == "noun" and any(place.closed for place in theirs.values()))
        and _is_vouched_for(word, candidate)
        and _keeps_sentiment(word, candidate)
        and not _is_makeshift(word, candidate)
    )


def _is_vouched_for(word: Word, candidate: Candidate) -> bool:
    """Things of one kind have near vectors and fit the same contexts, so neither can tell them from
    synonyms. A lexicographer must have put the two together, and for physical things as synonyms.
    """
    if "synonym" in candidate.relations:
        return True
    if word.pos == "noun" and _is_physical(word.lemma):
        return False
    return candidate.lemma in listed_with(word.lemma) or not candidate.relations.isdisjoint(
        {"similar", "derived", "group"}
    )


@lru_cache(maxsize=2**14)
def _is_physical(noun: str) -> bool:
    """Whether most uses of the noun are of a creature, an object or a substance."""
    wordnet = load_wordnet()
    return (
        sum(
            sense.share
            for number, sense in wordnet.senses(noun, "noun").items()
            if _branch(number) == _branch(next(iter(wordnet.senses("rock", "noun"))))
        )
        > 0.5
    )


@cache
def _branch(number: int) -> int:
    """The synset's ancestor just below WordNet's root: the physical, or the abstract."""
    wordnet = load_wordnet()
    parents = wordnet.linked(number, "hypernym")
    return _branch(parents[0]) if parents and wordnet.linked(parents[0], "hypernym") else number


def _keeps_sentiment(word: Word, candidate: Candidate) -> bool:
    own, theirs = valence(word.lemma), valence(candidate.lemma)
    if own and theirs:
        return abs(own - theirs) <= _MAX_VALENCE_GAP
    # 0 also stands for "not rated", so a synonym gets the benefit of the doubt.
    return abs(own - theirs) < _STRONG_VALENCE or "synonym" in candidate.relations


def _is_makeshift(word: Word, candidate: Candidate) -> bool:
    """A hedge ("smallish"), the word with another ending, or an adjective for an adverb."""
    if candidate.lemma.endswith("ish") and "JJ" in readings(candidate.lemma[:-3]):
        return True
    if word.pos == "adv" and not candidate.lemma.endswith("ly"):
        return "JJ" in readings(candidate.lemma)
    stem = word.lemma.removesuffix("e")
    return len(stem) >= _STEM and candidate.lemma.startswith(stem)


@cache
def _places() -> dict[tuple[str, str | None], dict[int, _Place]]:
    """(lemma, part of speech) -> line of the file -> where the lemma stands on it."""
    places: dict[tuple[str, str | None], dict[int, _Place]] = defaultdict(dict)
    listing = (files(__package__) / "data/contrasts.txt").read_text("utf-8")
    for number, line in enumerate(listing.splitlines()):
        if line and not line.startswith("#"):
            head, groups = line.split(maxsplit=1)
            for group, lemmas in enumerate(groups.split("|")):
                for lemma in lemmas.split():
                    places[lemma, head.rstrip("!")][number] = _Place(group, head.endswith("!"))
    return dict(places)
