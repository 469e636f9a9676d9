import random

import pytest
from toys import Linear, attack_given, many_problems


@pytest.fixture(scope="module")
def problems():
    rows, model = many_problems(30, words=15, slots=8, most=15)
    model.bias = 3.5
    return rows, model


def test_it_flips_what_pso_does_with_a_fraction_of_the_queries(problems):
    rows, model = problems
    bayes, pso = (attack_given(model, rows, search=name).summary for name in ("bayes", "pso"))
    assert pso.flipped > 15
    assert bayes.flipped >= pso.flipped - 2
    assert bayes.mean_queries < pso.mean_queries / 2


def test_it_goes_on_to_a_smaller_flip(problems):
    rows, model = problems
    hasty, usual = (
        attack_given(model, rows, max_change=1, set=given).summary
        for given in ({"refinement": 1}, {})
    )
    assert usual.flipped == hasty.flipped
    assert usual.mean_change_rate < 0.75 * hasty.mean_change_rate


def test_a_hopeless_row_is_given_up_without_a_proof(problems):
    rows, model = many_problems(5, words=15, slots=8, most=15)
    model.bias = 30
    run = attack_given(model, rows)
    assert run.summary.outcomes == {"not_found": 5}
    assert run.summary.mean_queries < 150


def test_bare_labels_find_most_of_what_scores_do(problems):
    rows, model = many_problems(30, words=15, slots=8, most=15)
    with_scores = attack_given(model, rows).summary.flipped
    model.label_only = True
    assert attack_given(model, rows, budget=1000).summary.flipped >= 0.9 * with_scores > 0


def test_a_small_space_is_finished_for_a_proof():
    row = {"text": "a b c", "label": "good", "substitutes": {0: [f"w{n}" for n in range(63)]}}
    (record,) = attack_given(Linear({"w0": 0.1}, 9.0), [row]).results
    assert (record.outcome, record.queries) == ("robust", 64)


def test_a_stalled_row_tries_the_swaps_that_the_surrogate_wrote_off():
    given = {slot: [f"s{slot}k{k}" for k in range(20)] for slot in range(12)}
    rng = random.Random(0)
    model = Linear({word: rng.uniform(-2, 2) for slot in range(4) for word in given[slot]}, 12.0)
    row = {"text": " ".join("abcdefghijkl"), "label": "good", "substitutes": given}
    attack_given(model, [row], set={"patience": 300})
    tried = {word for text in model.asked for word in text.split()}
    assert tried >= {word for words in given.values() for word in words}
