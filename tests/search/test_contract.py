"""What every search over a substitution space must do, checked against brute force."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from toys import Linear, attack_given, every_text, many_problems, random_problem

from wordflip.text.edits import apply_edits

SEARCHES = {
    "bayes": {"search": "bayes"},
    "pso": {"search": "pso"},
    "pso-gain": {"search": "pso", "set": {"mutation": "gain", "particles": 10}},
    "pso-paper": {"search": "pso", "set": {"mutation": "random", "literal": True}},
    "genetic": {"search": "genetic", "set": {}},
    "greedy": {"search": "greedy"},
    "beam": {"search": "beam"},
    "wide-beam": {"search": "beam", "set": {"width": 3}},
    "exhaustive": {"search": "exhaustive"},
}


@pytest.fixture(params=SEARCHES)
def search(request):
    return SEARCHES[request.param]


@pytest.mark.parametrize("label_only", [False, True])
def test_claims_agree_with_brute_force(search, label_only):
    found = possible = 0
    for seed in range(20):
        row, model = random_problem(seed)
        model.label_only = label_only
        space = dict(map(reversed, every_text(row, cap=2)))
        flips = {text: changed for text, changed in space.items() if model.logit(text) < 0}
        (record,) = attack_given(model, [row], **search).results
        assert record.space_size == len(space)
        assert record.queries == len(set(model.asked))
        assert {text for text in model.asked if "[UNK]" not in text} <= space.keys() or label_only
        if record.outcome == "flipped":
            assert flips[record.adversarial] == record.changed_words
            assert apply_edits(record.original, record.edits) == record.adversarial
            assert record.proven_smallest <= (record.changed_words == min(flips.values()))
            assert record.queries_to_first_flip <= record.queries
        else:
            assert record.outcome == "not_found" or (record.outcome == "robust" and not flips)
            assert not flips.keys() & set(model.asked)
        found += record.outcome == "flipped"
        possible += bool(flips)
    assert 5 < possible < 20
    assert label_only or found >= 0.9 * possible


def test_finds_a_planted_pair(search):
    row, _ = random_problem(1, words=12, slots=6, most=6)
    first, second = (choices[-1] for choices in list(row["substitutes"].values())[1:3])
    (record,) = attack_given(Linear({first: -1.2, second: -1.2}, 2.0), [row], **search).results
    assert {first, second} <= {edit.new for edit in record.edits}


@pytest.mark.parametrize("budget", [1, 2, 7])
def test_budget_holds_and_a_flip_seen_is_kept(search, budget):
    for seed in range(8):
        row, model = random_problem(seed, bias=0.5)
        (record,) = attack_given(model, [row], budget=budget, **search).results
        assert record.queries == len(set(model.asked)) <= budget
        seen_flip = any(model.logit(text) < 0 for text in model.asked if "[UNK]" not in text)
        assert (record.outcome == "flipped") == seen_flip


def test_six_texts_are_proven_robust(search):
    row = {"text": "a b c d", "label": "good", "substitutes": {0: ["e", "f"], 2: ["g", "h", "i"]}}
    (record,) = attack_given(Linear({"e": -0.5}, 2.0), [row], budget=5000, **search).results
    assert (record.outcome, record.space_size) == ("robust", 6)


def test_exactly_a_quarter_of_the_words_may_change(search):
    model = Linear({"x": -1.5, "y": -1.5}, 2.0)
    rows = [
        {"text": text, "label": "good", "substitutes": {0: ["x"], 1: ["y"]}}
        for text in ("a b c d e f g h", "a b c d e f g !")
    ]
    eight, seven = attack_given(model, rows, **search).results
    assert (eight.outcome, eight.change_rate, seven.outcome) == ("flipped", 0.25, "robust")


def test_premise_and_protected_words_survive(search):
    model = Linear({"x": -9.0, "y": -3.0}, 2.0)
    row = {"premise": "a b", "hypothesis": "a b", "label": "good"}
    row["substitutes"] = {0: ["x"], 1: ["y"]}
    (record,) = attack_given(model, [row], protect="A", **search).results
    assert (record.premise, record.adversarial) == ("a b", "a y")
    assert all(premise == "a b" and hypothesis[0] == "a" for premise, hypothesis in model.asked)


def test_rows_are_independent_of_order_company_and_batch_size(search):
    rows, model = many_problems(6, words=16, slots=6)
    together = attack_given(model, rows, **search).results
    backwards = attack_given(model, rows[:1:-1], batch_size=3, **search).results
    assert [record.model_dump(exclude={"row"}) for record in together[:1:-1]] == [
        record.model_dump(exclude={"row"}) for record in backwards
    ]


def test_a_seed_gives_the_same_records_in_another_process():
    program = (
        "import json, sys; from toys import *; rows, model = many_problems(3, words=16, slots=6)\n"
        "for search in json.loads(sys.argv[1]): print(attack_given(model, rows, **search).results)"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program, json.dumps(list(SEARCHES.values()))],
            cwd=Path(__file__).parents[1],
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    }
    assert len(outputs) == 1
    assert b"flipped" in outputs.pop()


def test_exhaustive_flips_are_proven_smallest():
    rows, model = many_problems(12, words=16, slots=5)
    findings = attack_given(model, rows, search="exhaustive").findings
    assert {record.changed_words for record in findings} > {1}
    for record in findings:
        flips = [n for n, text in every_text(rows[record.row], 4) if model.logit(text) < 0]
        assert record.proven_smallest
        assert record.changed_words == min(flips)
