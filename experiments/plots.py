"""Success rates against a setting or a cost."""

from matplotlib.figure import Figure


def plot_success(path, across, panels):
    """`panels` is title -> name -> (x values, rates from 0 to 1)."""
    figure = Figure(figsize=(4.5 * len(panels), 3.2), layout="constrained")
    axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for plot, (title, curves) in zip(axes, panels.items(), strict=True):
        for name, (values, rates) in curves.items():
            marker = "o" if len(values) < 10 else None
            plot.plot(values, [100 * rate for rate in rates], label=name, marker=marker)
        plot.set_xscale("log", base=2)
        plot.xaxis.set_major_formatter("{x:.0f}")
        plot.set(title=title, xlabel=across, ylabel="Success, %", ylim=(0, 100))
        plot.grid(alpha=0.3)
        plot.legend(fontsize="small")
    figure.savefig(path, dpi=110)


def success_by_queries(costs, attacked):
    """The share of rows flipped within each number of queries, from each flip's own cost."""
    ordered = sorted(costs)
    return ordered, [(rank + 1) / attacked for rank in range(len(ordered))]
