import enum
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordflip.errors import ModelAnswerError
from wordflip.victims.answers import NoAnswerError, softmax
from wordflip.victims.function import FunctionVictim
from wordflip.victims.settings import ModelSettings


def victim_of(*answers, **options):
    """A model whose answer to the text "0" is the first of `answers`, and so on."""

    def classify(texts):
        return [answers[int(text)] for text in texts]

    return FunctionVictim(classify, ModelSettings(**options))


def by_name(victim, text="0"):
    scores = victim.score([text])[0]
    return dict(zip(victim.labels, scores, strict=True))


NAMED = {"bad": 0.2, "good": 0.8}
NUMBERED = {"0": 0.2, "1": 0.8}
HUB = [{"label": "good", "score": 0.8}, {"label": "bad", "score": 0.2}]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({"good": 0.8, "bad": 0.2}, NAMED),
        ({"good": np.float32(0.8), "bad": np.float32(0.2)}, NAMED),
        ({"good": math.log(0.8), "bad": math.log(0.2)}, NAMED),
        ({"good": 80, "bad": 20}, NAMED),
        (HUB, NAMED),
        ([HUB], NAMED),
        ([("good", 0.8), ("bad", 0.2)], NAMED),
        ({"sequence": "x", "labels": ["good", "bad"], "scores": [0.8, 0.2]}, NAMED),
        ({"label": "good", "scores": NAMED}, NAMED),
        (HUB[0], {"good": 0.8}),
        (("good", 0.8), {"good": 0.8}),
        ({1: 0.8, 0: 0.2}, NUMBERED),
        ([0.2, 0.8], NUMBERED),
        ((20, 80), NUMBERED),
        (np.array([0.2, 0.8], dtype=np.float32), NUMBERED),
        ([3.0, 3.0 + math.log(4)], NUMBERED),
        ([math.log(0.2), math.log(0.8)], NUMBERED),
        ([-math.inf, 0.0], {"0": 0, "1": 1}),
        ([0.0, 1.0], {"0": 0, "1": 1}),
        ([0.33, 0.33, 0.33], dict.fromkeys("012", 1 / 3)),
        ([0.1, 0.1, 0.7], {"0": 1 / 9, "1": 1 / 9, "2": 7 / 9}),
        (0.8, NUMBERED),
        ([0.8], NUMBERED),
        (np.float32(0.8), NUMBERED),
        ({"score": 0.8}, NUMBERED),
    ],
)
def test_scores_in_every_form(answer, expected):
    victim = victim_of(answer)
    assert by_name(victim) == pytest.approx(expected)
    assert not victim.label_only
    assert victim.labels_complete == (len(expected) > 1)


def test_tensors_frames_and_generators():
    import pandas
    import torch

    logits = torch.tensor([[0.0, math.log(4)]], requires_grad=True)
    for answers in (
        logits,
        logits.squeeze(),
        list(logits),
        logits[:, 1:].sigmoid(),
        (row for row in logits),
    ):
        victim = FunctionVictim(lambda _, answers=answers: answers, ModelSettings())
        assert by_name(victim) == pytest.approx(NUMBERED)
    assert by_name(FunctionVictim(lambda _: pandas.DataFrame([NAMED]), ModelSettings())) == NAMED


Mood = enum.Enum("Mood", "good bad")


@pytest.mark.parametrize(
    ("answers", "labels"),
    [
        (("good", "bad"), ["good", "bad"]),
        ((Mood.good, Mood.bad), ["good", "bad"]),
        (({"label": "good"}, {"label": "bad"}), ["good", "bad"]),
        ((np.int64(7), 2), ["7", "2"]),
    ],
)
def test_bare_labels_are_one_hot_and_grow(answers, labels):
    victim = victim_of(*answers)
    assert victim.score(["0"]).tolist() == [[1]]
    assert victim.score(["1", "0"]).tolist() == [[0, 1], [1, 0]]
    assert victim.labels == labels
    assert victim.label_only and not victim.labels_complete


