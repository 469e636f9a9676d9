"""Awkward texts from end to end, against a model that any edit flips."""

import zlib

import pytest

import wordflip
from wordflip.text.edits import apply_edits


def asked_about(text, **options):
    """Every text of the space, and the record."""
    asked = []

    def steady(texts):
        asked.extend(texts)
        return [0.9 + zlib.crc32(each.encode()) % 100 / 2000 for each in texts]

    options = {"validity": "off", "search": "beam", "max_change": 0.01} | options
    (record,) = wordflip.attack(steady, [text], **options).results
    return set(asked) - {text}, record


@pytest.mark.parametrize("text", ["", "   ", "?!", "x" * 200, "这部电影很好看"])
def test_nothing_to_edit(text):
    assert asked_about(text)[1].outcome == "no_candidates"


@pytest.mark.parametrize(
    ("text", "variant"),
    [
        ("Lovely", "Beautiful"),
        ("GOOD food, Good staff", "GREAT food, Good staff"),
        ("She loved the movies", "She loved the films"),
        ("a good film", "an excellent film"),
        ("The movie was boring.", "The movie was dull."),
        ("The staff were rude.", "The staff were impolite."),
        ("Café 🙂  was\tGREAT", "Café 🙂  was\tEXCELLENT"),
        ("cafe\u0301 was\r\n>>>> dull <<<<", "cafe\u0301 was\r\n>>>> boring <<<<"),
    ],
)
def test_a_variant_keeps_all_but_its_word(text, variant):
    assert variant in asked_about(text)[0]


@pytest.mark.parametrize(
    "kept",
    [
        *("isn't", "don\u2019t", "ca n't", "not", "well-made", "<br />", "&amp;", "10/10"),
        *("https://example.org/good", "good@example.org", "@good", "#good", "`good film`"),
        "Bill Gates",
    ],
)
def test_what_is_never_edited(kept):
    variants, _ = asked_about(f"the film {kept} was good")
    assert variants
    assert all(f" {kept} " in variant for variant in variants)


def test_edits_rebuild_the_finding_and_a_repair_is_no_change():
    text = "🙂 a good film"
    run = wordflip.attack(
        lambda texts: [0.1 if " an " in each else 0.9 for each in texts],
        [text],
        validity="off",
        search="exhaustive",
    )
    (record,) = run.findings
    assert [edit.kind for edit in record.edits] == ["agreement", "replace"]
    assert apply_edits(text, record.edits) == record.adversarial
    assert record.changed_words == 1
