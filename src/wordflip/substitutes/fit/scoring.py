"""From evidence to the chance that most people would accept a substitute.

Two logistic regressions on the ratings of Swords (Lee et al., 2021), by scripts/fit_word_fit.py:
`skim` draws up the shortlist, and `probe` gives the score.
"""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from wordflip.substitutes.fit.reading import Option
from wordflip.substitutes.thesaurus import close_synonyms, listed_with, usual_substitutes
from wordflip.substitutes.wordnet import load_wordnet
from wordflip.text.words import Word


def skim_features(word: Word, option: Option) -> dict[str, float]:
    candidate, evidence = option.candidate, option.evidence
    # The chance of a first piece, such as "un", says little about a word of several pieces.
    whole = 1 - evidence["split"]
    usual = usual_substitutes(word.lemma, word.pos)
    return {
        "bias": 1.0,
        "verb": word.pos == "verb",
        "similarity": candidate.similarity,
        "frequency": candidate.frequency,
        "senses": (candidate.sense_share * candidate.own_sense_share**0.5) ** 0.5,
        "synonym": "synonym" in candidate.relations,
        "similar": "similar" in candidate.relations,
        "sister": "sister" in candidate.relations,
        "thesaurus": candidate.lemma in listed_with(word.lemma),
        "close": candidate.lemma in close_synonyms(word.lemma, word.pos),
        "usual": candidate.lemma in (usual or ()),
        "unusual": usual is not None and candidate.lemma not in usual,
        "unlinked": not candidate.sense_share,
        "split": evidence["split"],
        "seen": whole * evidence["seen"],
        "masked": whole * evidence["masked"],
        "original_seen": evidence["original_seen"],
        "entropy": evidence["entropy"],
    }


def probe_features(word: Word, option: Option) -> dict[str, float]:
    lemma, evidence = option.candidate.lemma, option.evidence
    own, theirs = listed_with(word.lemma), listed_with(lemma)
    wordnet = load_wordnet()
    return skim_features(word, option) | {
        "nearly_close": not close_synonyms(word.lemma, word.pos).isdisjoint(
            close_synonyms(lemma, word.pos)
        ),
        "usual_back": word.lemma in (usual_substitutes(lemma, word.pos) or ()),
        "mutual": own.get(lemma, False),
        "overlap": len(own.keys() & theirs.keys()) / (min(len(own), len(theirs)) + 5),
        "polysemy": math.log1p(len(wordnet.senses(lemma, word.pos or ""))),
        "original_polysemy": math.log1p(len(wordnet.senses(word.lemma, word.pos or ""))),
        "shallow": evidence["shallow"],
        "middle": evidence["middle"],
        "split_middle": evidence["split"] * evidence["middle"],
        "deep": evidence["deep"],
        "frame": min(evidence["frame"], 4.0),
    }


def chance(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weights[name] * value for name, value in features.items())))


@cache
def shipped_weights() -> dict[str, dict[str, float]]:
    return dict(json.loads((files(__package__) / "data/weights.json").read_text("utf-8")))
