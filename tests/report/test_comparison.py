import numpy as np
import pytest
from toys import Linear, attack_given, many_problems
from typer.testing import CliRunner

import wordflip
from wordflip.cli import app
from wordflip.report.comparison import paired_rate_interval

ROWS, MODEL = many_problems(40, slots=3, most=2)
SAME_RULES = {"search": "exhaustive", "budget": 100}


def sturdier(texts):
    return Linear(MODEL.weights, 3.0)(texts)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return attack_given(MODEL, ROWS, **SAME_RULES, out=tmp_path_factory.mktemp("runs") / "base")


def test_two_models_are_paired_by_row(base, tmp_path):
    other = attack_given(sturdier, ROWS, **SAME_RULES, out=tmp_path / "other")
    compared = wordflip.compare(base, other.folder)
    assert (compared.comparable, compared.warnings) == (True, [])
    gained = base.summary.flipped - other.summary.flipped
    difference = compared.differences["other"]["accuracy_under_attack"]
    assert gained > 0 and difference.mean == pytest.approx(gained / 40)
    assert difference.interval == paired_rate_interval(gained, 0, 40)
    assert compared.differences["other"]["mean_change_rate"].rows == other.summary.flipped
    assert list(compared.to_frame()["run"]) == ["base"] * 40 + ["other"] * 40

    result = CliRunner().invoke(app, ["report", str(base.folder), str(other.folder)])
    for shown in (result.output, compared.to_markdown(), compared._repr_html_()):
        assert f"+{gained * 2.5:.1f} points" in shown and "other minus base" in shown


def test_rows_are_matched_by_content(base):
    shuffled = attack_given(MODEL, ROWS[:9:-1], **SAME_RULES)
    compared = wordflip.compare(first=base, second=shuffled)
    assert "of their 40 and 30 rows they share 30" in compared.warnings[0]
    assert {each.mean for each in compared.differences["second"].values()} == {0}


@pytest.mark.parametrize(
    ("model", "options", "warning"),
    [
        (MODEL, {"search": "greedy"}, None),
        (MODEL, {"max_change": 0.15}, "max_change is 0.25 in one and 0.15 in the other"),
        (sturdier, {"search": "greedy"}, "both the model and the search differ"),
    ],
)
def test_runs_under_other_rules_are_not_comparable(base, model, options, warning):
    compared = wordflip.compare([base, attack_given(model, ROWS, **SAME_RULES | options)])
    assert compared.comparable == (warning is None)
    assert warning is None or (warning in repr(compared) and "Warning" in compared.to_markdown())


def test_samples_have_no_paired_accuracy(base):
    compared = wordflip.compare(base, sample=attack_given(MODEL, ROWS, sample=9, **SAME_RULES))
    assert not {"clean_accuracy", "accuracy_under_attack"} & compared.differences["sample"].keys()
    assert compared.differences["sample"]["success_rate"].rows == 9


def test_equal_names_are_told_apart_and_one_run_is_refused(base):
    assert list(wordflip.compare(base, base, base).runs) == ["base", "base (2)", "base (3)"]
    with pytest.raises(wordflip.InputError, match="at least two"):
        wordflip.compare(base)


@pytest.mark.parametrize(("gain", "loss", "rows"), [(0.2, 0.1, 40), (0.05, 0.02, 200), (0, 0, 9)])
def test_the_paired_interval_covers_the_truth(gain, loss, rows):
    draws = np.random.default_rng(0).multinomial(rows, [gain, loss, 1 - gain - loss], 4000)
    intervals = np.array([paired_rate_interval(gained, lost, rows) for gained, lost, _ in draws])
    coverage = np.mean((intervals[:, 0] < gain - loss) & (gain - loss < intervals[:, 1]))
    assert 0.935 < coverage <= (0.97 if gain else 1)
