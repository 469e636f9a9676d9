"""Substitutes that the words around them rule out: fixed phrases, particles and determiners."""

import gzip
import re
from functools import cache, lru_cache
from importlib.resources import files

from wordflip.substitutes.candidates import Candidate
from wordflip.substitutes.fit.passages import Site
from wordflip.substitutes.fit.verbs import can_stand_in
from wordflip.text.closed_class import DETERMINERS, FUNCTION_WORDS, OBJECT_PRONOUNS
from wordflip.text.morphology import has_trait, readings

_PARTICLES = frozenset({"up", "out", "off", "down", "away", "back", "over", "apart", "aside"})
_ONLY_OF_DEGREE = frozenset({"very", "pretty", "fairly", "extremely"})
_COUNTING = frozenset({"a", "an", "one", "each", "every", "another", "either"})


def is_fixed(site: Site) -> bool:
    """Whether the word is part of a compound, idiom or phrasal verb."""
    if site.word.tag == "NN" and site.after and _is_only_a_noun(site.after[0]):  # "horror movie"
        return True
    return _is_in_phrase(site) or (site.word.pos == "verb" and _has_particle(site))


def suits_neighbours(site: Site, candidate: Candidate) -> bool:
    form = candidate.word.lower()
    if form in site.before or form in site.after:  # "funny and funny"
        return False
    if (
        form in _ONLY_OF_DEGREE
        and site.word.lemma not in _ONLY_OF_DEGREE
        and site.word.pos == "adv"
    ):
        following = readings(site.after[0]) if site.after else {}
        return "JJ" in following and not following.keys() & {"VB", "VBD"}  # "very enjoyed it"
    if site.word.pos == "verb":
        return can_stand_in(site, candidate.lemma)
    return site.word.tag != "NN" or _keeps_countability(site, candidate.lemma)


def _is_only_a_noun(form: str) -> bool:
    tags = readings(form).keys()
    return bool(tags) and tags <= {"NN", "NNS"} and form not in FUNCTION_WORDS


def _is_in_phrase(site: Site) -> bool:
    """The inflected word of a phrase is its first ("took place") or its last ("hot dogs")."""
    words, at = [*site.before, site.word.text.lower(), *site.after], len(site.before)
    return any(
        " ".join([head, *words[first + 1 : last], tail]) in _phrases()
        for first in range(at + 1)
        for head in _spellings(words[first], "V" if first < at else site.word.tag[0])
        for last in range(max(at, first + 1), len(words))
        for tail in _spellings(words[last], "N")
    )


@lru_cache(maxsize=2**14)
def _spellings(form: str, word_class: str) -> set[str]:
    return {form, *(lemma for tag, lemma in readings(form).items() if tag.startswith(word_class))}


def _has_particle(site: Site) -> bool:
    """As in "gave it up" and "turned the offer down"."""
    for distance, other in enumerate(site.after[:3]):
        if other in _PARTICLES:
            listed = f"{site.word.lemma} {other}" in _phrases()
            return listed and (distance == 0 or site.after[0] in OBJECT_PRONOUNS | DETERMINERS)
    return False


def _keeps_countability(site: Site, lemma: str) -> bool:
    """No "an advice", and no "full of joke"."""
    if site.after and site.after[0] not in FUNCTION_WORDS and "NN" in readings(site.after[0]):
        return True  # the determiner may belong to the next noun
    for other in reversed(site.before):
        if other in _COUNTING:
            return has_trait(lemma, "count") or not has_trait(lemma, "mass")
        if (other in DETERMINERS and other != "some") or other.endswith("'s"):
            return True
        if other in FUNCTION_WORDS:
            return has_trait(lemma, "mass") or not has_trait(site.word.lemma, "mass")
    return True


@cache
def _phrases() -> frozenset[str]:
    folder = files(__package__) / "data"
    listed = gzip.decompress((folder / "wordnet_phrases.txt.gz").read_bytes()).decode()
    idioms = (folder / "idioms.txt").read_text("utf-8").partition("\n")[2]
    return frozenset([*listed.splitlines(), *re.split(r", |\n", idioms)])