@pytest.mark.parametrize(
    "answer", [[0.2, 0.8], 0.8, {"LABEL_1": 0.8, "LABEL_0": 0.2}, {"label": "GOOD", "score": 0.8}]
)
def test_given_labels_name_the_classes(answer):
    assert by_name(victim_of(answer, labels="bad, good")) == pytest.approx(NAMED)


def test_booleans_are_both_known_from_the_start():
    victim = victim_of(True, np.False_)
    assert by_name(victim) == {"False": 0, "True": 1}
    assert by_name(victim, "1") == {"False": 1, "True": 0}
    assert victim.label_only and victim.labels_complete
    assert by_name(victim_of(True, labels=("ham", "spam"))) == {"ham": 0, "spam": 1}


def test_one_named_probability_is_not_mistaken_for_the_winner():
    assert by_name(victim_of({"bad": 0.2}, labels=("good", "bad"))) == pytest.approx(NAMED)
    with pytest.raises(ModelAnswerError, match="--labels other,bad"):
        victim_of({"bad": 0.2}).score(["0"])


def test_a_given_label_that_is_a_number_is_a_name_before_it_is_a_position():
    assert by_name(victim_of(1, labels=(1, 2))) == {"1": 1, "2": 0}
    assert by_name(victim_of([0.2, 0.8], labels=(5, 0))) == {"5": 0.2, "0": 0.8}


def test_logits_that_look_like_probabilities_by_chance():
    expected = softmax(np.array([0.0, 1.0]))
    victim = victim_of([0.0, 1.0], [2.0, -1.0])
    assert victim.score(["0", "1"])[0] == pytest.approx(expected)
    assert victim.score(["0"])[0] == pytest.approx(expected)
    assert victim_of([0.0, 1.0], scores="logits").score(["0"])[0] == pytest.approx(expected)
    assert by_name(victim_of(math.log(4), scores="logits")) == pytest.approx(NUMBERED)


def test_a_saturated_probability_may_be_an_integer():
    victim = victim_of(1, 0.8, 0)
    assert by_name(victim) == {"1": 1}
    assert by_name(victim, "1") == pytest.approx(NUMBERED)
    assert by_name(victim, "2") == {"0": 1, "1": 0}
    assert not victim.label_only


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.floats(-9, 9), min_size=2, max_size=30), st.integers(1, 6))
def test_rounded_probabilities_never_pass_through_a_softmax(logits, digits):
    rounded = softmax(np.array(logits)).round(digits)
    expected = rounded / rounded.sum() if rounded.any() else np.full(len(logits), 1 / len(logits))
    assert victim_of(rounded).score(["0"])[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([[0.5, math.nan], [0.5, 0.5]], "NaN"),
        ([math.nan, 0.5], "NaN"),
        ([{"a": math.inf, "b": 0}, NAMED], "infinite"),
        ([[0.5, 0.5]], "1 answers for 2 texts"),
        ([3.7, 0.2], "single number 3.7"),
        (None, "None instead of one answer per text"),
        ("good", "instead of one answer per text"),
        ([[0.5, 0.5], [0.2, 0.3, 0.5]], "not one number per class"),
        ([{"a": "high"}, {"a": "low"}], "not one number per class"),
        (["good", [0.5, 0.5]], "mixed"),
    ],
)
def test_unreadable_answers_name_the_model_and_the_cause(answers, cause):
    victim = FunctionVictim(lambda _: answers, ModelSettings(), "mine.py:predict")
    with pytest.raises(ModelAnswerError, match=f"mine.py:predict.*{cause}"):
        victim.score(["a", "b"])


@pytest.mark.parametrize("answer", [[0.1, 0.2, 0.7], "fine", 2])
def test_answers_must_fit_the_given_labels(answer):
    with pytest.raises(ModelAnswerError, match="bad, good"):
        victim_of(answer, labels=("bad", "good")).score(["0"])


def test_a_missing_answer_blames_the_input_only():
    with pytest.raises(NoAnswerError):
        victim_of("good", None).score(["0", "1"])
