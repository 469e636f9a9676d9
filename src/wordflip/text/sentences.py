"""Sentence boundaries, as offsets into the text."""

import re
from collections.abc import Iterator

from wordflip.text.tokens import Token, tokenise

_ABBREVIATIONS = frozenset(
    {"mr", "mrs", "ms", "dr", "prof", "st", "jr", "sr", "vs", "lt", "sgt", "gen", "sen", "gov"}
    | {"capt", "col", "rev", "mt", "inc", "corp", "ltd", "co", "approx"}
)
_INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]|[A-HJ-Z]")
_BLOCK_MARKUP = re.compile(r"</?(?:br|p|div|li|tr|td|h\d)\b", re.IGNORECASE)
_STOPS = frozenset(".!?\u3002")
_CLOSERS = frozenset("\"')]\u201d\u2019")


def split_sentences(text: str) -> list[tuple[int, int]]:
    """(start, end) of each sentence, in order. Only space and markup such as <br> lie between."""
    return [(tokens[0].start, tokens[-1].end) for tokens in sentence_tokens(text)]


def sentence_tokens(text: str) -> Iterator[list[Token]]:
    sentence: list[Token] = []
    stopped = False
    for token in tokenise(text):
        is_break = token.kind == "markup" and bool(_BLOCK_MARKUP.match(token.text))
        gap = text[sentence[-1].end : token.start] if sentence else ""
        trails = token.text in _STOPS or token.text == "''" or (token.text in _CLOSERS and not gap)
        if sentence and (is_break or gap.count("\n") > 1 or (stopped and not trails)):
            yield sentence
            sentence, stopped = [], False
        if is_break:
            continue
        if token.text in _STOPS and sentence:
            stopped = stopped or token.text != "." or not _is_abbreviation(sentence[-1].text)
        sentence.append(token)
    if sentence:
        yield sentence


def _is_abbreviation(word: str) -> bool:
    return word.lower() in _ABBREVIATIONS or bool(_INITIALS.fullmatch(word))
