import numpy as np
import pytest
from toys import attack_given, random_problem

from wordflip.search.genetic import Genetic
from wordflip.search.language import Fluency
from wordflip.search.protocol import Problem, Scores
from wordflip.substitutes.space import Slot, Space, Substitute


def two_words(first, second):
    slots = (
        Slot(start, start + 1, word, None, tuple(Substitute(w, w) for w in words))
        for start, word, words in ((0, "x", first), (2, "y", second))
    )
    return Space("x y", tuple(slots))


def run(search, space, fitness, fluency=None, keep=None):
    """The texts of each request for scores."""
    problem = Problem(space, 2, 2, None, fitness("x y"), -1, np.random.default_rng(0), keep=keep)
    steps, reply, asked = search.run(problem), None, []
    while True:
        try:
            request = steps.send(reply)
        except StopIteration:
            return asked
        if isinstance(request, Fluency):
            reply = [np.array([fluency(text) for text in texts]) for texts in request.groups]
        else:
            asked.append([space.render(point) for point in request.points.tolist()])
            scores = np.array([fitness(text) for text in asked[-1]])
            reply = Scores(scores, scores - 1, np.zeros(len(scores), bool), None)


def test_parents_follow_the_softmax_of_fitness():
    fitness = np.array([0.0, 0.1, 0.3, 0.49])
    parents = Genetic(population=20_001).draw_parents(fitness, np.random.default_rng(0))
    expected = np.exp(fitness / 0.3) / np.exp(fitness / 0.3).sum()
    assert np.bincount(parents.ravel()) / parents.size == pytest.approx(expected, abs=0.01)
    assert (parents[0] == parents[1]).mean() == pytest.approx((expected**2).sum(), abs=0.01)


def test_a_word_mutates_in_proportion_to_its_substitutes():
    (texts,) = run(Genetic(population=4000, generations=1), two_words("abc", "d"), lambda _: 0.1)
    assert texts.count("x d") / 4000 == pytest.approx(0.25, abs=0.02)


def test_a_mutation_that_does_not_help_is_not_kept():
    asked = run(Genetic(generations=3), two_words("ab", "cd"), lambda t: 0.2 * (t == "x y"))
    assert set(asked[1]) == set(asked[3]) == {"x y"}


def test_the_language_model_filters_in_the_current_context_before_the_victim_is_asked():
    fluent = {"a y", "x c", "a d", "b c"}
    asked = run(
        Genetic(generations=2),
        two_words("ab", "cd"),
        fitness=lambda text: 0.4 - 0.1 * (("x" in text) + ("y" in text)),
        fluency=lambda text: float(text in fluent),
        keep=1,
    )
    assert set(asked[0]) == {"a y", "x c"}
    assert {"a d", "b c"} <= set(asked[2]) <= fluent


def test_the_last_generation_is_checked():
    row, model = random_problem(0, slots=1)
    (choices,) = row["substitutes"].values()
    choices += [f"filler{index}" for index in range(20)]
    model.weights = {choices[0]: -9.0}
    run = attack_given(model, [row], search="genetic", set={"generations": 1})
    assert run.summary.flipped == 1
