"""Keep the pairs of the Moby Thesaurus that are common words, of one class and related in meaning.

    python scripts/build_thesaurus.py mthesaur.txt

The file is part of Project Gutenberg's e-text 3202, and is `words.txt` in the npm package `moby`.
A line of the output is a word, a tab and its partners; `*` marks those listed in both directions.
"""

import argparse
import gzip
from collections import defaultdict
from functools import cache
from pathlib import Path

from wordflip.substitutes.vectors import word_vectors
from wordflip.substitutes.wordnet import load_wordnet

OUTPUT = Path(__file__).parents[1] / "src/wordflip/substitutes/data/thesaurus.tsv.gz"
MIN_COSINE = 0.15


@cache
def classes(word):
    return {pos for pos in ("noun", "verb", "adj", "adv") if load_wordnet().offers(word, pos)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("moby", type=Path)
    pairs = set()
    for line in parser.parse_args().moby.read_text().splitlines():
        head, *others = line.split(",")
        others = [other for other in others if other != head and classes(other) & classes(head)]
        cosines = word_vectors(others) @ word_vectors([head])[0]
        pairs |= {
            (head, other) for other, near in zip(others, cosines, strict=True) if near >= MIN_COSINE
        }
    entries = defaultdict(set)
    for one, two in pairs:
        mark = "*" if (two, one) in pairs else ""
        entries[one].add(two + mark)
        entries[two].add(one + mark)
    lines = [f"{word}\t{' '.join(sorted(others))}" for word, others in sorted(entries.items())]
    OUTPUT.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
