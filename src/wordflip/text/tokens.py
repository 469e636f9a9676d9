"""Cutting a text into tokens with offsets. Look-ahead is bounded, so the time is linear."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_MARKUP = r"""
    </?[A-Za-z][\w:-]{0,40}(?:\s[^<>]{0,2000})?/?> | <!--[^<>]{0,2000}-->
    | &\#?\w{1,10}; | (?i:-[lr][rsc]b-)
"""
# Combining accents, and the invisible characters that may stand inside a word.
_LETTER = r"[\w\u0300-\u036f\u00ad\u200b-\u200d\u2060]"
_APOSTROPHE = "['\u2019\u02bc`\u00b4]"
# A full stop joins "example.org" and "U.S", but not the sentences of "dull.The end".
_JOINER = r"[-\u2010\u2011/\\@&=+*] | [,:](?=\d) | \.(?![A-Z][a-z]|[AI]\s[a-z])"
_TOKEN = re.compile(
    rf"""
    (?P<literal>
        ```[\s\S]{{0,5000}}?``` | (?<![`\w])`[^`\s][^`\n]{{0,300}}`(?![`\w])
        | <(?P<element>code|pre|script|style)\b[^<>]{{0,200}}>[\s\S]{{0,5000}}?</(?P=element)>
        | (?:[A-Za-z]{{2,10}}://|www\.)[^\s<>"]*[\w/]
        | (?:[@\#$\\]|--(?<!\S--)|/(?<!\S/))\w+(?:[-./\\]\w+)*
        | \{{{{1,2}}\s?[\w.]{{1,60}}\s?\}}{{1,2}} | :(?<!\S:)\w{{1,40}}: | \w+\(\)
    )
    | (?P<markup>{_MARKUP})
    | (?P<word>
        (?<!\S){_APOSTROPHE}(?i:s|re|ve|ll|d|m|em)\b
        | \w{_LETTER}*(?:(?:{_APOSTROPHE}|{_JOINER}){_LETTER}+)*
    )
    | (?P<mark>\.{{2,}}|-{{2,}}|``|''|\S)
    """,
    re.VERBOSE,
)
_MARKUP_ONLY = re.compile(_MARKUP, re.VERBOSE)


class Token(NamedTuple):
    """A `literal` is an address, handle or piece of code; a `mark` is punctuation or a symbol."""

    start: int
    end: int
    text: str
    kind: Literal["word", "literal", "markup", "mark"]


def tokenise(text: str) -> Iterator[Token]:
    """Contractions, compounds, numbers and e-mail addresses each stay one word."""
    for match in _TOKEN.finditer(text):
        yield Token(match.start(), match.end(), match.group(), match.lastgroup)  # type: ignore[arg-type]


def strip_markup(text: str) -> str:
    return _MARKUP_ONLY.sub(" ", text)


def straighten(word: str) -> str:
    """The word with plain apostrophes."""
    return re.sub(_APOSTROPHE, "'", word)
