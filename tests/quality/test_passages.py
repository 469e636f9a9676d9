import random

import pytest

from wordflip.quality.detokenise import detokenise
from wordflip.quality.passages import CONTEXT, LONGEST_PASSAGE, changed_passages


def sides(original, edited):
    return [(passage.before, passage.after) for passage in changed_passages(original, edited)]


def test_detokenise_restores_prose_and_leaves_prose_alone():
    assert detokenise("it 's not -lrb- quite -rrb- art , is n't it ?") == (
        "it's not (quite) art, isn't it?"
    )
    prose = "She said 'stop' at .5 of the way (twice)."
    assert detokenise(prose) == prose


@pytest.mark.parametrize(
    "edited",
    [
        "i do n't like it , john 's film . it 's dull !",
        "i don ' t like it , john ' s film . it ' s dull !",
        "I don\u2019t  like it, John\u2019s film.\tIt's DULL!",
    ],
)
def test_case_and_tokenisation_are_no_change(edited):
    assert sides("I don't like it, John's film.<br /><br />It's dull!", edited) == []


def test_only_changed_sentences_are_kept():
    original = "We went. The film was good and long. We left. It rained."
    edited = "we went . the film was fine and slow . we left . it poured ."
    assert sides(original, edited) == [
        ("The film was good and long.", "The film was fine and slow."),
        ("It rained.", "It poured."),
    ]


@pytest.mark.parametrize(
    ("original", "edited"),
    [
        ("It is good.", "It is very good."),
        ("It is good.", "Sadly it is good."),
        ("Sadly it is good.", "it is good."),
        ("It is good", "It is good for nothing"),
        ("It is good.", ""),
        ("", "It is good."),
    ],
)
def test_insertions_and_deletions_are_read_in_their_sentence(original, edited):
    ((before, after),) = sides(original, edited)
    assert (before.lower(), after.lower()) == (original.lower(), edited.lower())


def test_a_late_change_in_one_endless_sentence_is_found():
    words = ["the", "film", "is", "good", "and"] * 1000
    edited = [*words[:3003], "bad", *words[3004:]]
    (passage,) = changed_passages(" ".join(words), " ".join(edited))
    assert (passage.removed, passage.added) == (("good",), ("bad",))
    assert len(passage.after.split()) == 2 * CONTEXT + 1


def test_every_difference_lands_in_a_short_passage():
    rng = random.Random(0)
    for _ in range(200):
        words = rng.choices(["a", "b", "c", "d", ".", ","], k=rng.randrange(150))
        edited = list(words)
        marks = [f"new{n}" for n in range(rng.choice([1, 3, 80]))]
        for mark in marks:
            place = rng.randrange(len(edited) + 1)
            edited[place : place + rng.randrange(3)] = [mark]
        passages = changed_passages(" ".join(words), " ".join(edited))
        added = [token for passage in passages for token in passage.added]
        assert [t for t in added if t in marks] == [t for t in edited if t in marks]
        assert all(len(p.before.split()) <= LONGEST_PASSAGE for p in passages)
        assert all(len(p.after.split()) <= 2 * LONGEST_PASSAGE for p in passages)


def test_a_long_addition_is_cut_into_passages():
    passages = changed_passages("It is good", "It is good" + " and so on" * 1000)
    assert sum(len(passage.added) for passage in passages) == 3000
    assert max(len(passage.after.split()) for passage in passages) <= LONGEST_PASSAGE
