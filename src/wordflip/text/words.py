"""The words of a text: their offsets, tags and lemmas, and whether they may be edited."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from wordflip.text.closed_class import FUNCTION_WORDS, NEGATIONS
from wordflip.text.morphology import POS_OF_TAG, readings
from wordflip.text.sentences import sentence_tokens
from wordflip.text.tagger import load_tagger
from wordflip.text.tokens import Token, straighten, strip_markup

_MIN_CONFIDENCE = 0.7
_CLITIC = re.compile(r"(.+?)(n't|'s|'re|'ve|'ll|'d|'m)", re.IGNORECASE)
_TREEBANK_MARKS = {
    "(": "-LRB-", "[": "-LRB-", ")": "-RRB-", "]": "-RRB-", "\u201c": "``", "\u201d": "''",
    "\u2014": "--", "\u2013": "--", "\u2026": "...", "-lrb-": "-LRB-", "-rrb-": "-RRB-",
    "&amp;": "&",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Word:
    """`tag` is a Penn Treebank tag. `pos` is noun, verb, adj, adv or None. `lemma` is lower-case."""

    start: int
    end: int
    text: str
    tag: str
    pos: str | None
    lemma: str
    editable: bool


def count_words(text: str) -> int:
    """Runs of non-space that hold a letter or a digit. Markup is not a word."""
    return sum(any(map(str.isalnum, run)) for run in strip_markup(text).split())


def is_negation(word: str | Word) -> bool:
    plain = straighten(word if isinstance(word, str) else word.text).lower()
    return plain in NEGATIONS or plain.endswith("n't")


def analyse(text: str) -> list[Word]:
    """Every word of the text, in order. Only plain, common content words are editable."""
    return [word for tokens in sentence_tokens(text) for word in _analyse_sentence(text, tokens)]


def _analyse_sentence(text: str, tokens: list[Token]) -> Iterator[Word]:
    tokens = [t for t in tokens if t.kind != "markup" or t.text.lower() in _TREEBANK_MARKS]
    pieces: list[str] = []
    firsts = []
    for token in tokens:
        firsts.append(len(pieces))
        plain = _TREEBANK_MARKS.get(token.text.lower(), straighten(token.text))
        clitic = _CLITIC.fullmatch(plain)
        pieces += clitic.groups() if clitic else [plain.lower() if plain.isupper() and readings(plain.lower()) else plain]
    tagged = load_tagger().tag(pieces)
    for token, first in zip(tokens, firsts, strict=True):
        if token.kind in ("mark", "markup"):
            continue
        tag, confidence = tagged[first]
        form = token.text.lower()
        lemma = readings(form).get(tag)
        editable = (
            lemma is not None
            and confidence >= _MIN_CONFIDENCE
            and form not in FUNCTION_WORDS
            and not is_negation(form)
            and pieces[first + 1 : first + 2] != ["n't"]
        )
        yield Word(token.start, token.end, token.text, tag, POS_OF_TAG.get(tag), lemma or form, editable)
