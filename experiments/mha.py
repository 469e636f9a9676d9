"""The tables and figures of Zhang et al. (2019). The paper's values stand in square brackets."""

from statistics import fmean

import published
from cells import beside, median_of, percent, rate, success, table
from plots import plot_success, success_by_queries

RECIPES = ("genetic", "b-mha", "w-mha")
TASKS = {"imdb": "bilstm", "snli": "bidaf"}


def attack(lab, task, recipe, *, name, model, size=None, **options):
    """Untargeted and without a change cap, as in the paper, which guards only sentiment."""
    if recipe == "genetic":
        options |= {"substitutes": "embedding", "max_change": 1.0}
    else:
        options |= {"set": {"guard": lab.options.guard if task == "imdb" else "off"}}
    return lab.attack(
        f"{name}-mha-{recipe}",
        model,
        task,
        size or lab.options.mha_rows,
        recipe=recipe,
        max_words=100,
        budget=lab.options.mha_budget,
        **options,
    )


def attacks(lab, task, kind, **options):
    size = lab.options.transformer_rows if kind == "transformer" else None
    options |= {"steer": kind == "transformer" and lab.options.steer}
    model = lab.victim(kind, task)
    return {
        recipe: attack(lab, task, recipe, name=kind, model=model, size=size, **options)
        for recipe in RECIPES
    }


def compare(lab, victims):
    lines = []
    for task, kind in victims.items():
        for recipe, run in attacks(lab, task, kind, measure="perplexity").items():
            proposals = [record.search.get("proposals", 0) for record in run.results]
            rates = [record.search.get("acceptance_rate", 0) for record in run.results]
            ours = [
                success(run),
                f"{run.summary.mean_queries:.0f}",
                f"{median_of(run, 'original_perplexity')} to {median_of(run, 'perplexity')}",
                percent(fmean(rates, proposals)) if any(proposals) else "",
            ]
            theirs = published.MHA_ATTACKS[task, recipe] if kind != "transformer" else [None] * 4
            cells = [beside(a, b) if b else a for a, b in zip(ours, theirs, strict=True)]
            changed = percent(run.summary.mean_change_rate)
            lines.append([f"{task}, {kind}", recipe, run.summary.attacked, *cells, changed])
    header = ["Victim", "Attack", "n", "Success, %", "Queries", "Median perplexity"]
    return table([*header, "Accepted, %", "Changed, %"], lines)


def chosen(lab):
    return {task: kind for task, kind in TASKS.items() if task in lab.options.tasks}


def table_1(lab):
    """The three attacks on the paper's victims."""
    return compare(lab, chosen(lab))


def transformers(lab):
    """The three attacks on transformers, which the paper did not try."""
    return compare(lab, dict.fromkeys(lab.options.tasks, "transformer"))


def figure_3(lab):
    """Success against queries."""
    panels = {
        f"{task}, {kind}": {
            recipe: success_by_queries([each.queries for each in run.findings], len(run.results))
            for recipe, run in attacks(lab, task, kind).items()
        }
        for task, kind in chosen(lab).items()
    }
    plot_success(lab.work / "mha-figure-3.png", "Queries", panels)
    return "![](mha-figure-3.png)\n"


def retrained(lab, task, size, recipes):
    """A victim trained on `size` rows, and again with each attack's examples added."""
    arch, rows = TASKS[task], lab.rows(task, "train")[:size]
    name = f"{arch}-{len(rows)}"
    models = {"none": lab.train(f"{task}-{name}", arch, rows)}
    for recipe in recipes:
        found = attack(
            lab,
            task,
            recipe,
            name=f"{name}-train",
            model=models["none"],
            size=lab.options.examples or 250,
            data=rows,
        ).findings
        models[recipe] = lab.retrain(f"{task}-{name}-{recipe}", arch, rows, found)
    return models


def table_3(lab):
    """Success on IMDB, %, after training on each attack's examples."""
    lines = []
    for trained_on, model in retrained(lab, "imdb", lab.options.imdb_size, RECIPES).items():
        runs = [attack(lab, "imdb", recipe, name=model.name, model=model) for recipe in RECIPES]
        theirs = published.MHA_ROBUSTNESS[trained_on]
        lines.append([trained_on, *map(beside, map(success, runs), theirs)])
    return table(["Examples added", *RECIPES], lines)


def table_4(lab):
    """BiDAF's test accuracy on SNLI, %, by the size of its training set."""
    sizes = lab.options.snli_sizes
    lines = {trained_on: [] for trained_on in published.MHA_ACCURACY}
    for size in sizes:
        for trained_on, model in retrained(lab, "snli", size, ("genetic", "w-mha")).items():
            right = lab.accuracy(model, "snli")
            theirs = published.MHA_ACCURACY[trained_on].get(size, "-")
            lines[trained_on].append(beside(rate(right.sum(), len(right)), theirs))
    header = [f"{len(lab.rows('snli', 'train')[:size]):,}" for size in sizes]
    return table(["Examples added", *header], [[name, *cells] for name, cells in lines.items()])


PARTS = (table_1, table_3, table_4, figure_3, transformers)
