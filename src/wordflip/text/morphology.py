"""The shipped table of English word forms (see scripts/build_word_forms.py)."""

import gzip
from functools import cache
from importlib.resources import files
from typing import Literal

# The order of the forms in a row of the table.
TAGS = {
    "noun": ("NN", "NNS"),
    "verb": ("VB", "VBD", "VBN", "VBG", "VBZ"),
    "adj": ("JJ", "JJR", "JJS"),
    "adv": ("RB", "RBR", "RBS"),
}
POS_OF_TAG = {tag: pos for pos, tags in TAGS.items() for tag in tags} | {"VBP": "verb"}


@cache
def _table(name: str) -> dict[str, str]:
    """Rows stay unparsed until they are asked for, which keeps loading fast."""
    packed = (files("wordflip.text") / "data" / f"{name}.tsv.gz").read_bytes()
    cells = gzip.decompress(packed).decode().replace("\n", "\t").split("\t")
    return dict(zip(cells[::2], cells[1::2], strict=True))


def readings(form: str) -> dict[str, str]:
    """Penn tag -> lemma, for each way to read a lower-case form as a common content word."""
    cells = _table("readings").get(form, "").split()
    found = {tag: lemma or form for tag, _, lemma in (cell.partition(":") for cell in cells)}
    if "VB" in found:
        found["VBP"] = found["VB"]
    return found


def form_of(lemma: str, tag: str) -> str | None:
    """The lemma's usual form under a Penn tag, or None when no such form is in use."""
    pos = POS_OF_TAG[tag]
    index = TAGS[pos].index("VB" if tag == "VBP" else tag)
    if index == 0:
        return lemma
    forms = _table("forms").get(f"{lemma} {pos}")
    return (forms.split(",")[index - 1] or None) if forms else None


def has_trait(form: str, trait: Literal["mass", "count", "name"]) -> bool:
    """Whether a word can be a mass noun, can be a count noun, or is mostly written as a name."""
    return trait in _table("traits").get(form, "")
