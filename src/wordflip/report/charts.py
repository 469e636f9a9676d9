"""The geometry of the report's two curves, which the template draws as SVG."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

from wordflip.report.wording import counted, percent

LEFT, RIGHT, TOP, BOTTOM = 48, 422, 10, 160

_MOST_TICKS = 8
_TOPS = (0.04, 0.2, 0.4, 0.6, 1.0)


@dataclass(frozen=True)
class Curve:
    """The share of attacked rows that flipped at a cost of x or less."""

    title: str
    axis: str
    caption: str
    path: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def against_queries(flips: Counter[int], attacked: int) -> Curve:
    ticks = [10**power for power in range(len(str(max(flips))) + 1)]
    ticks[-1] = next(ticks[-2] * times for times in (3, 5, 10) if ticks[-2] * times > max(flips))
    ordered = sorted(flips.elements())
    half = counted(ordered[(len(ordered) - 1) // 2], "query", "queries")
    return Curve(
        "Success against queries",
        "Queries to the first flip (log scale)",
        f"Half of the flips came within {half}, and all within {ordered[-1]:,}.",
        *_plot(flips, attacked, ticks, math.log),
    )


def against_changes(flips: Counter[int], attacked: int) -> Curve:
    step = max(flips) // _MOST_TICKS + 1
    fewest = min(flips)
    return Curve(
        "Success against words changed",
        "Words changed, at most",
        f"Changing {counted(fewest, 'word')} flips {percent(flips[fewest] / attacked)} of the "
        "attacked rows.",
        *_plot(flips, attacked, list(range(0, max(flips) + step + 1, step)), float),
    )


def _plot(
    flips: Counter[int], attacked: int, ticks: list[int], scale: Callable[[int], float]
) -> tuple[str, list[tuple[float, str]], list[tuple[float, str]]]:
    top = next(share for share in _TOPS if share >= flips.total() / attacked)

    def x(cost: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * scale(cost) / scale(ticks[-1]), 1)

    def y(share: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * share / top, 1)

    costs = sorted(flips)
    totals = accumulate(flips[cost] for cost in costs)
    steps = {x(cost): y(total / attacked) for cost, total in zip(costs, totals, strict=True)}
    path = "".join(f"H{across}V{up}" for across, up in steps.items())
    return (
        f"M{LEFT} {BOTTOM}{path}H{RIGHT}",
        [(x(tick), f"{tick:,}") for tick in ticks],
        [(y(top * quarter / 4), f"{top * quarter / 4:.0%}") for quarter in range(5)],
    )
