"""List WordNet 3.0's fixed phrases, and what may follow each of its verbs.

python scripts/build_usage.py /usr/share/wordnet
"""

import argparse
import gzip
from collections import defaultdict
from pathlib import Path

from wordflip.text.closed_class import FUNCTION_WORDS
from wordflip.text.morphology import readings

OUTPUT = Path(__file__).parents[1] / "src/wordflip/substitutes/fit/data"
# After these, a verb mostly keeps its plain sense, and the masked model checks the frame.
PLAIN_PREPOSITIONS = {"at", "to", "with", "from", "into", "of", "about"}
# WordNet's numbered sentence frames (see its wninput(5WN) page), by what follows the verb.
FRAMES = {
    "nothing": {1, 2, 3, 4, 12, 13, 22, 23, 27},
    "object": {5, 8, 9, 10, 11, 14, 15, 16, 17, 18, 19, 20, 21, 24, 25, 30, 31},
    "adjective": {6, 7},
    "infinitive": {28},
    "clause": {26, 34},
    "gerund": {33},
}
# Rarer senses would let "stay" and "walk" take any object.
COMMON_SENSES = 4


def is_useful(words):
    return (
        2 <= len(words) <= 6
        and all(word in FUNCTION_WORDS or word in ("no", "not") or readings(word) for word in words)
        and not (len(words) == 2 and (words[1] in PLAIN_PREPOSITIONS or words[0] == "the"))
    )


def phrases(folder):
    lemmas = {
        line.split(" ")[0]
        for pos in ("noun", "verb", "adj", "adv")
        for line in (folder / f"index.{pos}").read_text().splitlines()
    }
    return sorted(lemma.replace("_", " ") for lemma in lemmas if is_useful(lemma.split("_")))


def records(path):
    return [line.split(" |")[0].split() for line in path.read_text().splitlines() if line[0] != " "]


def verb_frames(folder):
    numbers = defaultdict(set)
    for fields in records(folder / "data.verb"):
        words = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
        pointers = 4 + 2 * len(words)
        listed = fields[pointers + 2 + 4 * int(fields[pointers]) :]
        for frame, which in zip(listed[1::3], listed[2::3], strict=True):
            for word in [words[int(which, 16) - 1]] if int(which, 16) else words:
                numbers[word.lower(), fields[0]].add(int(frame))
    for verb, _, count, *rest in records(folder / "index.verb"):
        senses = rest[-int(count) :][:COMMON_SENSES]
        found = {number for sense in senses for number in numbers[verb, sense]}
        if verb.isalpha():
            yield " ".join([verb, *(name for name, group in FRAMES.items() if group & found)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    folder = parser.parse_args().wordnet
    for name, lines in (("phrases", phrases(folder)), ("frames", verb_frames(folder))):
        packed = gzip.compress("\n".join(lines).encode(), mtime=0)
        (OUTPUT / f"wordnet_{name}.txt.gz").write_bytes(packed)


if __name__ == "__main__":
    main()
