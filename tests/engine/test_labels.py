import pytest
from toys import attack_given

from wordflip import InputError

CLASSES = ["NEGATIVE", "NEUTRAL", "POSITIVE"]
SCORES = {"bad": [0.8, 0.1, 0.1], "fair": [0.1, 0.8, 0.1], "good": [0.1, 0.1, 0.8]}


def three_way(texts):
    return [dict(zip(CLASSES, SCORES[text.split()[0]], strict=True)) for text in texts]


def rows(*pairs):
    return [
        {"text": f"{word} film {n}", "label": label, "substitutes": {0: list(SCORES)}}
        for n, (word, label) in enumerate(pairs)
    ]


@pytest.mark.parametrize("label", ["positive", "Positive ", "POSITIVE", 2, "2", 2.0])
def test_labels_match_by_name_or_position(label):
    (record,) = attack_given(three_way, rows(("good", label))).results
    assert (record.label, record.outcome) == ("POSITIVE", "flipped")


def test_an_unmatched_name_lists_both_sets_and_the_option():
    data = rows(("good", "up"), ("bad", "down"))
    with pytest.raises(InputError, match=r"'down', 'up'.*'NEGATIVE'.*down=NEGATIVE,up=POSITIVE"):
        attack_given(three_way, data)
    run = attack_given(three_way, data, label_map="down=negative,up=positive")
    assert run.summary.clean_accuracy == 1


def test_integers_in_another_order_are_noticed_with_the_mapping_that_fits():
    data = rows(*[("good", 0), ("bad", 1), ("fair", 2)] * 4)
    with pytest.raises(InputError, match="--label-map 0=POSITIVE,1=NEGATIVE,2=NEUTRAL"):
        attack_given(three_way, data)
    assert attack_given(three_way, data, label_map={0: 2, 1: 0, 2: 1}).summary.clean_accuracy == 1


def test_rows_without_a_label_are_skipped_and_counted():
    data = rows(("good", -1), ("good", "-"), ("good", ""), ("good", 2), ("good", 0))
    summary = attack_given(three_way, data).summary
    assert summary.outcomes == {"skipped": 3, "flipped": 1, "already_wrong": 1}
    assert (summary.clean_accuracy, summary.accuracy_under_attack) == (0.5, 0)


def test_without_a_label_column_the_models_answer_is_the_label():
    (record,) = attack_given(three_way, [{"text": "fair", "substitutes": {0: ["bad"]}}]).results
    assert (record.label, record.adversarial_prediction) == ("NEUTRAL", "NEGATIVE")


def test_a_target_must_be_reached_not_just_any_other_class():
    data = rows(("good", 2), ("fair", 1))
    reached, own = attack_given(three_way, data, target="neutral").results
    assert (reached.target, reached.adversarial) == ("NEUTRAL", "fair film 0")
    assert (own.outcome, own.reason) == ("skipped", "its label is the target")


def test_a_target_map_draws_among_its_choices():
    run = attack_given(three_way, rows(*[("fair", 1)] * 12), target_map="neutral=0|positive")
    assert {(each.target, each.adversarial_prediction) for each in run.results} == {
        ("NEGATIVE", "NEGATIVE"),
        ("POSITIVE", "POSITIVE"),
    }


def test_target_seven_of_three_is_refused_before_any_work(tmp_path):
    with pytest.raises(InputError, match="target '7'"):
        attack_given(three_way, rows(("good", 2)), target=7, out=tmp_path)
    assert not (tmp_path / "run.json").exists()


def test_bare_labels_with_other_names_are_refused():
    def model(texts):
        return [text.split()[0] for text in texts]

    with pytest.raises(InputError, match="0=bad,1=good"):
        attack_given(model, rows(("good", 1), ("bad", 0)))
