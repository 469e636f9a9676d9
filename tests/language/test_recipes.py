"""The papers' recipes through the engine, guided by a small trained LSTM."""

import json
import math

import numpy as np
import pytest
from toys import Linear

import wordflip
from wordflip.text.edits import apply_edits
from wordflip.victims.base import WhiteBoxVictim

ROW = {"text": "the film is very long .", "label": "good"}


class BagOfVectors(WhiteBoxVictim):
    """Linear in its embeddings: the first coordinate is a word's weight for "good"."""

    name = "bag of vectors"

    def __init__(self, weights, bias):
        self.labels = ["bad", "good"]
        self.model = Linear(weights, bias)
        self.gradient_queries = []

    def score(self, inputs):
        return np.array([list(answer.values()) for answer in self.model(list(inputs))])

    def fingerprint(self):
        return self.name

    def embed(self, words):
        return np.array([[self.model.logit(w) - self.model.bias, len(w)] for w in words], "float32")

    def gradients(self, queries):
        self.gradient_queries += queries
        return [np.array([[q.toward - q.away, 0]] * len(q.spans), "float32") for q in queries]


@pytest.fixture
def attack(lstm_folder):
    def run(model, rows=(ROW,), **options):
        return wordflip.attack(model, list(rows), language_model=lstm_folder, **options)

    return run


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("recipe", ["b-mha", "w-mha"])
def test_mha_finds_a_flip_that_takes_two_unrelated_words(attack, recipe, exact):
    victim = BagOfVectors({"script": -3.0, "long": 3.0}, 2.0)
    run = attack(victim, recipe=recipe, set={"exact": exact})
    (record,) = run.results
    assert victim.model.logit(record.adversarial) < 0
    assert record.changed_words >= 2
    assert apply_edits(record.original, record.edits) == record.adversarial
    assert (record.space_size, record.proven_smallest) == (None, False)
    assert 0 < record.search["acceptance_rate"] <= 1
    assert record.queries == len(set(victim.model.asked))
    assert run.summary.lexicon.startswith("any word from lstm, guarded by")


def test_only_b_mha_inserts_and_deletes(attack):
    for recipe, lengths in (("b-mha", {5, 6, 7}), ("w-mha", {6})):
        victim = BagOfVectors({}, 1.0)
        (record,) = attack(victim, recipe=recipe).results
        seen = {len(text.split()) for text in victim.model.asked}
        assert (record.outcome, record.search["proposals"]) == ("not_found", 200)
        assert seen >= lengths if recipe == "b-mha" else seen == lengths


def test_guarded_protected_and_vulgar_words_neither_enter_nor_leave(attack):
    victim = Linear({}, 1.0)
    row = {"premise": "the plot", "hypothesis": "the film is not great .", "label": "good"}
    attack(victim, [row], recipe="b-mha", protect=["film", "script"])
    assert len(set(victim.asked)) > 50
    for premise, text in victim.asked:
        watched = {"film", "script", "not", "great", "awful", "shit", "."}
        assert [word for word in text.split() if word in watched] == ["film", "not", "great", "."]
        assert premise == "the plot"


def test_without_the_guard_sentiment_may_change(attack):
    victim = Linear({"awful": -9.0}, 1.0)
    assert not attack(victim, recipe="b-mha").findings
    assert attack(victim, recipe="b-mha", set={"guard": "off"}).findings


@pytest.mark.parametrize("budget", [1, 2, 7, 25])
@pytest.mark.parametrize("recipe", ["b-mha", "w-mha", "genetic"])
def test_the_budget_holds_in_mid_batch(attack, recipe, budget):
    victim = BagOfVectors({}, 1.0)
    row = {"text": "the big film tells a long story about a small house .", "label": "good"}
    (record,) = attack(victim, [row], recipe=recipe, budget=budget).results
    assert record.queries == len(set(victim.model.asked)) == budget
    assert recipe == "w-mha" or not victim.gradient_queries


def test_the_change_cap_holds_during_the_search(attack):
    victim = Linear({}, 1.0)
    attack(victim, recipe="b-mha", max_change=0.2)
    assert {len(text.split()) for text in victim.asked} == {5, 6, 7}
    assert all(len(set(text.split()) - set(ROW["text"].split())) <= 1 for text in victim.asked)


