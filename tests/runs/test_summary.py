import pytest

from wordflip.runs.records import Manifest, Record
from wordflip.runs.summary import summarise, wilson_interval


def summary_of(*records, **manifest):
    settings = {"validity": "off", "search": "pso", "budget": None}
    described = {"model": "m", "data": "d", "lexicon": "l", "fingerprints": {}, "versions": {}}
    return summarise(
        [Record(row=n, original="", scores_varied=True, **each) for n, each in enumerate(records)],
        Manifest(settings=settings, **described, **{"rows": len(records)} | manifest),
    )


def outcomes(*names):
    return [{"outcome": name} for name in names]


def test_figures_count_what_they_say():
    summary = summary_of(
        {"outcome": "flipped", "queries": 10, "change_rate": 0.1},
        {"outcome": "flipped", "queries": 20, "change_rate": 0.2},
        {"outcome": "robust", "queries": 9},
        {"outcome": "no_candidates", "queries": 1},
        *outcomes("already_wrong", "skipped", "error"),
    )
    assert (summary.attacked, summary.flipped, summary.success_rate) == (4, 2, 0.5)
    assert (summary.mean_queries, summary.mean_queries_when_flipped) == (10, 15)
    assert summary.mean_change_rate == pytest.approx(0.15)
    assert (summary.clean_accuracy, summary["accuracy_under_attack"]) == (0.8, 0.4)
    # The gate counts the error as a flip: 2 of 6.
    assert summary.passes(0.33)
    assert not summary.passes(0.34)


def test_rates_are_null_where_nothing_is_counted():
    summary = summary_of(*outcomes("skipped"))
    assert summary.success_rate is summary.clean_accuracy is summary.mean_queries is None
    assert not summary.passes(0)


def test_rows_that_a_sample_passed_over_count_in_the_accuracies():
    summary = summary_of(*outcomes("flipped", "robust", "robust"), screened_out=1)
    assert (summary.clean_accuracy, summary.accuracy_under_attack) == (0.75, 0.5)


def test_hollow_and_unfinished_runs_never_pass():
    hollow = summary_of(*outcomes("no_candidates", "no_candidates", "robust"))
    assert "Nothing could be edited in 2 of 3" in hollow.warnings[0]
    assert not hollow.passes(0.1)
    assert not summary_of(*outcomes("robust"), rows=2).passes(0.1)


def test_grammar_errors_rise_in_total_not_per_text():
    counts = [
        {"original_grammar_errors": old, "grammar_errors": new} for old, new in [(0, 1), (4, 4)]
    ]
    summary = summary_of(*({"outcome": "flipped", "measures": each} for each in counts))
    assert summary.measures["grammar_error_increase"] == 0.25


def test_wilson_interval_matches_newcombes_example():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
