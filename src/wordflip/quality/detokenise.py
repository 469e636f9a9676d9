"""Undo the marks that tokenisers leave, so that models and checkers read ordinary prose."""

import re
import unicodedata

_REPAIRS = (
    (r"[\ud800-\udfff]", "\ufffd"),  # Half of an emoji, which no tokenizer accepts.
    (r"<br ?/?>|< br / >", "\n\n"),
    (r"[\u2018\u2019]", "'"),
    (r"``|''|[\u201c\u201d]", '"'),
    (r"-lrb-", "("),
    (r"-rrb-", ")"),
    (r"[^\S\n]+", " "),
    (r"\n\s*\n", "\n\n"),
    (r"(?<=\w) ' (?=(?:s|t|d|m|re|ve|ll)\b)", "'"),
    (r"(?<=\w) (?=(?:n't|'s|'d|'m|'re|'ve|'ll)\b)", ""),
    (r"(?<=\bcan) (?=not\b)", ""),
    (r" (?=[.,;:!?%)]+(?!\w))|(?<=[($]) ", ""),
)


def detokenise(text: str) -> str:
    """`it 's not -lrb- quite -rrb- art .` becomes `it's not (quite) art.`"""
    text = unicodedata.normalize("NFC", text)
    for pattern, replacement in _REPAIRS:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text.strip()
