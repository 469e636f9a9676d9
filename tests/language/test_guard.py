import pytest

from wordflip.errors import InputError
from wordflip.language.guard import Guard


def test_the_builtin_guard_covers_sentiment_and_negation_in_any_form():
    assert all(map(Guard("builtin").covers, ["Great", "awful", "loved", "not", "never", "isn't"]))
    assert not any(map(Guard("builtin").covers, ["film", "the", "is", "long"]))
    assert not Guard("off").covers("awful")


def test_sentiwordnet_counts_first_senses_that_lean_either_way(tmp_path):
    path = tmp_path / "senses.txt"
    path.write_text(
        "# POS\tID\tPosScore\tNegScore\tSynsetTerms\tGloss\n"
        "v\t1\t0.5\t0\tshine#1 run#2\t\n"
        "a\t2\t0\t0.25\tdim#1\t\n"
        "a\t3\t0.25\t0.25\tmixed#1\t\n"
        "a\t4\t0.125\t0\table#1\t\n"
        "\t\t\t\t#\t\n"
    )
    words = ["shining", "dim", "not", "run", "mixed", "able"]
    assert list(filter(Guard(str(path)).covers, words)) == ["shining", "dim", "not"]


def test_the_real_sentiwordnet_is_read(shared_data):
    guard = Guard(str(next(shared_data.glob("SentiWordNet_3.0.0.txt*"))))
    assert [guard.covers(word) for word in ("good", "terrible", "table")] == [True, True, False]


def test_a_missing_or_foreign_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="--set guard must be"):
        Guard("sentiwordnett")
    (tmp_path / "words.txt").write_text("good\nbad\n")
    with pytest.raises(InputError, match=r"words\.txt"):
        Guard(str(tmp_path / "words.txt")).covers("good")
