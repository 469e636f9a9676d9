import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordflip.text.edits import Edit, apply_edits
from wordflip.text.words import analyse, count_words, is_negation


def editable(text):
    return [word.text for word in analyse(text) if word.editable]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("   ", []),
        ("?!", []),
        ("Lovely", ["Lovely"]),
        ("GOOD food, Good staff", ["GOOD", "food", "Good", "staff"]),
        ("THE FOOD WAS AWFUL", ["FOOD", "AWFUL"]),
        ("It isn't funny", ["funny"]),
        ("I don\u2019t want it", ["want"]),
        ("you ca n't see it and need n't try", ["see", "try"]),
        ("The film's story was never funny", ["story", "funny"]),
        ("a well-made film", ["film"]),
        ("the short- and long-term effects", ["effects"]),
        ("Dull<br />a film &amp; a <b class='big story'>book</b>", ["Dull", "film", "book"]),
        ("a film -lrb- a bad story -rrb-", ["film", "bad", "story"]),
        ("It is at https://example.org/good-film?x=bad or www.example.org/nice", []),
        ("It is from good.film@example.org or @happy with #great 10/10", []),
        ("It was `print the value` or <code>read the file</code> in my_file", []),
        ("It was ```\nopen the door\n``` with --force in /home/user or {name}", []),
        ("it 's `` a good film '' , `` a bad film ''", ["good", "film", "bad", "film"]),
        ("Bill Gates praised the Big Apple", ["praised"]),
        ("smith gives a fine performance", ["gives", "fine", "performance"]),
        ("She is going to leave", ["leave"]),
        ("The cafe\u0301 \U0001f642  was\tGREAT", ["GREAT"]),
        (">>>> dull <<<<", ["dull"]),
        ("这部电影很好看。", []),
        ("x" * 200, []),
    ],
)  # fmt: skip
def test_only_plain_content_words_are_editable(text, expected):
    assert editable(text) == expected


def test_tags_and_lemmas():
    words = analyse("The children ran quickly towards bigger houses.")
    assert [(w.tag, w.pos, w.lemma) for w in words if w.editable] == [
        ("NNS", "noun", "child"),
        ("VBD", "verb", "run"),
        ("RB", "adv", "quickly"),
        ("JJR", "adj", "big"),
        ("NNS", "noun", "house"),
    ]


def test_context_decides_the_word_class():
    words = analyse("They will book a room and read a book.")
    assert [word.pos for word in words if word.text == "book"] == ["verb", "noun"]


def test_a_word_inside_another_is_untouched():
    text = "The chart art was poor"
    art = next(word for word in analyse(text) if word.text == "art")
    assert apply_edits(text, [Edit(art.start, art.end, "art", "work")]) == "The chart work was poor"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("", 0),
        ("?! ...", 0),
        ("It isn't a well-made film, 10/10 .", 6),
        ("it ca n't be -lrb- really -rrb- good", 6),
        ("Fine.<br /><br />Dull &amp; long", 3),
        ("3 < 4 and 5 > 4", 5),
    ],
)
def test_count_words(text, count):
    assert count_words(text) == count


def test_negations():
    assert all(map(is_negation, ["not", "Never", "n't", "DON\u2019T", "cannot", "hardly"]))
    assert not any(map(is_negation, ["note", "knot", "want"]))
    assert [is_negation(word) for word in analyse("It isn't")] == [False, True]


PIECES = [
    "good",
    "Film",
    "a",
    "n't",
    "'",
    '"',
    "`",
    "-",
    ".",
    " ",
    " ",
    "\n",
    "<br />",
    "<",
    "é",
    "@",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_words_are_ordered_spans_of_any_text(text):
    cursor = 0
    for word in analyse(text):
        assert cursor <= word.start < word.end
        assert text[word.start : word.end] == word.text
        assert not word.editable or (word.text.isalpha() and word.pos)
        cursor = word.end


def test_a_long_text_without_punctuation():
    assert len(editable("the dog chased a small cat and " * 700)) == 4 * 700
