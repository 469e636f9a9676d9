import random
import re
from functools import cache

import pytest

from wordflip.search.mha.drafts import Drafts
from wordflip.search.mha.stretches import open_space
from wordflip.text.edits import count_changes

NEW = ("cat", "the", "very", "film", "is")


def drafts_of(text, protected=(), visible=None):
    space = open_space(text, visible or len(text), lambda word: word in protected, resizable=True)
    return Drafts(space, max_edits=999)


def wander(drafts, seed, steps=60):
    rng, state = random.Random(seed), drafts.original
    for _ in range(steps):
        place, (removed, added) = rng.choice(drafts.places), rng.choice([(1, 1), (0, 1), (1, 0)])
        if drafts.has_room(state, place, removed, added):
            state = drafts.splice(state, place, removed, *rng.sample(NEW, added))
            yield state, place, added


def word_distance(first, second):
    @cache
    def rest(i, j):
        if i == len(first) or j == len(second):
            return len(first) - i + len(second) - j
        return min(
            rest(i + 1, j + 1) + (first[i] != second[j]), rest(i + 1, j) + 1, rest(i, j + 1) + 1
        )

    return rest(0, 0)


@pytest.mark.parametrize("seed", range(10))
def test_changes_are_the_word_edit_distance(seed):
    text = "the film is very long and the film is very slow"
    drafts = drafts_of(text)
    for state, _, _ in wander(drafts, seed):
        assert drafts.render(state) == " ".join(state[0])
        assert count_changes(drafts.edits(state)) == word_distance(tuple(text.split()), state[0])


@pytest.mark.parametrize("seed", range(20))
def test_spacing_and_everything_frozen_survive(seed):
    text = (
        "The story of [Bill Gates] [didn't] move me[<br />]see [https://a.org/the/film] [(]a long "
        "page[),] [great] and [`the film`] [ca n't] say [it 's] [well-made][\n\n]write to "
        "[me@a.org] in [1999] soon[.]"
    )
    frozen, text = re.findall(r"\[([^]]+)]", text), re.sub(r"[][]", "", text)
    drafts = drafts_of(text, protected={"great"})
    for state, place, added in wander(drafts, seed):
        edited, rest = drafts.render(state), 0
        for piece in frozen:
            rest = edited.index(piece, rest) + len(piece)
        assert not any(flaw in edited for flaw in ("  ", "( ", " )", "()", " .", " \n", "\n "))
        assert edited == edited.strip()
        if added:
            left, word, right = drafts.split(state, place)
            assert left + word + right == edited
            assert word in NEW
            assert not (left[-1:] + right[:1]).isalpha()


def test_text_past_the_victims_reach_stays():
    drafts = drafts_of("the film is long and the story is slow", visible=len("the film is lo"))
    for state, _, _ in wander(drafts, 0, steps=200):
        assert drafts.render(state).endswith("long and the story is slow")


def test_a_sentence_keeps_its_capital_first():
    drafts = drafts_of("The film is long. Great acting too.", protected={"Great"})
    assert [s.words for s in drafts.stretches if s.longest == 1] == [("The",)]
    for state, _, _ in wander(drafts, 0, steps=200):
        assert len(state[0]) == 1
        assert ". Great" in drafts.render(state)


def test_no_new_mistake_in_a_or_an():
    drafts = drafts_of("a old man saw an old film")
    assert drafts.allows((("a", "old", "man", "had", "an", "old", "film"),))
    assert not drafts.allows((("a", "old", "man", "saw", "an", "film"),))


def test_other_languages_and_bare_marks_offer_nothing():
    for text in ("这部电影 很好", "?! ...", "https://example.org", ""):
        assert open_space(text, len(text), lambda _: False, True).count_texts(3) == 1
