"""How often `wordflip check` agrees with people.

    python benchmarks/check.py DATA_FOLDER [--part report] [--sample 250] [--cost]

It should reject the label-changing edits of Kaushik et al. (2020) and pass the swaps that most
raters of Swords (Lee et al., 2021) accept. Each set is halved by a hash of its original texts: the
judge was calibrated on one half, and figures are reported on the other.
"""

import argparse
import csv
import lzma
import random
import time
import zlib
from pathlib import Path
from statistics import fmean

from common import bare_rate

from wordflip.quality.validity import PASS_MARKS, Judge, Rewrite
from wordflip.text.articles import repair_article
from wordflip.text.edits import Edit, apply_edits
from wordflip.text.inflection import inflect
from wordflip.text.words import analyse

STRAYS = ("of", "to", "and", "is", "that", "it", "with", "was", "by", "have")
DAMAGE = {
    "Verb deleted": (("VBZ", "VBD", "VBP"), lambda word, rng: ""),
    "Preposition deleted": (("IN", "TO"), lambda word, rng: ""),
    "Stray word inserted": (("NN", "JJ"), lambda word, rng: f"{rng.choice(STRAYS)} {word.text}"),
    "Verb in the wrong form": (("VBZ", "VBG", "VBN"), lambda word, rng: word.lemma),
    "End cut off": (("DT", "IN"), lambda word, rng: word.text),
}


def read_part(path: Path, part: str, sample: int, keep=lambda row: True) -> list[dict[str, str]]:
    with lzma.open(path, "rt", encoding="utf-8", newline="") as file:
        rows = [
            row
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            if zlib.crc32(row.get("premise", row.get("text")).encode()) % 2 == (part == "report")
            and keep(row)
        ]
    random.Random(0).shuffle(rows)
    return rows[:sample]


def swap(row: dict[str, str], inflected: bool) -> Rewrite:
    text, start, new = row["text"], int(row["offset"]), row["substitute_lemma"]
    word = next((word for word in analyse(text) if word.start == start), None)
    if inflected and word and " " not in new:
        new = inflect(new, word) or new
    edit = Edit(start, start + len(row["word"]), row["word"], new)
    repair = repair_article(text, edit) if inflected else None
    return Rewrite(text, apply_edits(text, [edit, repair] if repair else [edit]))


def load_sets(folder: Path, part: str, sample: int) -> dict[str, list[Rewrite]]:
    swords = folder / "swords_dev.tsv.xz"
    liked = read_part(swords, part, sample, lambda row: 2 * int(row["yes"]) > int(row["raters"]))
    refused = read_part(swords, part, sample // 2, lambda row: row["yes"] == "0")
    imdb = read_part(folder / "label_flips_imdb_dev.tsv.xz", part, sample)
    snli = read_part(folder / "label_flips_snli_dev.tsv.xz", part, sample)
    sst2 = read_part(folder / "sst2_dev.tsv.xz", part, sample // 5)
    return {
        "Swords acceptable, inflected": [swap(row, True) for row in liked],
        "Swords acceptable, bare lemma": [swap(row, False) for row in liked],
        "Swords refused by all raters": [swap(row, True) for row in refused],
        "IMDB label flips": [Rewrite(row["text"], row["edited"]) for row in imdb],
        "SNLI label flips": [Rewrite(r["hypothesis"], r["edited"], r["premise"]) for r in snli],
        "SNLI label flips, no premise": [Rewrite(r["hypothesis"], r["edited"]) for r in snli],
        **break_grammar([row["text"] for row in sst2]),
    }


def break_grammar(texts: list[str]) -> dict[str, list[Rewrite]]:
    """Seeded damage of the kinds that an attack's swaps, insertions and deletions do."""
    rng = random.Random(0)
    sets: dict[str, list[Rewrite]] = {kind: [] for kind in DAMAGE}
    for text in texts:
        words = analyse(text)
        for kind, (tags, replace) in DAMAGE.items():
            if fitting := [word for word in words if word.tag in tags and word.text.isalpha()]:
                word = rng.choice(fitting)
                end = len(text) if kind == "End cut off" else word.end
                if (new := replace(word, rng)) != word.text or end > word.end:
                    sets[kind].append(Rewrite(text, text[: word.start] + new + text[end:]))
    return sets


def report_agreement(sets: dict[str, list[Rewrite]]) -> None:
    """The levels differ only in their pass mark, so the lower one's scores serve for both."""
    judge = Judge("standard")
    print("| Edits | n | " + " | ".join(f"Passed, {level}" for level in PASS_MARKS) + " |")
    print("|---|---|---|---|")
    for name, rewrites in sets.items():
        scores = [verdict.score for verdict in judge.judge(rewrites)]
        shares = [f"{fmean(score >= mark for score in scores):.1%}" for mark in PASS_MARKS.values()]
        print(f"| {name} | {len(rewrites)} | {' | '.join(shares)} |", flush=True)


def report_cost(folder: Path) -> None:
    """The time of a check that runs to the end, in batched DistilBERT queries on the same texts."""
    texts = [row["text"] for row in read_part(folder / "sst2_test.tsv.xz", "report", 2000)]
    rewrites = [Rewrite(t, t.replace(" film ", " movie ", 1)) for t in texts if " film " in t][:72]
    judge = Judge("standard", device="cpu")

    def seconds_each(work, rewrites: list[Rewrite], size: int) -> float:
        start = time.perf_counter()
        for first in range(0, len(rewrites), size):
            work(rewrites[first : first + size])
        return (time.perf_counter() - start) / len(rewrites)

    unit = 1 / bare_rate([rewrite.edited for rewrite in rewrites])
    print(f"first check, with loading: {seconds_each(judge.judge, rewrites[:1], 1) / unit:.0f}")
    print(f"one check a call: {seconds_each(judge.judge, rewrites[1:8], 1) / unit:.1f}")
    print(f"32 checks a call: {seconds_each(judge.judge, rewrites[8:], 32) / unit:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["calibrate", "report"], default="report")
    parser.add_argument("--sample", type=int, default=250)
    parser.add_argument("--cost", action="store_true", help="time the judge instead")
    arguments = parser.parse_args()
    if arguments.cost:
        report_cost(arguments.data)
    else:
        report_agreement(load_sets(arguments.data, arguments.part, arguments.sample))


if __name__ == "__main__":
    main()
