"""List WordNet 3.0's compounds, idioms and phrasal verbs, inside which no word is replaced.

python scripts/build_phrases.py /usr/share/wordnet
"""

import argparse
import gzip
from pathlib import Path

from wordflip.text.closed_class import FUNCTION_WORDS
from wordflip.text.morphology import readings

OUTPUT = Path(__file__).parents[1] / "src/wordflip/substitutes/fit/data/wordnet_phrases.txt.gz"
# After these, a verb mostly keeps its plain sense, and the masked model checks the frame.
PLAIN_PREPOSITIONS = {"at", "to", "with", "from", "into", "of", "about"}


def is_useful(words):
    return (
        2 <= len(words) <= 6
        and all(word in FUNCTION_WORDS or word in ("no", "not") or readings(word) for word in words)
        and not (len(words) == 2 and (words[1] in PLAIN_PREPOSITIONS or words[0] == "the"))
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    folder = parser.parse_args().wordnet
    lemmas = {
        line.split(" ")[0]
        for pos in ("noun", "verb", "adj", "adv")
        for line in (folder / f"index.{pos}").read_text().splitlines()
    }
    phrases = sorted(lemma.replace("_", " ") for lemma in lemmas if is_useful(lemma.split("_")))
    OUTPUT.write_bytes(gzip.compress("\n".join(phrases).encode(), mtime=0))


if __name__ == "__main__":
    main()
