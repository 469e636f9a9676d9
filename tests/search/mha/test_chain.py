"""The shipped kernel on a space small enough to list: three words, in texts of one to three."""

import itertools
import math
import random
from collections import Counter
from functools import cache

import numpy as np
import pytest

from wordflip.search.language import Cosines, Fluency, Suggest
from wordflip.search.mha import MetropolisHastings
from wordflip.search.mha.chain import Chain
from wordflip.search.mha.drafts import Place
from wordflip.search.mha.stretches import OpenSpace, Stretch
from wordflip.search.protocol import Problem, ScoreEdits, Scores
from wordflip.text.edits import apply_edits

WORDS = ("cat", "dog", "sun")
PLAIN = OpenSpace("cat dog", (), False, (Stretch(0, ("cat", "dog"), 1, 3),))
GUARDED = OpenSpace(
    "cat great dog", (), False, (Stretch(0, ("cat",), 0, 2), Stretch(10, ("dog",), 0, 1, True))
)


@cache
def chance(*key):
    return random.Random(repr(key)).uniform(0.05, 0.45)


def log_lm(text):
    return math.log(chance("lm", text)) - len(text.split())


def answer(request, space):
    """Models in which every text and context has its own arbitrary scores."""
    match request:
        case ScoreEdits(candidates):
            fitness = np.array([chance(apply_edits(space.text, edits)) for edits in candidates])
            return Scores(fitness, fitness - 0.5, np.zeros(len(fitness), bool), None)
        case Fluency(groups):
            return [np.array([log_lm(text) + 7 for text in texts]) for texts in groups]
        case Suggest(left, right, count):
            ranked = sorted(WORDS, key=lambda word: -chance(left, word, right))
            return {word: math.log(chance(left, word, right)) for word in ranked[:count]}
        case Cosines(left, word, right, words):
            return np.array([chance(left, word, right, other) - 0.2 for other in words])


def finish(steps, space):
    reply = None
    while True:
        try:
            reply = answer(steps.send(reply), space)
        except StopIteration as stop:
            return stop.value


def make_chain(space, cap=9, **settings):
    problem = Problem(space, 2, cap, None, 0.1, -1.0, np.random.default_rng(0))
    return MetropolisHastings(**settings).chain(problem)


def target(chain):
    """π over every permitted state."""
    fillings = [
        [
            words
            for length in range(stretch.shortest, stretch.longest + 1)
            for words in itertools.product(WORDS, repeat=length)
        ]
        for stretch in chain.drafts.stretches
    ]
    states = filter(chain.drafts.allows, itertools.product(*fillings))
    texts = {state: chain.drafts.render(state) for state in states}
    weights = {state: math.exp(log_lm(text)) * chance(text) for state, text in texts.items()}
    return {state: weight / sum(weights.values()) for state, weight in weights.items()}


def kernel_row(chain, space, state, place):
    row = Counter()
    for operation, share in chain.operations.items():
        proposal = finish(chain.propose(state, place, operation), space)
        row[state] += share * (not proposal.states)
        for choice, other in enumerate(proposal.states):
            ratio = finish(chain.log_ratio(state, place, operation, proposal, choice), space)
            proposed, accepted = share * math.exp(proposal.log_chances[choice]), min(ratio, 0)
            row[other] += proposed * math.exp(accepted)
            row[state] += proposed * -math.expm1(accepted)
    return row


def worst_imbalance(chain, space):
    pi, worst, moves = target(chain), 0.0, 0
    for place in chain.drafts.places:
        kernel = {state: kernel_row(chain, space, state, place) for state in pi}
        for state, row in kernel.items():
            assert row.total() == pytest.approx(1, abs=1e-12)
            for other, forward in row.items():
                worst = max(worst, abs(pi[state] * forward - pi[other] * kernel[other][state]))
                moves += other != state and forward > 0
    assert moves > 10
    return worst


VARIANTS = {
    "black box": (PLAIN, {"candidates": 2}),
    "guarded": (GUARDED, {"candidates": 2}),
    "capped": (PLAIN, {"candidates": 2, "cap": 2}),
    "white box": (PLAIN, {"candidates": 2, "white_box": True}),
    "white box, chosen by gradient": (PLAIN, {"candidates": 1, "white_box": True}),
    "white box, guarded": (GUARDED, {"candidates": 1, "white_box": True}),
}


@pytest.mark.parametrize(("space", "settings"), VARIANTS.values(), ids=VARIANTS)
def test_exact_mode_keeps_detailed_balance(space, settings):
    assert worst_imbalance(make_chain(space, exact=True, **settings), space) < 1e-12


@pytest.mark.parametrize(("space", "settings"), VARIANTS.values(), ids=VARIANTS)
def test_balance_fails_without_the_reverse_proposal(space, settings, monkeypatch):
    def always_back(*_):
        yield from ()
        return 0.0

    monkeypatch.setattr(Chain, "_log_chance_back", always_back)
    assert worst_imbalance(make_chain(space, exact=True, **settings), space) > 1e-4


def test_relaxed_mode_is_exact_only_while_no_word_is_left_out():
    assert worst_imbalance(make_chain(PLAIN, candidates=3), PLAIN) < 1e-12
    assert worst_imbalance(make_chain(PLAIN, candidates=2), PLAIN) > 1e-4


def test_only_relaxed_mode_moves_a_word_that_would_not_be_suggested():
    state, place = (("moon", "dog"),), Place(0, 0)
    assert kernel_row(make_chain(PLAIN, exact=True), PLAIN, state, place).keys() > {state}
    exact, relaxed = (
        {other for other, p in kernel_row(chain, PLAIN, state, place).items() if p}
        for chain in (make_chain(PLAIN, exact=True), make_chain(PLAIN))
    )
    assert all("moon" in other[0] for other in exact)
    assert {(("dog",),), (("cat", "dog"),)} <= relaxed


def test_sampled_frequencies_converge_to_the_target():
    chain, rng = make_chain(PLAIN, exact=True, candidates=3), np.random.default_rng(0)
    state, visits = chain.drafts.original, Counter()
    for place in itertools.islice(itertools.cycle(chain.drafts.places), 60_000):
        state = finish(chain.step(state, place, rng), PLAIN) or state
        visits[state] += 1
    pi = target(chain)
    assert len(pi) == 39
    assert sum(abs(visits[state] / visits.total() - p) for state, p in pi.items()) / 2 < 0.02
