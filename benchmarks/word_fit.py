"""Word fit from end to end: agreement with the raters of Swords, and cost in victim queries.

    python benchmarks/word_fit.py --swords swords_dev.tsv.xz --texts sst2_test.tsv.xz

The shipped weights were fitted on Swords' development set, so figures on it are not held out:
scripts/fit_word_fit.py prints cross-validated ones.
"""

import argparse
import csv
from pathlib import Path

import pandas as pd
from common import bare_rate, seconds_of

from wordflip.substitutes.builder import SpaceBuilder
from wordflip.substitutes.settings import SpaceSettings
from wordflip.text.sentences import split_sentences
from wordflip.text.words import analyse


def read_table(path):
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)


def agreement(builder, ratings):
    ratings = ratings[ratings.substitute_lemma.str.isalpha() & (ratings.raters > 0)]
    kept = []
    for (text, offset), rated in ratings.groupby(["text", "offset"]):
        # Sentences are judged apart, so the others need not be built.
        start, end = next(span for span in split_sentences(text) if offset < span[1])
        (space,) = builder.build([text[start:end]])
        slots = [slot for slot in space.slots if start + slot.start == offset]
        lemmas = {substitute.lemma for slot in slots for substitute in slot.substitutes}
        kept.append(rated[rated.substitute_lemma.isin(lemmas)])
    share = pd.concat(kept).eval("yes / raters")
    recall = (share > 0.5).sum() / (ratings.yes / ratings.raters > 0.5).sum()
    print(
        f"Swords: {len(share)} rated substitutes kept, {(share > 0.5).mean():.1%} acceptable, "
        f"{(share > 0).mean():.1%} conceivable, recall {recall:.1%}"
    )


def cost(builder, texts):
    query = 1 / bare_rate(texts)
    loading, _ = seconds_of(lambda: builder.build(["Load the tables and the model."]))
    lexical, _ = seconds_of(lambda: [builder.propose(text, len(text)) for text in texts])
    fitting, spaces = seconds_of(lambda: builder.build(texts))
    editable = sum(word.editable for text in texts for word in analyse(text))
    slots = sum(len(space.slots) for space in spaces)
    print(
        f"{len(texts)} texts: {slots / editable:.0%} of {editable} editable words keep "
        f"{sum(space.sizes.sum() for space in spaces) / slots:.1f} substitutes each"
    )
    print(
        f"In queries' time per text: word fit {fitting / query / len(texts):.1f}, "
        f"first look-ups in the lexicon {lexical / query / len(texts):.1f}; "
        f"loading, once, {loading / query:.0f}"
    )
    for count in (len(texts) // 10, len(texts) // 10 * 4):
        endless = " ".join(texts[:count]).replace(".", ",")
        seconds, _ = seconds_of(lambda: builder.build([endless]))  # noqa: B023
        words = len(endless.split())
        print(f"One sentence of {words} tokens: {seconds / query / words:.2f} queries a token")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--swords", type=Path)
    parser.add_argument("--texts", type=Path, help="a table with a `text` column")
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--validity", default="standard", choices=["standard", "strict"])
    arguments = parser.parse_args()
    builder = SpaceBuilder(SpaceSettings(validity=arguments.validity, device="cpu"))
    if arguments.texts:
        cost(builder, read_table(arguments.texts).text[: arguments.rows].tolist())
    if arguments.swords:
        agreement(builder, read_table(arguments.swords))


if __name__ == "__main__":
    main()
