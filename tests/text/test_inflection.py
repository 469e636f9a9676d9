import pytest

from wordflip.text.inflection import inflect, match_case
from wordflip.text.morphology import POS_OF_TAG, has_trait
from wordflip.text.words import Word


@pytest.mark.parametrize(
    ("lemma", "old", "tag", "expected"),
    [
        ("adore", "loved", "VBD", "adored"),
        ("take", "Grabbed", "VBN", "Taken"),
        ("run", "JOGGING", "VBG", "RUNNING"),
        ("try", "attempts", "VBZ", "tries"),
        ("try", "attempt", "VBP", "try"),
        ("put", "placed", "VBD", "put"),
        ("child", "kids", "NNS", "children"),
        ("person", "folks", "NNS", "people"),
        ("film", "movies", "NNS", "films"),
        ("sheep", "lambs", "NNS", "sheep"),
        ("big", "larger", "JJR", "bigger"),
        ("good", "finest", "JJS", "best"),
        ("beautiful", "prettier", "JJR", None),
        ("information", "facts", "NNS", None),
        ("advice", "tips", "NNS", None),
        ("music", "songs", "NNS", None),
        ("blorf", "walked", "VBD", None),
    ],
)
def test_inflect(lemma, old, tag, expected):
    assert inflect(lemma, Word(0, len(old), old, tag, POS_OF_TAG[tag], old, True)) == expected


def test_match_case():
    assert [match_case("fine", old) for old in ("good", "Good", "GOOD", "A")] == [
        "fine",
        "Fine",
        "FINE",
        "Fine",
    ]


def test_mass_and_count_nouns():
    assert has_trait("luggage", "mass") and not has_trait("luggage", "count")
    assert has_trait("bag", "count") and not has_trait("bag", "mass")
