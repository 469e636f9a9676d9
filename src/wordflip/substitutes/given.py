"""Spaces from a row's own `substitutes` field, taken verbatim."""

import re
from collections.abc import Callable, Mapping, Sequence

from wordflip.errors import InputError
from wordflip.substitutes.space import Slot, Space, Substitute

Given = Mapping[int, Sequence[str]]


def given_space(
    text: str, given: Given | None, visible: int, is_protected: Callable[[str], bool]
) -> Space:
    """No filter, inflection or a/an repair: only repeats and the word itself are dropped."""
    if given is None:
        raise InputError(
            f"--substitutes given needs a 'substitutes' field in every row, "
            f"and the row {text[:40]!r} has none."
        )
    tokens = list(re.finditer(r"\S+", text))
    slots = []
    for position, words in sorted(given.items()):
        if not 0 <= position < len(tokens):
            raise InputError(
                f"The row {text[:40]!r} has substitutes for position {position}, "
                f"but it has {len(tokens)} words, counted from 0."
            )
        token = tokens[position]
        if is_protected(token[0]) or token.end() > visible:
            continue
        substitutes = [Substitute(word, word) for word in dict.fromkeys(words) if word != token[0]]
        if substitutes:
            slots.append(Slot(token.start(), token.end(), token[0], None, tuple(substitutes)))
    return Space(text, tuple(slots), repair_articles=False)
