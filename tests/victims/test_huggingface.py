"""On the real DistilBERT that `make demo` attacks."""

from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

import wordflip
from wordflip.victims.base import GradientQuery
from wordflip.victims.huggingface import HuggingFaceVictim

NAME = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TEXTS = ["A strange little book.", "It was fine, I suppose, if a little long at the end.", "Meh."]


@pytest.fixture(scope="module")
def victim():
    return HuggingFaceVictim.load(NAME, "cpu")


@pytest.fixture(scope="module")
def plain():
    return transformers.pipeline("text-classification", NAME, device="cpu")


def test_scores_are_those_of_plain_transformers_in_any_batch(victim, plain):
    expected = [
        [score for _, score in sorted((each["label"], each["score"]) for each in answer)]
        for answer in plain(TEXTS, top_k=None)
    ]
    np.testing.assert_allclose(victim.score(TEXTS), expected, atol=1e-5)
    np.testing.assert_allclose([victim.score([text])[0] for text in TEXTS], expected, atol=1e-5)


def test_estimates_are_near_and_ignore_their_company(victim):
    together = victim.estimate([*TEXTS, "A weird little book."])[:3]
    estimated, real = (np.diff(np.log(each)) for each in (together, victim.score(TEXTS)))
    np.testing.assert_allclose(estimated, real, atol=1)
    np.testing.assert_allclose(together, [victim.estimate([text])[0] for text in TEXTS], atol=1e-4)


def test_the_gradient_matches_finite_differences(victim, plain):
    ((gradient,),) = victim.gradients([GradientQuery(TEXTS[0], 0, [(2, 9)], toward=0, away=1)])
    embedded = plain.model.get_input_embeddings()(
        plain.tokenizer(TEXTS[0], return_tensors="pt").input_ids
    ).detach()
    step = torch.zeros_like(embedded)
    step[0, 2] = torch.from_numpy(1e-3 * gradient / np.linalg.norm(gradient))
    logits = plain.model(inputs_embeds=torch.cat([embedded + step, embedded - step])).logits
    ahead, behind = (logits[:, 0] - logits[:, 1]).tolist()
    assert (ahead - behind) / 2e-3 == pytest.approx(np.linalg.norm(gradient), rel=0.02)


def test_no_word_past_the_truncation_is_edited(victim):
    text = "good " * 5000
    options = {"substitutes": "synonym", "validity": "off", "budget": 1, "search": "pso"}
    (record,) = wordflip.attack(victim, [text], **options).results
    assert victim.visible_length(text, 0) == 510 * len("good ") - 1
    assert record.editable_words <= 510


def test_default_findings_are_valid_and_hold_in_plain_transformers(victim, plain):
    run = wordflip.attack(victim, Path(__file__).parents[2] / "examples/reviews.csv", limit=14)
    assert run.findings
    for record in run.findings:
        assert plain(record.adversarial)[0]["label"] != record.label
        assert record.validity["score"] >= 0.5
