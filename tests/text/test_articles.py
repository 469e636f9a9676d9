import pytest

from wordflip.text.articles import indefinite_article, repair_article
from wordflip.text.edits import Edit, apply_edits


@pytest.mark.parametrize(
    "word",
    [
        "hour",
        "honest",
        "honourable",
        "heir",
        "apple",
        "unusual",
        "unimportant",
        "uninspired",
        "unidentified",
        "onerous",
        "umbrella",
        "utter",
        "urgent",
        "upper",
        "ugly",
        "unable",
        "unaware",
        "unending",
        "urban",
        "usher",
        "élite",
    ],
)
def test_vowel_sounds(word):
    assert indefinite_article(word) == "an"


@pytest.mark.parametrize(
    "word",
    [
        "unique",
        "European",
        "one",
        "once",
        "useful",
        "usual",
        "unanimous",
        "uniform",
        "universal",
        "union",
        "utility",
        "ubiquitous",
        "utopian",
        "euphoric",
        "ewe",
        "house",
        "historic",
        "honey",
        "year",
        "film",
    ],
)
def test_consonant_sounds(word):
    assert indefinite_article(word) == "a"


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        ("a good film", "excellent", "an excellent film"),
        ("An good film", "fine", "A fine film"),
        ("A good film", "honest", "An honest film"),
        ("A GOOD FILM", "HONEST", "AN HONEST FILM"),
        ("A GOOD film", "HONEST", "An HONEST film"),
        ('it is a "good" film', "able", 'it is an "able" film'),
        ("it is a `` good '' film", "able", "it is an `` able '' film"),
        ("it is a\n<i>good</i> film", "able", "it is an\n<i>able</i> film"),
        ("a good film", "fine", "a fine film"),
        ("extra good", "able", "extra able"),
        ("a very good film", "able", "a very able film"),
        ("Is vitamin A good", "ample", "Is vitamin A ample"),
        ("Is option A good", "ample", "Is option A ample"),
        ("It was A good film", "able", "It was An able film"),
    ],
)
def test_the_article_follows_the_new_word(text, new, expected):
    start = text.lower().index("good")
    swap = Edit(start, start + 4, text[start : start + 4], new)
    repair = repair_article(text, swap)
    assert apply_edits(text, [swap, repair] if repair else [swap]) == expected
    assert repair is None or (repair.kind == "agreement" and repair.old != repair.new)
