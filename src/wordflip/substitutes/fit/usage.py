"""Substitutes that the words around them rule out: fixed phrases, particles and determiners."""

import gzip
from functools import cache
from importlib.resources import files

from wordflip.substitutes.candidates import Candidate
from wordflip.substitutes.fit.passages import Site
from wordflip.text.closed_class import FUNCTION_WORDS
from wordflip.text.morphology import has_trait, readings

_PARTICLES = frozenset({"up", "out", "off", "down", "away", "back", "over", "apart", "aside"})
_OBJECT_PRONOUNS = frozenset({"it", "them", "him", "her", "me", "us", "you", "this", "that"})
_COUNTING = frozenset({"a", "an", "one", "each", "every", "another", "either"})
_DEFINITE = frozenset(
    {"the", "this", "that", "my", "your", "his", "her", "its", "our", "their", "whose", "no", "any"}
)


def is_fixed(site: Site) -> bool:
    """Whether the word is part of a compound, idiom or phrasal verb."""
    return _is_in_phrase(site) or (site.word.pos == "verb" and _has_particle(site))


def suits_neighbours(site: Site, candidate: Candidate) -> bool:
    form = candidate.word.lower()
    if form in site.before or form in site.after:  # "funny and funny"
        return False
    return site.word.tag != "NN" or _keeps_countability(site, candidate.lemma)


def _is_in_phrase(site: Site) -> bool:
    phrases = _phrases()
    for own in {site.word.text.lower(), site.word.lemma}:
        words = [*site.before, own, *site.after]
        at = len(site.before)
        for start in range(at + 1):
            # The inflected word of a phrase is its first ("took place") or its last ("hot dogs").
            for stop in range(max(at + 1, start + 2), len(words) + 1):
                first, *middle, last = words[start:stop]
                if any(
                    " ".join([head, *middle, tail]) in phrases
                    for head in {first, readings(first).get("VBD"), *_verb_lemmas(first)} if head
                    for tail in {last, readings(last).get("NNS", last)}
                ):
                    return True
    return False


def _verb_lemmas(form: str) -> list[str]:
    return [lemma for tag, lemma in readings(form).items() if tag.startswith("V")]


def _has_particle(site: Site) -> bool:
    """As in "gave it up" and "turned the offer down"."""
    for distance, other in enumerate(site.after[:3]):
        if other in _PARTICLES:
            listed = f"{site.word.lemma} {other}" in _phrases()
            return listed and (distance == 0 or site.after[0] in _OBJECT_PRONOUNS | _DEFINITE)
    return False


def _keeps_countability(site: Site, lemma: str) -> bool:
    """No "an advice", and no "full of joke"."""
    if site.after and site.after[0] not in FUNCTION_WORDS and "NN" in readings(site.after[0]):
        return True  # the determiner may belong to the next noun
    for other in reversed(site.before):
        if other in _COUNTING:
            return has_trait(lemma, "count")
        if other in _DEFINITE or other.endswith("'s"):
            return True
        if other in FUNCTION_WORDS or not other.isalpha():
            break
    return has_trait(lemma, "mass") or not has_trait(site.word.lemma, "mass")


@cache
def _phrases() -> frozenset[str]:
    folder = files(__package__) / "data"
    listed = gzip.decompress((folder / "wordnet_phrases.txt.gz").read_bytes()).decode()
    return frozenset(listed.splitlines())