def test_w_mha_preselects_words_that_raise_the_fitness(attack):
    weights = {"film": 0.2, "story": 0.3, "plot": 0.1, "music": 0.4, "script": -0.1}
    victim = BagOfVectors(weights | dict.fromkeys(["is", "seems", "looks"], 1.0), 3.0)
    row = {"text": "the film is long .", "label": "good"}
    settings = {"candidates": 2, "proposals": 1}
    run = attack(victim, [row], recipe="w-mha", protect=["the", "is", "long"], set=settings)
    assert {text.split()[1] for text in victim.model.asked} == {"film", "plot", "script"}
    (query,) = victim.gradient_queries
    assert (query.spans, query.toward, run.results[0].gradients) == ([(4, 8)], 0, 1)


def test_w_mha_without_gradients_is_refused_before_any_work(tmp_path):
    victim = Linear({}, 1.0)
    with pytest.raises(wordflip.InputError, match="w-MHA needs gradients"):
        wordflip.attack(victim, [ROW], recipe="w-mha", out=tmp_path / "run")
    assert not victim.asked
    assert not list(tmp_path.iterdir())


def test_rows_are_independent_and_bare_labels_will_do(attack):
    rows = [{"text": f"the {w} is very long .", "label": "good"} for w in ("film", "plot", "music")]
    victim = Linear({"script": -3.0, "old": -3.0}, 5.0, label_only=True)
    together = attack(victim, rows, recipe="b-mha").results[2]
    (alone,) = attack(victim, rows[2:], recipe="b-mha", batch_size=3).results
    assert together.outcome == "flipped"
    assert together.model_dump(exclude={"row"}) == alone.model_dump(exclude={"row"})


def test_a_text_in_another_language_is_not_presented_as_robust(attack):
    summary = attack(Linear({}, 1.0), ["这部电影 很好"], recipe="b-mha").summary
    assert (summary.outcomes, summary.conclusive) == ({"no_candidates": 1}, False)


@pytest.mark.parametrize(
    "options", [{"recipe": "pwws"}, {"recipe": "b-mha", "validity": "standard"}]
)
def test_a_source_or_a_validity_level_confines_mha_to_its_substitutes(attack, options):
    text, victim = "It is an enormous house with a small garden.", Linear({}, 1.0)
    source = {"substitutes": "synonym", "validity": "off"} if len(options) == 1 else {}
    (listed,) = wordflip.list_substitutes(text=text, **source)
    allowed = {each["word"] for word in listed["words"] for each in word["substitutes"]}
    attack(victim, [text], search="mha", **options)
    assert len(set(victim.asked)) > 5
    for asked in victim.asked:
        assert len(asked.split()) == len(text.split())
        assert set(asked[:-1].split()) <= allowed | set(text[:-1].split())


@pytest.mark.parametrize("search", ["pso", "genetic", "greedy"])
@pytest.mark.parametrize("source", ["sememe", "synonym", "embedding"])
def test_every_source_works_with_every_search(attack, source, search):
    def likes_the_original(texts):
        good = [math.exp(-2 * ("big" not in text.split())) * 0.9 for text in texts]
        return [{"bad": 1 - p, "good": p} for p in good]

    options = {"substitutes": source, "search": search, "validity": "off"}
    run = attack(likes_the_original, ["the film is big ."], **options)
    assert [edit.old for edit in run.findings[0].edits] == ["big"]
    assert ("best 4 by lstm" in run.summary.lexicon) == (source == "embedding")


@pytest.mark.parametrize("search", ["genetic", "exhaustive"])
def test_the_language_model_keeps_four_embedding_neighbours(attack, search, tmp_path):
    likely, unlikely = ["story", "plot", "music", "script"], ["table", "river", "house", "window"]
    many = {"film": [*unlikely, *likely], "long": ["big", "tall", "wide"]}
    (tmp_path / "near.json").write_text(json.dumps(many))
    victim = Linear({}, 1.0)
    attack(victim, recipe="genetic", search=search, vectors=tmp_path / "near.json", max_change=1)
    assert {text.split()[1] for text in victim.asked} == {"film", *likely}
