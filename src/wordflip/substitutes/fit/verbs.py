"""Whether another verb can take what follows the original: "raise rates", not "rise rates"."""

import gzip
from functools import cache
from importlib.resources import files

from wordflip.substitutes.fit.passages import Site
from wordflip.text.closed_class import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    OBJECT_PRONOUNS,
    PREPOSITIONS,
)
from wordflip.text.morphology import form_of, readings

_SUBJECTS = frozenset({"that", "i", "he", "she", "we", "they"})


def can_stand_in(site: Site, verb: str) -> bool:
    frames = _frames()
    # A frame that WordNet denies the original itself was misread here, and proves nothing.
    needed = {_frame_at(site)} & frames.get(site.word.lemma, set())
    return needed <= frames.get(verb, needed) and _has_right_past(site, verb)


def _frame_at(site: Site) -> str | None:
    first, second, *_ = *site.after, ".", "."
    if site.word.tag == "VBN" and not {"has", "have", "had", "'ve"} & set(site.before):
        return "object"  # a passive
    if first == "to" and "VB" in readings(second) and second not in DETERMINERS:
        return "infinitive"
    if first in _SUBJECTS:
        return "clause"
    if first in DETERMINERS or first in OBJECT_PRONOUNS:
        return "object"
    if first in PREPOSITIONS or not first[0].isalnum():
        # The object may have come before: "fun to watch", "the book we read".
        return "nothing" if "object" not in _frames().get(site.word.lemma, ()) else None
    tags = set() if first in FUNCTION_WORDS else set(readings(first))
    before_noun = second not in FUNCTION_WORDS and readings(second).keys() & {"NN", "NNS"}
    if "JJ" in tags and not before_noun and "adjective" in _frames().get(site.word.lemma, ()):
        return "adjective"
    if "VBG" in tags:
        return "gerund"
    return "object" if tags & {"NN", "NNS"} and "RB" not in tags else None


def _has_right_past(site: Site, verb: str) -> bool:
    """Taggers confuse "arrived" with "(has) arrived", which shows only in "came" and "come"."""
    if site.word.tag not in ("VBD", "VBN") or form_of(verb, "VBD") == form_of(verb, "VBN"):
        return True
    ambiguous = readings(site.word.text.lower()).keys() >= {"VBD", "VBN"}
    after_auxiliary = any(other in AUXILIARIES or "'" in other for other in site.before)
    return not ambiguous or after_auxiliary == (site.word.tag == "VBN")


@cache
def _frames() -> dict[str, set[str]]:
    packed = (files(__package__) / "data/wordnet_frames.txt.gz").read_bytes()
    lines = map(str.split, gzip.decompress(packed).decode().splitlines())
    return {verb: set(frames) for verb, *frames in lines}
