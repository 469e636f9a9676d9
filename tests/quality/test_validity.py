import json
from pathlib import Path

import pytest

from wordflip.errors import InputError
from wordflip.quality.validity import MEANING_MODEL, Judge, Rewrite, _with_premise
from wordflip.runs.row import Row

SOUND = [
    Rewrite("The film was very funny.", "The movie was very funny."),
    Rewrite("it 's a great film , is n't it ?", "it 's a terrific film , is n't it ?"),
    Rewrite("We didn't like the film. It's dull!", "we did n't like the movie it 's dull !"),
    Rewrite("The soup was really cold.", "The soup was cold."),
    Rewrite("A kid is playing.", "A child is playing.", "A small boy kicks a ball."),
]
FAULTY = [
    ("polarity", Rewrite("The food was good.", "The food was awful.")),
    ("polarity", Rewrite("The food was good.", "The food wasn't good.")),
    ("polarity", Rewrite("There is just enough light.", "There is barely enough light.")),
    ("meaning", Rewrite("The film was funny.", "The film was long.")),
    ("meaning", Rewrite("A dog runs.", "A cat runs.", "A dog runs on a beach.")),
    ("meaning", Rewrite("A person sings.", "A woman sings.", "Someone sings on a stage.")),
    ("meaning", Rewrite("We waited 5 hours.", "We waited 50 hours.")),
    ("meaning", Rewrite("We left. It rained all day.", "We left.")),
    ("meaning", Rewrite("We left.", "")),
    ("meaning", Rewrite("", "We left.")),
    ("fluency", Rewrite("You begin to wonder about it.", "You launch to wonder about it.")),
    ("fluency", Rewrite("This film is about two friends.", "This film is about two of friends.")),
    ("fluency", Rewrite("the acting is superb .", "the acting superb .")),
    ("fluency", Rewrite("We listened to the radio.", "We listened the radio.")),
]


@pytest.fixture(scope="module")
def judge():
    return Judge("standard")


def test_sound_rewrites_pass_every_part(judge):
    verdicts = judge.judge(SOUND)
    assert [verdict.valid for verdict in verdicts] == [True] * len(SOUND)
    assert all(0.5 <= verdict.score == min(verdict.scores.values()) <= 1 for verdict in verdicts)
    assert list(verdicts[0].scores) == ["polarity", "meaning", "fluency"]
    assert list(verdicts[-1].scores) == ["polarity", "meaning", "premise", "fluency"]


@pytest.mark.parametrize(("part", "rewrite"), FAULTY)
def test_a_faulty_rewrite_stops_at_the_part_that_fails(judge, part, rewrite):
    (verdict,) = judge.judge([rewrite])
    assert not verdict.valid
    assert list(verdict.scores)[-1] == part


def test_an_edited_premise_is_read_before_its_hypothesis():
    row = Row(0, "A man eats an apple.", context="A man eats fruit.", field=0)
    rewrite = Rewrite.of(row, "A man eats a pear.")
    assert _with_premise(rewrite, None) == [(row.text, row.context), (rewrite.edited, row.context)]


def test_the_premise_can_tell_near_synonyms_apart(judge):
    texts = ("A man holds a stone.", "A man holds a rock.")
    premise = "A man holds the stone of a peach that he has eaten."
    alone, paired = judge.judge([Rewrite(*texts), Rewrite(*texts, premise)])
    assert alone.valid
    assert paired.scores["premise"] < alone.score


@pytest.mark.parametrize("stop", [". ", " and "])
def test_a_change_at_word_3000_is_judged(judge, stop):
    def review(animal):
        filler = ["the hall was full of people"] * 500
        return stop.join([*filler, f"a {animal} slept on the floor", *filler[:50]])

    verdicts = judge.judge([Rewrite(review("child"), review(new)) for new in ("kid", "horse")])
    assert [verdict.valid for verdict in verdicts] == [True, False]


def test_a_verdict_does_not_depend_on_its_batch(judge):
    together = Judge("standard").judge([*(rewrite for _, rewrite in FAULTY[:5]), *SOUND])[5:]
    alone = Judge("standard")
    for rewrite, verdict in zip(SOUND, together, strict=True):
        assert alone.judge([rewrite])[0].scores == pytest.approx(verdict.scores, abs=0.0011)


def test_odd_strings_get_a_verdict(judge):
    texts = ["?!", "\U0001f642", "\ud83d", "x" * 900, "<br />", "\u597d\u7535\u5f71", "\x00 a"]
    rewrites = [Rewrite(a, b, b) for a, b in zip(texts, texts[1:] + texts[:1], strict=True)]
    assert all(0 <= verdict.score <= 1 for verdict in judge.judge(rewrites))


def test_no_model_is_loaded_until_one_is_needed(tmp_path):
    judge = Judge("strict", meaning_model=str(tmp_path), fluency_model=str(tmp_path))
    rewrites = [Rewrite("", ""), Rewrite("Good.", "good ."), Rewrite("Good.", "Bad.")]
    assert [verdict.score for verdict in judge.judge(rewrites)] == [1, 1, 0]
    assert judge.judge([]) == []
    assert str(tmp_path) in judge.description


def test_strict_refuses_a_change_of_degree_that_standard_allows(judge):
    weaker = Rewrite("The plot is simple.", "The plot is simplistic.")
    assert judge.judge([weaker])[0].valid
    assert not Judge("strict").judge([weaker])[0].valid


def test_label_order_is_read_from_the_models_folder(tmp_path):
    from transformers.utils import cached_file

    config = Path(cached_file(MEANING_MODEL, "config.json"))
    for file in config.parent.iterdir():
        if file != config:
            (tmp_path / file.name).symlink_to(file)
    labels = {"id2label": {0: "ENTAILMENT", 1: "CONTRADICTION", 2: "NEUTRAL"}, "label2id": None}
    (tmp_path / "config.json").write_text(json.dumps(json.loads(config.read_text()) | labels))
    (verdict,) = Judge("standard", meaning_model=str(tmp_path)).judge(SOUND[:1])
    assert verdict.scores["meaning"] < 0.1


def test_a_meaning_model_that_is_not_nli_is_refused():
    judge = Judge("standard", "distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    with pytest.raises(InputError, match="must be an NLI model"):
        judge.judge(SOUND[:1])
