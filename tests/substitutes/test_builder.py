import subprocess
import sys

import pytest

from wordflip.errors import InputError
from wordflip.substitutes.builder import SpaceBuilder
from wordflip.substitutes.settings import SpaceSettings

TEXTS = [
    "She loved the movies, and the GREAT actors.",
    "",
    "?!",
    "这部电影很好",
    "Café 🙂  was\tan awful place <br /> with a dull menu",
]


def builder(knows=None, **options):
    return SpaceBuilder(SpaceSettings(**{"validity": "off", **options}), knows)


def given_slots(text, given, visible=None, **options):
    (space,) = builder(substitutes="given", **options).build([text], [given], [visible])
    return [(s.start, s.word, [each.word for each in s.substitutes]) for s in space.slots]


@pytest.mark.parametrize("kind", ["mixed", "sememe", "synonym", "embedding"])
def test_slots_are_sound_and_independent_of_the_batch(kind):
    spaces = builder(substitutes=kind).build(TEXTS)
    assert [bool(space.slots) for space in spaces] == [True, False, False, False, True]
    for space in spaces:
        assert builder(substitutes=kind).build([space.text]) == [space]
        for slot in space.slots:
            assert space.text[slot.start : slot.end] == slot.word
            words = [slot.word.lower(), *(each.word.lower() for each in slot.substitutes)]
            assert len(set(words)) == len(words) and all(map(str.isalpha, words))
            scores = [each.score for each in slot.substitutes]
            assert scores == sorted(scores, reverse=True) and 0 < scores[-1] <= scores[0] <= 1


@pytest.mark.parametrize("protect", [("love", "MOVIE"), ("loving", "movies"), ("love movies",)])
def test_protection_covers_case_inflection_and_phrases(offers, protect):
    assert set(offers(TEXTS[0], protect=protect)) == {"GREAT", "actors"}


def test_no_slot_lies_past_what_the_victim_reads():
    cut, whole, unread = builder().build([TEXTS[0]] * 3, visible=[20, None, 0])
    assert [slot.word for slot in cut.slots] == ["loved", "movies"]
    assert cut.slots == whole.slots[:2] and not unread.slots


def test_a_word_list_restricts_the_inflected_substitutes(offers, tmp_path):
    (tmp_path / "words.txt").write_text("Films 120\nadore\n\nenjoyed\n")
    options = {"vocabulary": str(tmp_path / "words.txt")}
    assert offers(TEXTS[0], **options) == {"loved": ["enjoyed"], "movies": ["films"]}
    assert builder(**options).fingerprint() != builder().fingerprint()
    assert "restricted vocabulary" in builder(**options).description


def test_the_victims_vocabulary_applies_only_when_asked_for():
    knows = {"films"}.__contains__
    (space,) = builder(knows, vocabulary="model").build(TEXTS[:1])
    assert [each.word for slot in space.slots for each in slot.substitutes] == ["films"]
    assert builder(knows).build(TEXTS[:1]) == builder().build(TEXTS[:1])


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("lexicon", "hownett"),
        ("lexicon", ""),
        ("vectors", "missing.txt"),
        ("vocabulary", "missing.txt"),
        ("vocabulary", "model"),
    ],
)
def test_a_bad_option_is_refused_before_any_work(option, value):
    with pytest.raises(InputError, match=f"--{option}"):
        builder(**{option: value})


def test_the_default_is_described_as_what_it_is():
    assert builder().description == "mixed, built-in WordNet lexicon"


def test_the_fit_model_narrows_the_default_space():
    text = "She told a long story about the war."
    (wide,), (narrow,) = builder().build([text]), builder(validity="standard").build([text])
    assert 0 < narrow.sizes.sum() < wide.sizes.sum() / 2
    assert builder(validity="standard").fingerprint() != builder().fingerprint()


def test_given_substitutes_are_verbatim():
    given = {3: ["x"], 1: ["awful", "good,", "Good,", "not so good", "awful"], 2: ["good"]}
    assert given_slots(" a  good,\tgood film", given) == [
        (4, "good,", ["awful", "Good,", "not so good"]),
        (15, "film", ["x"]),
    ]
    (space,) = builder(substitutes="given").build(["a good film"], [{1: ["awful"]}])
    assert space.render([1]) == "a awful film"


def test_given_substitutes_respect_protection_and_truncation():
    given = {0: ["a"], 1: ["b"], 2: ["c"]}
    assert given_slots("Movies, good fun", given, 12, protect=("movie",)) == [(8, "good", ["b"])]


@pytest.mark.parametrize(
    ("given", "cause"), [(None, "has none"), ({2: ["x"]}, "position 2"), ({-1: ["x"]}, "-1")]
)
def test_bad_given_substitutes_are_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        given_slots("good film", given)


def test_given_loads_no_tagger_lexicon_or_model():
    program = """
import sys
from wordflip.substitutes.builder import SpaceBuilder, SpaceSettings
opened = []
sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
builder = SpaceBuilder(SpaceSettings(substitutes="given"))
builder.build(["good film"], [{0: ["fine"]}]), builder.fingerprint(), builder.description
print(opened, "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[] False\n"
