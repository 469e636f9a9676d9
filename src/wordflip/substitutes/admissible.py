"""Words that no lexical source may introduce, whatever its data says."""

import re
from functools import cache
from importlib.resources import files

from wordflip.text.closed_class import FUNCTION_WORDS
from wordflip.text.words import is_negation

# Two-letter entries are nearly all abbreviations and symbols, as are those without a vowel.
_ORDINARY_WORD = re.compile(r"go|(?=.*[aeiouy])(?![ivx]+$)[a-z]{3,30}")


def is_admissible(word: str) -> bool:
    """One plain lower-case word that is no function word, negation, vulgarity or slur."""
    return bool(
        _ORDINARY_WORD.fullmatch(word)
        and word not in FUNCTION_WORDS
        and not is_negation(word)
        and not is_offensive(word)
    )


def is_offensive(word: str) -> bool:
    """Errs towards yes: a word with a harmless sense too is offensive if the other is known."""
    forms, roots = _offensive()
    word = word.lower()
    return word in forms or roots.search(word) is not None


@cache
def _offensive() -> tuple[frozenset[str], re.Pattern[str]]:
    lines = (files(__package__) / "data/offensive.txt").read_text("utf-8").splitlines()
    entries = [entry for line in lines if not line.startswith("#") for entry in line.split()]
    roots = [entry[1:] for entry in entries if entry.startswith("*")]
    forms = {form for entry in entries if entry.isalpha() for form in _regular_forms(entry)}
    return frozenset(forms), re.compile("|".join(roots))


def _regular_forms(word: str) -> list[str]:
    if re.search(r"[^aeiou]y$", word):
        return [word, *(word[:-1] + ending for ending in ("ies", "ied", "ier", "iest"))]
    stem = word + word[-1] if re.search(r"(^|[^aeiou])[aeiou][^aeiouwxy]$", word) else word
    plural = word + ("es" if word.endswith(("s", "o", "z", "ch", "sh")) else "s")
    past = stem.removesuffix("e") + "ed"
    return [word, word + "s", plural, past, re.sub(r"(?<!e)e$", "", stem) + "ing"]
