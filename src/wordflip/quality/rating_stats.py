"""Statistics of people's ratings."""

import warnings
from collections import Counter
from collections.abc import Sequence
from math import isnan


def majority(answers: Sequence[str]) -> str | None:
    """The answer of more than half of the raters, if there is one."""
    answer, votes = Counter(answers).most_common(1)[0]
    return answer if 2 * votes > len(answers) else None


def krippendorff_alpha(items: Sequence[Sequence[str]], *, numeric: bool) -> float | None:
    """1 - observed / expected disagreement (Krippendorff, 2011), which allows missing answers.

    Numeric answers disagree by their squared difference. None when nothing can be compared.
    """

    def disagreement(answers: Sequence[str]) -> float:
        counts = Counter(answers).items()
        return sum(
            n * m * ((float(a) - float(b)) ** 2 if numeric else a != b)
            for a, n in counts
            for b, m in counts
        ) / (len(answers) - 1)

    shared = [answers for answers in items if len(answers) > 1]
    expected = disagreement([answer for answers in shared for answer in answers])
    return 1 - sum(map(disagreement, shared)) / expected if expected else None


def t_test(
    first: Sequence[float], second: Sequence[float], *, one_sided: bool, paired: bool = False
) -> float | None:
    """The p-value of Student's test; one-sided, that `first` is higher. None where undefined."""
    from scipy import stats

    test = stats.ttest_rel if paired else stats.ttest_ind
    with warnings.catch_warnings(action="ignore"):  # SciPy warns of samples without variance.
        p_value = test(first, second, alternative="greater" if one_sided else "two-sided").pvalue
    return None if isnan(p_value) else float(p_value)
