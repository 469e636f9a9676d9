import json

import pytest
from typer.testing import CliRunner

import wordflip
from wordflip import InputError
from wordflip.cli import app

ROWS = [{"text": f"{n} is fine", "label": "yes", "substitutes": {2: ["ok"]}} for n in "abcd"]


def first(texts):
    return [
        {"yes": 0.9, "no": 0.1} if "fine" in text else {"yes": 0.1, "no": 0.9} for text in texts
    ]


def second(texts):
    """Falls for the edit of a, is wrong on b all along, and stands firm on c and d."""
    wrong = [text == "a is ok" or text[0] == "b" for text in texts]
    return [{"NO": float(each), "YES": float(not each)} for each in wrong]


@pytest.fixture
def run(given, tmp_path):
    return wordflip.attack(first, ROWS, out=tmp_path / "run", **given)


def test_the_three_rates(run):
    result = wordflip.transfer(run.folder, second)
    assert (result.findings, result.adversarial_accuracy, result.original_accuracy) == (
        4,
        0.5,
        0.75,
    )
    assert result.transfer_rate == pytest.approx(1 / 3)
    assert [each.row for each in result.results if not each.adversarial_right] == [0, 1]


def test_the_first_model_falls_for_them_all(run):
    assert wordflip.transfer(run, first).adversarial_accuracy == 0


@pytest.mark.parametrize("edit", ["hypothesis", "premise"])
def test_pairs_keep_their_order(edit, given):
    def model(pairs):
        assert all(premise[0] == "p" and hypothesis[0] == "h" for premise, hypothesis in pairs)
        return first(["fine" * ("ok" not in " ".join(pair)) for pair in pairs])

    row = {"premise": "p x", "hypothesis": "h x", "label": "yes", "substitutes": {1: ["ok"]}}
    run = wordflip.attack(model, [row], edit=edit, **given)
    assert wordflip.transfer(run, model).transfer_rate == 1


def test_other_class_names_need_a_map(run):
    def renamed(texts):
        return [{"pro": each["yes"], "con": each["no"]} for each in first(texts)]

    with pytest.raises(InputError, match="--label-map"):
        wordflip.transfer(run, renamed)
    assert wordflip.transfer(run, renamed, label_map="yes=pro").original_accuracy == 1


def test_a_finding_that_cannot_be_scored_is_not_passed_over(run):
    def fragile(texts):
        if "c is ok" in texts:
            raise RuntimeError("no answer")
        return first(texts)

    with pytest.raises(InputError, match="row 2"):
        wordflip.transfer(run, fragile)


def test_a_run_without_findings_is_refused(given):
    with pytest.raises(InputError, match="flipped no row"):
        wordflip.transfer(wordflip.attack(second, ROWS[2:], **given), first)


def test_the_command_is_a_regression_gate(bilstm, reviews, given, tmp_path):
    run = wordflip.attack(bilstm, reviews[:10], out=tmp_path / "run", **given)
    command = ["transfer", str(run.folder), "--model", str(bilstm)]
    failed = CliRunner().invoke(app, [*command, "--fail-under", "0.5"])
    assert failed.exit_code == 1
    assert "Accuracy on the findings     0.0%" in failed.stdout
    printed = CliRunner().invoke(app, [*command, "--json"])
    assert json.loads(printed.stdout)["findings"] == len(run.findings)
