"""Models and searches that misbehave never earn a false `flipped` or `robust`."""

import random

import numpy as np
import pytest
from toys import Linear, attack_given, many_problems

from wordflip import InputError
from wordflip.engine.settings import JudgeSettings
from wordflip.quality.validity import Verdict
from wordflip.search.protocol import Score, Search
from wordflip.substitutes.builder import SpaceBuilder
from wordflip.substitutes.space import Slot, Space, Substitute
from wordflip.victims.base import Victim


def row(text="a b c d", **substitutes):
    choices = {int(place[1:]): words.split() for place, words in substitutes.items()}
    return {"text": text, "label": "good", "substitutes": choices}


def test_a_noisy_model_is_refused():
    rng = random.Random(0)
    with pytest.raises(InputError, match="noisy"):
        attack_given(
            lambda texts: [rng.random() for _ in texts], [{"text": "a", "substitutes": {}}]
        )


def test_a_flip_that_does_not_repeat_is_an_error():
    seen = set()

    def model(texts):
        answers = ["bad" if "x" in text and text not in seen else "good" for text in texts]
        seen.update(texts)
        return answers

    (record,) = attack_given(model, [row(p0="x")]).results
    assert record.outcome == "error"
    assert "noisy" in record.reason


def test_a_constant_model_is_not_called_robust():
    rows = [row(f"a b c {n}", p0="x") | {"label": ["good", "bad"][n % 2]} for n in range(6)]
    summary = attack_given(Linear({}, 1.0), rows).summary
    assert summary.outcomes == {"not_found": 3, "already_wrong": 3}
    assert "constant" in summary.warnings[0]
    assert not summary.passes(0)


def test_a_text_that_raises_fails_its_row_alone():
    rows, model = many_problems(5)
    clean = attack_given(model, rows).results

    def fragile(texts):
        if any(text.endswith("r3") and text != rows[3]["text"] for text in texts):
            raise KeyError("boom")
        return model(texts)

    run = attack_given(fragile, rows)
    assert (run.results[3].outcome, run.results[3].reason) == ("error", "KeyError: 'boom'")
    assert run.results[:3] + run.results[4:] == clean[:3] + clean[4:]
    assert run.summary.attacked == 4


def test_passing_failures_and_a_memory_limit_change_nothing():
    rows, model = many_problems(12)
    calls = []

    def strained(texts):
        calls.append(len(texts))
        if len(texts) > 8:
            raise MemoryError
        if len(calls) % 10 == 0:
            raise RuntimeError("429 Too Many Requests")
        return model(texts)

    assert attack_given(strained, rows).results == attack_given(model, rows).results


def test_a_model_that_always_raises_is_bad_input():
    with pytest.raises(InputError, match=r"failed on every text.*ZeroDivisionError"):
        attack_given(lambda texts: 1 / 0, [row(p0="x")])


class Stubborn(Search):
    point: tuple[int, ...]

    def run(self, problem):
        while True:
            yield Score(np.array([self.point]))


@pytest.mark.parametrize(
    ("point", "outcome"), [((2, 0), "not_found"), ((1, 1), "not_found"), ((0, 99), "error")]
)
def test_a_search_that_loops_or_oversteps_is_ended(point, outcome):
    words = " ".join(f"s{n}" for n in range(10))
    model = Linear({"s0": -1.5}, 2.0)
    (record,) = attack_given(model, [row(p0=words, p1=words)], search=Stubborn(point=point)).results
    assert record.outcome == outcome
    assert "s0 s0 c d" not in model.asked


class Misleading(Victim):
    """Its cheap copy believes in other weights."""

    can_estimate = True

    def __init__(self, real, believed):
        self.name, self.labels = "misleading", ["bad", "good"]
        self.real, self.believed = Linear(real, 2.0), Linear(believed, 2.0)

    def score(self, inputs):
        return np.array([list(answer.values()) for answer in self.real(inputs)])

    def estimate(self, inputs):
        return np.array([list(answer.values()) for answer in self.believed(inputs)])

    def fingerprint(self):
        return "misleading"


@pytest.mark.parametrize(
    ("real", "believed", "outcome"),
    [({}, {"s7": -9}, "robust"), ({"s7": -9}, {}, "flipped"), ({}, {}, "robust")],
)
def test_nothing_reported_rests_on_the_cheap_copy(real, believed, outcome):
    victim = Misleading(real, believed)
    words = " ".join(f"s{n}" for n in range(70))
    (record,) = attack_given(victim, [row(p0=words)], search="exhaustive", steer=True).results
    assert record.outcome == outcome
    assert len(victim.believed.asked) == 70
    assert len(set(victim.real.asked)) == record.queries == 71


class Picky:
    """A judge that rejects every text with an `x` word."""

    def __init__(self):
        self.judged = []

    def judge(self, rewrites):
        self.judged += [rewrite.edited for rewrite in rewrites]
        return [Verdict("x" not in each.edited, 0.5, {"meaning": 0.7}) for each in rewrites]


@pytest.fixture
def judge(monkeypatch):
    picky = Picky()
    monkeypatch.setattr(JudgeSettings, "make_judge", lambda self, level: picky)
    return picky


@pytest.mark.parametrize("search", ["bayes", "pso", "beam", "exhaustive"])
def test_a_rejected_flip_goes_back_to_the_search(judge, search):
    model = Linear({"x": -9.0, "y": -1.2, "z": -1.2}, 2.0)
    data = [row("a b c d e f g h", p0="x k l m", p1="y n o", p2="z p q")]
    (record,) = attack_given(model, data, search=search, validity="standard").results
    assert record.adversarial == "a y z d e f g h"
    assert record.rejected_flips == len(judge.judged) - 1 > 0
    assert record.validity == {"score": 0.5, "meaning": 0.7, "word_fit": 1.0}


@pytest.mark.parametrize(
    ("fits", "score", "outcome"),
    [
        ((0.5, 0.9), 0.5, "flipped"),
        ((0.3, 0.9), 0.7, "not_found"),
        ((0.3, 0.9), 0.8, "flipped"),
        ((0.3, 0.4), 1.0, "not_found"),
    ],
)
def test_doubtful_swaps_need_a_surer_judge(judge, monkeypatch, fits, score, outcome):
    slots = tuple(
        Slot(start, start + 1, old, None, (Substitute(new, new, fit),))
        for start, old, new, fit in zip((0, 2), "cd", "yz", fits, strict=True)
    )
    monkeypatch.setattr(SpaceBuilder, "build", lambda _, texts, *rest: [Space(texts[0], slots)])
    judge.judge = lambda rewrites: [Verdict(True, score, {})] * len(rewrites)
    model = Linear({"y": -1.2, "z": -1.2}, 2.0)
    data = [row("c d e f g h i j", p0="y")]
    (record,) = attack_given(model, data, validity="standard").results
    assert record.outcome == outcome
    assert outcome == "not_found" or record.validity["word_fit"] == fits[0]


def test_checks_are_bounded_and_invalid_flips_prove_nothing(judge):
    words = [f"x{n}" for n in range(9)]
    model = Linear(dict.fromkeys(words, -9.0), 2.0)
    run = attack_given(model, [row(p0=" ".join(words))], validity="standard", max_checks=3)
    assert (run.results[0].outcome, len(judge.judged)) == ("not_found", 3)


def test_the_summary_can_show_what_share_would_pass(judge):
    judge.description = "picky"
    model = Linear({"x": -9.0, "y": -9.0}, 2.0)
    run = attack_given(model, [row(p0="x"), row(p0="y")], measure="validity")
    assert (run.summary.flipped, run.summary.measures["valid"]) == (2, 0.5)
