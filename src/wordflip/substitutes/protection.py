"""The words that a user has put out of reach."""

import re
from collections.abc import Iterable

from wordflip.text.morphology import readings
from wordflip.text.tokens import straighten

_WORD = re.compile(r"\w+(?:['-]\w+)*")


class Protection:
    """Covers the words in any case and inflection, and each word of a protected phrase."""

    def __init__(self, words: Iterable[str]):
        self._keys = {key for word in words for key in _keys(word)}

    def covers(self, token: str) -> bool:
        return bool(self._keys) and not self._keys.isdisjoint(_keys(token))


def _keys(token: str) -> set[str]:
    plain = straighten(token).casefold().strip()
    forms = {plain, *_WORD.findall(plain)}
    return forms | {lemma for form in forms for lemma in readings(form).values()}
