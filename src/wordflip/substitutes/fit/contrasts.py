"""Substitutes that say something else, in any context: another thing, degree or sentiment."""

from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from wordflip.substitutes.candidates import Candidate
from wordflip.substitutes.polarity import valence
from wordflip.substitutes.thesaurus import listed_with
from wordflip.text.words import Word

_MIN_FREQUENCY = 2.5
_MAX_VALENCE_GAP = 1.3
_STRONG_VALENCE = 1.5
_SAME_MEANING = frozenset({"synonym", "similar", "derived", "group", "hypernym"})


class _Place(NamedTuple):
    group: int
    closed: bool


def keeps_meaning(word: Word, candidate: Candidate) -> bool:
    own, theirs = (_places().get((lemma, word.pos), {}) for lemma in (word.lemma, candidate.lemma))
    if shared := own.keys() & theirs.keys():
        return all(own[line].group == theirs[line].group for line in shared)
    return (
        not any(place.closed for place in own.values())
        and not (word.pos == "noun" and any(place.closed for place in theirs.values()))
        and candidate.frequency >= _MIN_FREQUENCY
        and _is_vouched_for(word, candidate)
        and _keeps_sentiment(word, candidate)
    )


def _is_vouched_for(word: Word, candidate: Candidate) -> bool:
    """Words of one kind have near vectors and fit the same contexts, so neither can tell them from
    synonyms. A lexicographer must have put the two together."""
    if "synonym" in candidate.relations:
        return True
    mutual = listed_with(word.lemma).get(candidate.lemma)
    if mutual is None:
        return not candidate.relations.isdisjoint({"similar", "derived", "group"})
    return True


def _keeps_sentiment(word: Word, candidate: Candidate) -> bool:
    own, theirs = valence(word.lemma), valence(candidate.lemma)
    if own and theirs:
        return abs(own - theirs) <= _MAX_VALENCE_GAP
    # 0 also stands for "not rated", so a synonym gets the benefit of the doubt.
    return abs(own - theirs) < _STRONG_VALENCE or "synonym" in candidate.relations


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
