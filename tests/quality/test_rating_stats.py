import pytest

from wordflip.quality.rating_stats import krippendorff_alpha, majority, t_test


def kept(count):
    return [1.0] * count + [0.0] * (200 - count)


def test_t_test_gives_the_papers_p_values():
    assert t_test(kept(141), kept(131), one_sided=True) == pytest.approx(0.14, abs=0.005)
    assert t_test(kept(144), kept(113), one_sided=True) == pytest.approx(5.86e-4, rel=0.002)
    assert t_test(kept(144), kept(113), one_sided=False) == pytest.approx(1.172e-3, rel=0.002)


def test_t_test_is_undefined_without_variance():
    assert t_test([1, 1], [1, 1], one_sided=False) is None
    assert t_test([], [], one_sided=False, paired=True) is None


def test_a_tie_has_no_majority():
    assert [majority(list(votes)) for votes in ("aab", "abc", "ab")] == ["a", None, None]


def test_alpha_matches_krippendorffs_worked_example():
    units = [
        "111",
        "2232",
        "3333",
        "3333",
        "2222",
        "1234",
        "4444",
        "1121",
        "2222",
        "555",
        "11",
        "3",
    ]
    assert krippendorff_alpha(units, numeric=False) == pytest.approx(0.743, abs=5e-4)
    assert krippendorff_alpha(units, numeric=True) == pytest.approx(0.849, abs=5e-4)


def test_alpha_is_undefined_for_one_rater_or_one_answer():
    assert krippendorff_alpha(["1", "2"], numeric=True) is None
    assert krippendorff_alpha(["11", "11"], numeric=True) is None
