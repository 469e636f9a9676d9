"""Short stretches of text around the editable words, as the masked model's tokens."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from wordflip.text.sentences import sentence_tokens
from wordflip.text.tokens import Token, straighten
from wordflip.text.words import Word

# A longer sentence is read in parts, which keeps the cost linear. Both count words and marks.
_MAX_PART = 40
_MARGIN = 8
_MAX_PIECES = 5
_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "``": '"', "''": '"'}


@dataclass(frozen=True, slots=True)
class Site:
    """An editable word's place in its passage."""

    word: Word
    pieces: range
    space: str  # what stands between it and the token before
    before: tuple[str, ...]  # the nearest few words and marks, lower-cased, in text order
    after: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Passage:
    ids: list[int]
    sites: list[Site]


def cut_passages(text: str, words: Sequence[Word], tokenizer: Any) -> Iterator[Passage]:
    """Passages whose sites are the words, in order."""
    starts = [word.start for word in words]
    for sentence in sentence_tokens(text):
        tokens = [t for t in sentence if t.kind != "markup" or t.text.lower() in _BRACKETS]
        first, last = (bisect_left(starts, at) for at in (sentence[0].start, sentence[-1].end))
        index_of = {token.start: index for index, token in enumerate(tokens)}
        placed = [(index_of[word.start], word) for word in words[first:last]]
        parts = -(-len(tokens) // _MAX_PART)
        for _, group in groupby(placed, lambda each: each[0] * parts // len(tokens)):  # noqa: B023
            yield _passage(tokens, dict(group), tokenizer, whole=parts == 1)


def _passage(tokens: list[Token], words: dict[int, Word], tokenizer: Any, whole: bool) -> Passage:
    start = 0 if whole else max(0, min(words) - _MARGIN)
    stop = len(tokens) if whole else min(len(tokens), max(words) + _MARGIN + 1)
    spaces = [
        " " if index > start and tokens[index - 1].end < tokens[index].start else ""
        for index in range(start, stop)
    ]
    spelt = [_BRACKETS.get(t.text.lower()) or straighten(t.text[:40]) for t in tokens[start:stop]]
    encoded = encode(tokenizer, [space + word for space, word in zip(spaces, spelt, strict=True)])
    lowered = [word.lower() for word in spelt]
    ids, sites = [tokenizer.cls_token_id], []
    for at, pieces in enumerate(encoded):
        if word := words.get(start + at):
            span = range(len(ids), len(ids) + len(pieces))
            before, after = lowered[max(0, at - 3) : at], lowered[at + 1 : at + 5]
            sites.append(Site(word, span, spaces[at], tuple(before), tuple(after)))
        ids += pieces
    # Without a final stop, the model expects one in place of the last word.
    stop_mark = encode(tokenizer, ["."])[0] if spelt[-1][-1].isalnum() else []
    return Passage([*ids, *stop_mark, tokenizer.sep_token_id], sites)


def encode(tokenizer: Any, words: list[str]) -> list[list[int]]:
    encodings = tokenizer.backend_tokenizer.encode_batch_fast(words, add_special_tokens=False)
    return [encoding.ids[:_MAX_PIECES] for encoding in encodings]
