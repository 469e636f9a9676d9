"""The tables and figures of Zhang et al. (2019). The paper's values stand in square brackets."""

from statistics import fmean

import published
from cells import beside, cost, median_of, percent, rate, success, table
from plots import plot_success, success_by_queries

RECIPES = ("genetic", "b-mha", "w-mha")
TASKS = {"imdb": "bilstm", "snli": "bidaf"}
POOLING = {"imdb": "mean", "snli": "max"}


def attack(lab, task, recipe, *, name, model, size=None, short=False, **options):
    """Untargeted and without a change cap, as in the paper, which guards only sentiment."""
    if recipe == "genetic":
        options |= {"substitutes": "embedding", "max_change": 1.0}
    else:
        options |= {"set": {"guard": lab.options.guard if task == "imdb" else "off"}}
    if task == "imdb" and lab.options.lm_reviews:
        options["language_model"] = lab.small_language_model()
    words = lab.options.review_words if short and task == "imdb" else 100
    return lab.attack(
        f"{name}-mha-{recipe}" + ("" if words == 100 else f"-{words}-words"),
        model,
        task,
        size or lab.options.mha_rows,
        recipe=recipe,
        max_words=words,
        budget=lab.options.mha_budget,
        **options,
    )


def victim(lab, task, size, recipe=None):
    """A model trained on `size` rows and a recipe's examples, and the number of those."""
    arch, rows = TASKS[task], lab.rows(task, "train")[:size]
    name, pooling = f"{task}-{arch}-{len(rows)}", POOLING[task]
    model = lab.train(name, arch, rows, pooling=pooling)
    if recipe is None:
        return model, 0
    wanted = lab.options.mha_examples
    # MHA flips nearly every row, and the genetic attack far fewer.
    tried = wanted * (lab.options.attempts if recipe == "genetic" else 1)
    options = {"name": f"{model.name}-train", "size": tried, "data": rows, "short": True}
    run = attack(lab, task, recipe, model=model, **options)
    found = run.findings[:wanted]
    return lab.retrain(f"{name}-{recipe}", arch, rows, found, pooling=pooling), len(found)


def attacks(lab, task, kind, **options):
    if kind == "transformer":
        name, model = kind, lab.victim(kind, task)
        options |= {"size": lab.options.transformer_rows, "steer": lab.options.steer, "short": True}
    else:
        model, _ = victim(lab, task, lab.options.imdb_size if task == "imdb" else None)
        name = model.name
    return {
        recipe: attack(lab, task, recipe, name=name, model=model, **options) for recipe in RECIPES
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


def table_3(lab):
    """Success on IMDB, %, after training on each attack's examples."""
    lines = []
    for recipe in (None, *RECIPES):
        trained_on = recipe or "none"
        model, added = victim(lab, "imdb", lab.options.imdb_size, recipe)
        options = {"name": model.name, "model": model, "short": True}
        runs = [attack(lab, "imdb", each, **options) for each in RECIPES]
        theirs = published.MHA_ROBUSTNESS[trained_on]
        accuracy = percent(lab.accuracy(model, "imdb", lab.options.accuracy_rows).mean())
        lines.append([trained_on, added, accuracy, *map(beside, map(cost, runs), theirs)])
    return table(["Examples from", "Added", "Test accuracy", *RECIPES], lines)


def table_4(lab):
    """BiDAF's test accuracy on SNLI, %, by the size of its training set."""
    sizes = lab.options.snli_sizes
    lines = {trained_on: [] for trained_on in published.MHA_ACCURACY}
    for size in sizes:
        for recipe in (None, "genetic", "w-mha"):
            trained_on = recipe or "none"
            model, added = victim(lab, "snli", size, recipe)
            right = lab.accuracy(model, "snli")
            theirs = published.MHA_ACCURACY[trained_on].get(size, "-")
            lines[trained_on].append(
                f"{beside(rate(right.sum(), len(right)), theirs)}, {added} added"
            )
    header = [f"{len(lab.rows('snli', 'train')[:size]):,}" for size in sizes]
    return table(["Examples from", *header], [[name, *cells] for name, cells in lines.items()])


PARTS = (table_1, table_3, table_4, figure_3, transformers)
