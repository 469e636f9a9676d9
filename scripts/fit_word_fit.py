"""Fit the weights of word fit to people's ratings in Swords' development set.

    python scripts/fit_word_fit.py swords_dev.tsv.xz

Writes substitutes/fit/data/weights.json, and prints what each threshold achieves on contexts that
were held out (five folds). Run it after changing a source, a rule or a feature.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from swords_file import ratings_from_arguments

from wordflip.substitutes.builder import SpaceBuilder
from wordflip.substitutes.fit import WordFit
from wordflip.substitutes.fit.reading import probe, skim
from wordflip.substitutes.fit.scoring import probe_features, skim_features
from wordflip.substitutes.fit.selection import THRESHOLDS, extra_caution, is_idiomatic, shortlist
from wordflip.substitutes.settings import SpaceSettings
from wordflip.text.sentences import split_sentences

OUTPUT = Path(__file__).parents[1] / "src/wordflip/substitutes/fit/data/weights.json"
FOLDS = 5
# Swords rates nearly every good substitute, so one that it leaves out is most likely bad.
UNRATED_WEIGHT = 0.4
LIST_FEATURES = ["close", "nearly_close", "usual", "unusual", "usual_back"]


def fit(features, share):
    """A logistic regression, rescaled to give the chance that a rated word is acceptable."""
    rated = share.notna().to_numpy()
    acceptable = (share > 0.5).to_numpy()
    target = (share.fillna(0).to_numpy() + acceptable) / 2
    weight = np.where(rated, 1, UNRATED_WEIGHT)
    table = features.drop(columns="bias")
    spread = table.std().to_numpy()
    model = LogisticRegression(C=0.2, solver="newton-cholesky").fit(
        np.tile(table / spread, (2, 1)),
        np.repeat([1, 0], len(table)),
        sample_weight=np.concatenate([weight * target, weight * (1 - target)]),
    )
    weights = pd.Series(model.coef_[0] / spread, index=table.columns)
    platt = LogisticRegression().fit((table @ weights).to_numpy()[rated, None], acceptable[rated])
    return pd.concat([pd.Series({"bias": platt.intercept_[0]}), weights * platt.coef_[0, 0]])


def skim_targets(ratings, word_fit):
    """(fold, passage, options, the rated word's index among the sites, its ratings) per target."""
    builder = SpaceBuilder(SpaceSettings(validity="off"))
    for number, (text, in_text) in enumerate(ratings.groupby("text")):
        for offset, rated in in_text.groupby("offset"):
            start, end = next(span for span in split_sentences(text) if offset < span[1])
            sentence = text[start:end]
            drafts = word_fit.draft(sentence, builder.propose(sentence, len(sentence)))
            shares = dict(zip(rated.substitute_lemma, rated.share, strict=True))
            for passage, options in drafts:
                if offset in (starts := [start + site.word.start for site in passage.sites]):
                    skim(word_fit.model, [passage], [options])
                    at = starts.index(offset)
                    yield number % FOLDS, passage, options[at], at, shares


def tabulate(targets, features_of):
    rows, features = [], []
    for fold, passage, options, at, shares in targets:
        word = passage.sites[at].word
        for option in options:
            share = shares.get(option.candidate.lemma, np.nan)
            rows.append((fold, share, option, extra_caution(word, option.candidate)))
            features.append(features_of(word, option))
    pairs = pd.DataFrame(rows, columns=["fold", "share", "option", "caution"])
    return pairs, pd.DataFrame(features, dtype=float)


def fold_weights(pairs, features):
    return [fit(features[pairs.fold != f], pairs.share[pairs.fold != f]) for f in range(FOLDS)]


def report(pairs, features, acceptable_count):
    weights = np.array(fold_weights(pairs, features))[pairs.fold]
    scores = expit((features * weights).sum(axis=1)) - pairs.caution
    for threshold in sorted({0.25, 0.3, 0.35, 0.4, 0.5, *THRESHOLDS.values()}):
        kept = pairs.share[(scores >= threshold) & pairs.option.map(is_idiomatic)]
        rated = kept.dropna()
        print(
            f"  {threshold:.2f}: {len(rated)} rated of {len(kept)} kept, "
            f"{(rated > 0.5).mean():.1%} acceptable, {(rated > 0).mean():.1%} conceivable, "
            f"recall {(rated > 0.5).sum() / acceptable_count:.1%}"
        )


def main():
    ratings = ratings_from_arguments(__doc__)
    word_fit = WordFit()
    targets = list(skim_targets(ratings, word_fit))
    pairs, features = tabulate(targets, skim_features)
    shipped = {"skim": fit(features, pairs.share)}
    held_out = [weights.to_dict() for weights in fold_weights(pairs, features)]
    for fold, passage, options, at, _ in targets:
        options[:] = shortlist(passage.sites[at].word, options, held_out[fold])
        probe(word_fit.model, [passage], [[options * (i == at) for i in range(len(passage.sites))]])
    pairs, features = tabulate(targets, probe_features)
    shipped["probe"] = fit(features, pairs.share)
    rounded = {stage: weights.round(3).to_dict() for stage, weights in shipped.items()}
    OUTPUT.write_text(json.dumps(rounded, indent=2) + "\n")

    acceptable_count = (ratings.share > 0.5).sum()
    print(f"{acceptable_count} acceptable single words. By threshold:")
    report(pairs, features, acceptable_count)
    print("Scoring without the model-written lists:")
    report(pairs, features.drop(columns=LIST_FEATURES), acceptable_count)


if __name__ == "__main__":
    main()
