import pytest

from wordflip.text.sentences import split_sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" \n", []),
        ("Good. Bad!? Fine", ["Good.", "Bad!?", "Fine"]),
        ("it is good . it is bad .", ["it is good .", "it is bad ."]),
        ('He said "Go." "Why?" She left.', ['He said "Go."', '"Why?"', "She left."]),
        ("Dr. J. Lee paid 3.50 in the U.S. today.", ["Dr. J. Lee paid 3.50 in the U.S. today."]),
        ("One<br /><br />Two\n\nThree\nlines", ["One", "Two", "Three\nlines"]),
        ("It is slow... but fine.", ["It is slow... but fine."]),
        ("It was dull.The end was good.", ["It was dull.", "The end was good."]),
        ("See www.example.org/a. It is new.", ["See www.example.org/a.", "It is new."]),
    ],
)
def test_split_sentences(text, expected):
    assert [text[start:end] for start, end in split_sentences(text)] == expected
