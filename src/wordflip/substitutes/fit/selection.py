"""Rules first, then the masked language model: a shortlist, a score and a threshold."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.resources import files
from itertools import islice
from typing import Literal

from wordflip.substitutes.candidates import Candidate, Proposal
from wordflip.substitutes.fit.canvas import MaskedModel
from wordflip.substitutes.fit.contrasts import keeps_meaning
from wordflip.substitutes.fit.passages import Passage, Site, cut_passages
from wordflip.substitutes.fit.reading import Option, Options, probe, skim
from wordflip.substitutes.fit.scoring import chance, probe_features, shipped_weights, skim_features
from wordflip.substitutes.fit.usage import is_fixed, suits_neighbours
from wordflip.substitutes.polarity import is_sentiment_word
from wordflip.substitutes.thesaurus import thesauri_fingerprint, vouched_for
from wordflip.text.words import Word

DEFAULT_MODEL = "distilbert/distilbert-base-uncased"
THRESHOLDS = {"standard": 0.27, "strict": 0.55}
_SENTIMENT_MARGIN = 0.1
_VERB_MARGIN = 0.12
_SHORTLIST = 10
_MIN_SKIM_CHANCE = 0.15
# Falls in log chance past which no other evidence helps: of the word that follows, and of the
# word itself when its context all but dictates it ("pay attention").
_MAX_FRAME_FALL = 2.0
_DICTATED, _MAX_DICTATED_FALL = -0.7, 6.0
_PASSAGES_AT_ONCE = 32


class WordFit:
    def __init__(
        self,
        level: Literal["standard", "strict"] = "standard",
        model: str | None = None,
        device: str | None = None,
    ):
        self._threshold = THRESHOLDS[level]
        self._name = model or DEFAULT_MODEL
        self._device = device

    @cached_property
    def model(self) -> MaskedModel:
        return MaskedModel(self._name, self._device)

    def fingerprint(self) -> str:
        """Of the threshold, the shipped data and the model's weights."""
        digest = hashlib.sha256(f"{self._threshold} {thesauri_fingerprint()}".encode())
        for file in sorted((files(__package__) / "data").iterdir(), key=lambda file: file.name):
            digest.update(file.read_bytes())
        # Every 61st number tells any two models apart, at a fraction of the time.
        for tensor in self.model.weights.parameters():
            digest.update(tensor.flatten()[::61].cpu().numpy().tobytes())
        return digest.hexdigest()

    def select(
        self, texts: Sequence[str], proposals: Sequence[list[Proposal]]
    ) -> list[list[Proposal]]:
        """The proposals with only the candidates that fit, best first.

        `score` becomes the chance that most people would accept the substitute.
        """
        kept: list[dict[Word, list[Candidate]]] = [{} for _ in texts]
        drafts = (
            (row, passage, options)
            for row, (text, found) in enumerate(zip(texts, proposals, strict=True))
            for passage, options in self.draft(text, found)
        )
        while chunk := list(islice(drafts, _PASSAGES_AT_ONCE)):
            rows, passages, options = zip(*chunk, strict=True)
            skim(self.model, passages, options)
            shortlists = list(map(_shortlists, passages, options))
            probe(self.model, passages, shortlists)
            for row, passage, by_site in zip(rows, passages, shortlists, strict=True):
                for site, found in zip(passage.sites, by_site, strict=True):
                    kept[row][site.word] = self._accepted(site, found)
        return [[Proposal(*each) for each in by_word.items() if each[1]] for by_word in kept]

    def draft(self, text: str, proposals: list[Proposal]) -> Iterator[tuple[Passage, Options]]:
        """The text's passages, with the candidates that no rule forbids."""
        allowed = {
            proposal.word: candidates
            for proposal in proposals
            if (candidates := [c for c in proposal.candidates if keeps_meaning(proposal.word, c)])
        }
        if not allowed:
            return
        for passage in cut_passages(text, list(allowed), self.model.tokenizer):
            if sites := [site for site in passage.sites if not is_fixed(site)]:
                options = [
                    [Option(c, {}) for c in allowed[site.word] if suits_neighbours(site, c)]
                    for site in sites
                ]
                yield replace(passage, sites=sites), options

    def _accepted(self, site: Site, options: list[Option]) -> list[Candidate]:
        weights = shipped_weights()["probe"]
        scored = [
            replace(option.candidate, score=chance(probe_features(site.word, option), weights))
            for option in options
            if is_idiomatic(option)
        ]
        kept = [c for c in scored if c.score >= self._threshold + extra_caution(site.word, c)]
        return sorted(kept, key=lambda candidate: -candidate.score)


def _shortlists(passage: Passage, options: Options) -> Options:
    weights = shipped_weights()["skim"]
    return [
        shortlist(s.word, found, weights) for s, found in zip(passage.sites, options, strict=True)
    ]


def shortlist(word: Word, options: list[Option], weights: dict[str, float]) -> list[Option]:
    scored = [(chance(skim_features(word, option), weights), option) for option in options]
    best = sorted(scored, key=lambda pair: -pair[0])[:_SHORTLIST]
    return [option for score, option in best if score >= _MIN_SKIM_CHANCE]


def is_idiomatic(option: Option) -> bool:
    evidence = option.evidence
    fall = evidence["original_masked"] - evidence["masked"]
    dictated = evidence["original_masked"] > _DICTATED and fall > _MAX_DICTATED_FALL
    return not dictated and evidence["frame"] <= _MAX_FRAME_FALL


def extra_caution(word: Word, candidate: Candidate) -> float:
    """A near miss on a word that praises or blames is likelier to change a text's true label, and
    one on a verb to break the sentence.
    """
    evaluative = is_sentiment_word(word.lemma) or is_sentiment_word(candidate.lemma)
    odd_verb = word.pos == "verb" and candidate.lemma not in vouched_for(word.lemma, word.pos)
    return max(evaluative * _SENTIMENT_MARGIN, odd_verb * _VERB_MARGIN)
