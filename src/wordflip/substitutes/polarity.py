"""Opposites and sentiment, from the built-in lexicon. Context-free, and needs no download."""

import re
from functools import lru_cache

from wordflip.substitutes.wordnet import load_wordnet
from wordflip.text.morphology import readings

_CLEAR_VALENCE = 0.75
_NEGATIVE_PREFIX = re.compile(r"(?:un|in|im|ir|il|non|dis|mis|anti|de|counter)(.{3,})")


def valence(word: str) -> float:
    """From -4 to 4: as rated in VADER or Pattern, or as its close synonyms are. Else 0."""
    return load_wordnet().entry(word.lower()).valence


def is_sentiment_word(word: str) -> bool:
    """Whether the word, or any lemma that it may be a form of, is clearly positive or negative."""
    return any(map(sentiment_sign, (word, *readings(word.lower()).values())))


def sentiment_sign(word: str) -> int:
    value = valence(word)
    return (value >= _CLEAR_VALENCE) - (value <= -_CLEAR_VALENCE)


def antonyms(lemma: str, pos: str) -> set[str]:
    """Words of the synsets that WordNet opposes to any sense of the lemma, or to its cluster."""
    wordnet = load_wordnet()
    return {word for number in _opposed(lemma, pos) for word in wordnet.synset(number).words}


def are_opposed(lemma: str, other: str, pos: str) -> bool:
    """Antonyms, direct or not; a word and its negated or feminine form; contrary sentiments."""
    wordnet = load_wordnet()
    own, theirs = wordnet.senses(lemma, pos), wordnet.senses(other, pos)
    if sentiment_sign(lemma) * sentiment_sign(other) < 0:
        return True
    if pos == "noun" and (_is_feminine_of(lemma, other) or _is_feminine_of(other, lemma)):
        return True
    if own.keys() & theirs.keys():  # As synonyms, only a direct antonymy counts against them.
        return any(not theirs.keys().isdisjoint(wordnet.linked(n, "antonym")) for n in own)
    return (
        not _opposed(lemma, pos).isdisjoint(theirs)
        or not _opposed(other, pos).isdisjoint(own)
        or lemma in negated_words(other)
        or other in negated_words(lemma)
    )


def negated_words(word: str) -> list[str]:
    """What the word would be the negation of, going by its spelling."""
    found = [match[1]] if (match := _NEGATIVE_PREFIX.fullmatch(word)) else []
    if "less" in word[2:]:
        found += [word.replace("less", "ful"), word.replace("less", "")]
    return found


def _is_feminine_of(word: str, other: str) -> bool:
    """As `actress` is of `actor`, though WordNet files it as a kind of actor."""
    feminine = re.fullmatch(r"(.{3,}?)r?(?<![ln])ess", word)
    return feminine is not None and other.startswith(feminine[1]) and len(other) < len(word)


@lru_cache(maxsize=2**14)
def _opposed(lemma: str, pos: str) -> frozenset[int]:
    wordnet = load_wordnet()
    poles = {
        pole
        for number, sense in wordnet.senses(lemma, pos).items()
        # Only common senses inherit their parent's opposites, or most verbs would oppose most.
        for side in (number, *(wordnet.linked(number, "head", "hypernym") * (sense.share >= 0.1)))
        for pole in wordnet.linked(side, "antonym")
    }
    below = {n for pole in poles for n in wordnet.linked(pole, "similar", "hyponym", "derived")}
    return frozenset(poles | below)
