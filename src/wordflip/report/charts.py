"""The geometry of the report's two curves, which the template draws as SVG."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

from wordflip.report.wording import counted, percent

LEFT, RIGHT, TOP, BOTTOM = 42, 426, 10, 160

_MOST_TICKS = 8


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
    if max(flips) < ticks[-1] // 2 and max(flips) >= 10:
        ticks[-1] = ticks[-2] * (3 if max(flips) < 3 * ticks[-2] else 5)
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
        "Most words changed",
        f"Changing {counted(fewest, 'word')} flips {percent(flips[fewest] / attacked)} of the "
        "attacked rows.",
        *_plot(flips, attacked, list(range(0, max(flips) + step + 1, step)), float),
    )


def _plot(
    flips: Counter[int], attacked: int, ticks: list[int], scale: Callable[[int], float]
) -> tuple[str, list[tuple[float, str]], list[tuple[float, str]]]:
    def x(cost: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * scale(cost) / scale(ticks[-1]), 1)

    def y(share: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * share, 1)

    costs = sorted(flips)
    totals = accumulate(flips[cost] for cost in costs)
    steps = {x(cost): y(total / attacked) for cost, total in zip(costs, totals, strict=True)}
    path = "".join(f"H{across}V{up}" for across, up in steps.items())
    return (
        f"M{LEFT} {BOTTOM}{path}H{RIGHT}",
        [(x(tick), f"{tick:,}") for tick in ticks],
        [(y(quarter / 4), f"{quarter * 25}%") for quarter in range(5)],
    )
