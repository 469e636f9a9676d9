"""Keeping a/an in step with the word that follows it."""

import re
import unicodedata

from wordflip.text.edits import Edit

_REACH = 80
_ARTICLE = re.compile(
    r"""(?<![\w'\u2019@#/&-])(an?)\s+(?:["'`\u201c\u2018(\[*_]\s?|<\w+>|-lrb-\s)*\Z""",
    re.IGNORECASE,
)
# "Vitamin A" ends in a letter, not in an article.
_LABEL = re.compile(r"\b(?:vitamin|plan|option|exhibit|type|grade|class|group|section)\s+\Z", re.I)
_VOWEL_SOUND = re.compile(
    r"""
    hour | honest | honou?r | heir | x-|xmas | 8 | 1[18](?!\d)
    | un(?:i[mn]|id(?!ir)|iss|iro|ill|ins) | oner
    | (?!
        eu | ew | one\b | ones | onet | once | ouija | uni | unanim | unary
        | u[bcfgklmrstv][aeiou] | ukr | u\b
    ) [aeiou]
    """,
    re.VERBOSE,
)


def indefinite_article(word: str) -> str:
    """`a` or `an`, by the word's first sound."""
    plain = unicodedata.normalize("NFD", word.lower())
    return "an" if _VOWEL_SOUND.match(plain) else "a"


def repair_article(text: str, edit: Edit) -> Edit | None:
    """The `agreement` edit that an a/an before the replaced word needs, if any."""
    match = _ARTICLE.search(text, max(0, edit.start - _REACH), edit.start)
    if not match or not edit.new:
        return None
    old, start = match.group(1), match.start(1)
    wanted = indefinite_article(edit.new)
    is_letter = old == "A" and _LABEL.search(text, max(0, start - _REACH), start)
    if old.lower() == wanted or is_letter:
        return None
    if old == "AN" or (old == "A" and edit.new.isupper() and not _opens_quiet_text(text, edit)):
        wanted = wanted.upper()
    elif old[0].isupper():
        wanted = wanted.capitalize()
    return Edit(start, match.end(1), old, wanted, "agreement")


def _opens_quiet_text(text: str, edit: Edit) -> bool:
    """In "A GREAT film" only one word is shouted, and the article is merely capitalised."""
    return any(map(str.islower, text[edit.end : edit.end + 10]))
