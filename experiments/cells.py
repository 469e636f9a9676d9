"""Figures as the cells of Markdown tables."""

from statistics import median

from wordflip.runs.summary import wilson_interval


def table(header, lines):
    rows = [header, ["---"] * len(header), *lines]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows) + "\n"


def rate(hits, trials):
    """In percent, with its 95% interval."""
    if not trials:
        return "none"
    low, high = wilson_interval(hits, trials)
    return f"{100 * hits / trials:.1f} ({100 * low:.0f}-{100 * high:.0f})"


def success(run):
    return rate(run.summary.flipped, run.summary.attacked)


def cost(run):
    return f"{success(run)}, {run.summary.mean_queries:.0f} queries"


def percent(share):
    return "none" if share is None else f"{100 * share:.1f}"


def beside(ours, published):
    return f"{ours} [{published}]"


def median_of(run, measure):
    values = [value for record in run.findings if (value := record.measures[measure])]
    return f"{median(values):.0f}" if values else "none"
