"""Fit the weights of wordflip.substitutes.prior to people's ratings in Swords' development set.

python scripts/fit_prior.py swords_dev.tsv.xz

Prints the weights, and what the ranking achieves on target words that were held out.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from swords_file import ratings_from_arguments

from wordflip.substitutes.polarity import are_opposed
from wordflip.substitutes.prior import features
from wordflip.substitutes.sources import LexicalSource
from wordflip.text.morphology import POS_OF_TAG, readings


def fit(table: pd.DataFrame, share: pd.Series) -> LogisticRegression:
    """The target is soft: a substitute that half the raters would use counts fully."""
    target = np.minimum(1, 2 * share)
    return LogisticRegression(C=10, max_iter=1000, fit_intercept=False).fit(
        pd.concat([table, table]),
        np.repeat([1, 0], len(table)),
        sample_weight=np.concatenate([target, 1 - target]),
    )


def main() -> None:
    ratings = ratings_from_arguments(__doc__)
    source = LexicalSource("mixed")
    rows, evidence = [], []
    for target, ((_, _, word, pos), rated) in enumerate(
        ratings.groupby(["text", "offset", "word", "pos"])
    ):
        pos, word = pos.lower(), word.lower()
        lemma = next((base for tag, base in readings(word).items() if POS_OF_TAG[tag] == pos), word)
        shares = dict(zip(rated.substitute_lemma.str.lower(), rated.share, strict=True))
        links = source.links(lemma, pos)
        for other, found in zip(links, features(lemma, pos, links), strict=True):
            if not are_opposed(lemma, other, pos):
                rows.append((target, lemma, shares.get(other, 0.0)))
                evidence.append(found)
    pairs = pd.DataFrame(rows, columns=["target", "lemma", "share"])
    table = pd.DataFrame(evidence, dtype=float).fillna(0)

    for train, test in GroupKFold(5).split(table, groups=pairs.lemma):
        model = fit(table.iloc[train], pairs.share.iloc[train])
        pairs.loc[test, "score"] = model.predict_proba(table.iloc[test])[:, 1]
    rank = pairs.groupby("target").score.rank(ascending=False, method="first")
    acceptable = (ratings.share > 0.5).sum()
    print(f"{pairs.target.nunique()} target words, {acceptable} acceptable single words")
    for most in (10, 20, 30, 50, 80, 1000):
        kept = pairs[rank <= most]
        print(f"best {most}: recall {(kept.share > 0.5).sum() / acceptable:.1%}")
    weights = fit(table, pairs.share).coef_[0].round(2).tolist()
    print(dict(zip(table.columns, weights, strict=True)))


if __name__ == "__main__":
    main()
