"""Substitutes per editable word, overlap with a sememe lexicon, recall, and load time.

python benchmarks/lexicon.py --texts sst2_dev.tsv --texts agnews_test.tsv \\
    --reference hownet_standin.txt.xz --swords swords_dev.tsv --treebank en_ewt-ud-dev.conllu
"""

import argparse
import csv
import subprocess
import sys
from pathlib import Path
from statistics import fmean, median

import pandas as pd
from tagging import CLASSES, read_documents

from wordflip.substitutes.builder import SpaceBuilder
from wordflip.substitutes.settings import SpaceSettings
from wordflip.text.words import Word, analyse

LOAD = """
from time import perf_counter
from wordflip.substitutes import vectors, wordnet
start = perf_counter()
{}
print(perf_counter() - start)
"""


def read_table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)


def offered(builder: SpaceBuilder, word: Word) -> set[str]:
    return {candidate.lemma for candidate in builder.candidates(word)}


def print_sizes(builders: list[SpaceBuilder], words: list[Word]) -> None:
    for builder in builders:
        sizes = [len(builder.candidates(word)) for word in words]
        by_class = ", ".join(
            f"{pos} {fmean(n for n, w in zip(sizes, words, strict=True) if w.pos == pos):.1f}"
            for pos in sorted({word.pos for word in words})
        )
        print(
            f"  {builder.description}: {fmean(sizes):.1f} a word ({by_class}); "
            f"{fmean(size > 0 for size in sizes):.0%} have any"
        )


def print_overlap(builtin: SpaceBuilder, reference: SpaceBuilder, words: list[Word]) -> None:
    pairs = [(offered(builtin, word), offered(reference, word)) for word in words]
    pairs = [(ours, theirs) for ours, theirs in pairs if ours and theirs]
    print(
        f"  over the {len(pairs)} words that both serve, the reference has "
        f"{fmean(len(a & b) / len(a) for a, b in pairs):.0%} of a word's built-in substitutes, "
        f"and the built-in lexicon {fmean(len(a & b) / len(b) for a, b in pairs):.0%} of its"
    )


def print_recall(builders: list[SpaceBuilder], ratings: pd.DataFrame) -> None:
    """A word that the tagger will not edit counts as missed."""
    acceptable = ratings[
        (2 * ratings.yes > ratings.raters) & ratings.substitute_lemma.str.isalpha()
    ]
    words = {
        (text, word.start): word
        for text in acceptable.text.unique()
        for word in analyse(text)
        if word.editable
    }
    print(f"Recall of {len(acceptable)} acceptable single words")
    for builder in builders:
        found = fmean(
            (row.text, row.offset) in words
            and row.substitute_lemma.lower() in offered(builder, words[row.text, row.offset])
            for row in acceptable.itertuples()
        )
        print(f"  {builder.description}: {found:.0%}")


def print_class_accuracy(builder: SpaceBuilder, treebank: Path) -> None:
    """On the documents that the tagger was not tuned on."""
    right = [
        CLASSES.get(gold.get((slot.start, slot.end), [None])[0]) == slot.pos
        for document in read_documents(treebank)[1::2]
        for text, gold in document
        for slot in builder.build([text])[0].slots
    ]
    print(f"{builder.description}: {fmean(right):.1%} of {len(right)} slots have the right class")


def print_load_times() -> None:
    for call in ("wordnet.load_wordnet()", "vectors.word_vectors(['film'])"):
        command = [sys.executable, "-c", LOAD.format(call)]
        seconds = median(float(subprocess.check_output(command)) for _ in range(3))
        print(f"{call}: {seconds:.3f} s in a new process (median of 3)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=Path, action="append", default=[])
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--reference", help="a lexicon in one of HowNet's formats")
    parser.add_argument("--swords", type=Path)
    parser.add_argument("--treebank", type=Path)
    args = parser.parse_args()
    options = [{"substitutes": kind} for kind in ("sememe", "mixed", "synonym", "embedding")]
    if args.reference:
        options.append({"substitutes": "sememe", "lexicon": args.reference})
    builders = [SpaceBuilder(SpaceSettings(validity="off", **each)) for each in options]
    for path in args.texts:
        texts = read_table(path).text[: args.rows]
        words = [word for text in texts for word in analyse(text) if word.editable]
        print(f"{path.name}: {len(words)} editable words in {len(texts)} rows")
        print_sizes(builders, words)
        if args.reference:
            print_overlap(builders[0], builders[-1], words)
    if args.swords:
        print_recall(builders, read_table(args.swords))
    if args.treebank:
        print_class_accuracy(builders[0], args.treebank)
    print_load_times()


if __name__ == "__main__":
    main()
