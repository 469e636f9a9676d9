"""Putting a lemma into the form and case of the word that it replaces."""

from wordflip.text.morphology import POS_OF_TAG, form_of
from wordflip.text.words import Word


def inflect(lemma: str, word: Word) -> str | None:
    """The lemma with the word's tag and case, or None when English has no such form."""
    form = form_of(lemma, word.tag) if word.tag in POS_OF_TAG else lemma
    return match_case(form, word.text) if form else None


def match_case(new: str, old: str) -> str:
    """`new` in the case of `old`: UPPER, Capitalised or as it is."""
    if len(old) > 1 and old.isupper():
        return new.upper()
    return new[:1].upper() + new[1:] if old[:1].isupper() else new
