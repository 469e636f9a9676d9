"""Build text/data/{forms,readings,traits}.tsv.gz from LemmInflect's tables (MIT).

Those tables list forms that nobody writes ("informations", "abler"). wordfreq tells which forms are
in use, and the order of GPT-2's vocabulary which words are mostly capitalised; neither is stored.

    pip install lemminflect==0.2.3 wordfreq==3.1.1
    python scripts/build_word_forms.py
"""

import csv
import gzip
from collections import defaultdict
from importlib.resources import files
from pathlib import Path

from transformers import AutoTokenizer
from wordfreq import word_frequency

from wordflip.text.morphology import TAGS

OUTPUT = Path(__file__).parents[1] / "src/wordflip/text/data"
# Where spelling alone would pick the form of another sense, or the table has it wrong.
OVERRIDES = {
    ("person", "noun"): ["people/persons"],
    ("people", "noun"): [""],
    ("lie", "verb"): ["lay/lied", "lain/lied", "lying", "lies"],
    ("bear", "verb"): ["bore", "borne/born", "bearing", "bears"],
    ("get", "verb"): ["got", "gotten/got", "getting", "gets"],
    ("learn", "verb"): ["learned/learnt", "learned/learnt", "learning", "learns"],
    ("little", "adj"): ["", ""],
    ("ill", "adj"): ["", ""],
    ("well", "adj"): ["", ""],
    **{(noun, "noun"): [noun] for noun in ("fish", "sheep", "deer", "aircraft", "offspring")},
    **{(noun, "noun"): [noun] for noun in ("series", "species", "spacecraft", "salmon", "moose")},
}
# These are far more often the past of another verb than a verb of their own.
PAST_NOT_BASE = {"fell", "found", "saw", "felt", "ground", "bound"}
# The least frequency of a form, as a share of its lemma's.
MIN_SHARE = {"noun": 0.003, "mass noun": 0.02, "verb": 0.0, "adj": 0.002, "adv": 0.002}


def frequency(word):
    return word_frequency(word, "en")


def read_entries():
    """(lemma, pos) -> the spellings of each inflected form."""
    with gzip.open(files("lemminflect") / "resources/infl_lu.csv.gz", "rt") as file:
        rows = {(lemma, pos): cells for lemma, pos, *cells in csv.reader(file)}
    for (lemma, pos), cells in (rows | OVERRIDES).items():
        if pos in TAGS and lemma.isalpha() and lemma.islower() and len(lemma) > 1:
            if pos == "verb":
                cells = [cells[0], cells[1] or cells[0], *cells[2:]]
            yield lemma, pos, [[form for form in cell.split("/") if form] for cell in cells]


def usual_form(lemma, pos, spellings):
    if (lemma, pos) in OVERRIDES:
        return spellings[0] if spellings else ""
    kind = pos
    if pos == "noun" and lemma in spellings:  # the table's mark for a noun with a mass sense
        kind, spellings = "mass noun", [form for form in spellings if form != lemma]
    if not spellings:
        return ""
    form = spellings[0]
    if frequency(commonest := max(spellings, key=frequency)) > 5 * frequency(form) and (
        commonest != lemma
    ):
        form = commonest
    return form if frequency(form) > MIN_SHARE[kind] * frequency(lemma) else ""


def write(name, rows):
    lines = "\n".join(f"{key}\t{value}" for key, value in sorted(rows.items()))
    (OUTPUT / f"{name}.tsv.gz").write_bytes(gzip.compress(lines.encode(), mtime=0))


def is_mostly_name(form, ranks):
    """Byte-pair merges are learnt in order of frequency."""
    capitalised = ranks.get(f"\u0120{form.capitalize()}", len(ranks))
    return 1.3 * capitalised < ranks.get(f"\u0120{form}", len(ranks))


def is_mostly_adjective(participle, verb):
    """Such as "amazing", which is far commoner than "amaze"."""
    return frequency(participle) > 2.5 * frequency(verb)


def main():
    forms = {}
    lemmas = defaultdict(lambda: defaultdict(list))
    traits = defaultdict(list)
    for lemma, pos, cells in read_entries():
        usual = [usual_form(lemma, pos, spellings) for spellings in cells]
        if any(usual):
            forms[f"{lemma} {pos}"] = ",".join(usual)
        if pos == "noun" and (lemma in cells[0] or not cells[0]):
            traits[lemma].append("mass")
        if pos == "noun" and usual[0]:
            traits[lemma].append("count")
        lemmas[lemma][TAGS[pos][0]].append(lemma)
        for tag, spellings, chosen in zip(TAGS[pos][1:], cells, usual, strict=True):
            for form in spellings:
                if frequency(form) and (form != lemma or form == chosen):
                    lemmas[form][tag].append(lemma)
    ranks = AutoTokenizer.from_pretrained("distilbert/distilgpt2").get_vocab()
    readings = {}
    for form, by_tag in lemmas.items():
        best = {tag: max(options, key=frequency) for tag, options in by_tag.items()}
        for tag in ("VBG", "VBN"):
            if tag in best and "JJ" in best and is_mostly_adjective(form, best[tag]):
                del best[tag]
        if form in PAST_NOT_BASE:
            best.pop("VB", None)
        readings[form] = " ".join(
            tag if lemma == form else f"{tag}:{lemma}" for tag, lemma in best.items()
        )
        if is_mostly_name(form, ranks):
            traits[form].append("name")
    write("forms", forms)
    write("readings", readings)
    write("traits", {form: " ".join(found) for form, found in traits.items()})


if __name__ == "__main__":
    main()
