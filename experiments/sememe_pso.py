"""The tables and figures of Zang et al. (2020). The paper's values stand in square brackets."""

from itertools import product

import published
from cells import beside, cost, median_of, percent, rate, success, table
from plots import plot_success

import wordflip
from wordflip.engine.builders import choose_builder
from wordflip.engine.settings import Settings
from wordflip.text.words import analyse

TASKS = ("imdb", "sst2", "snli")
VICTIMS = ("bilstm", "transformer")
HEADLINE = (("embedding", "genetic"), ("synonym", "greedy"), ("sememe", "pso"))
PROTOCOL = {"min_words": 10, "max_words": 100, "cap_afterwards": True}
# The authors' code at publication, their code today, and the paper's text.
MUTATIONS = ("gain", "greedy", "random")


def attack(lab, kind, task, pair, *, name="", model=None, size=None, **options):
    """One cell of Table 3, unless the arguments vary it."""
    transformer = kind == "transformer"
    if transformer and task == "imdb":
        options["max_words"] = lab.options.review_words
    if pair[1] == "pso":
        options["set"] = {"mutation": lab.options.mutation} | options.get("set", {})
    return lab.attack(
        "-".join([kind, *pair, *filter(None, [name])]),
        model or lab.victim(kind, task),
        task,
        size or (lab.options.transformer_rows if transformer else lab.options.rows),
        substitutes=pair[0],
        search=pair[1],
        target_map="snli" if task == "snli" else None,
        budget=lab.options.transformer_budget if transformer else lab.options.budget,
        steer=transformer and lab.options.steer,
        **PROTOCOL | options,
    )


def grid(lab, pairs, cell):
    """A line for each victim and pair, and a column for each data set."""
    lines = [
        [kind, " + ".join(pair), *(cell(kind, task, pair) for task in lab.options.tasks)]
        for kind, pair in product(lab.options.victims, pairs)
        if pair in HEADLINE or kind not in lab.options.headline_only
    ]
    return table(["Victim", "Attack", *lab.options.tasks], lines)


def paper(figures, kind, task, pair):
    return figures[pair][VICTIMS.index(kind)][TASKS.index(task)]


def table_1(lab):
    """Test accuracy, %."""
    lines = []
    for kind, task in product(lab.options.victims, lab.options.tasks):
        size = lab.options.accuracy_rows if kind == "transformer" else None
        right = lab.accuracy(lab.victim(kind, task), task, size)
        ours = beside(rate(right.sum(), len(right)), published.ACCURACY[kind][TASKS.index(task)])
        lines.append([kind, task, f"{len(right):,}", ours])
    return table(["Victim", "Data", "n", "Accuracy"], lines)


def table_3(lab):
    """Attack success, %."""

    def cell(*where):
        return beside(success(attack(lab, *where)), paper(published.SUCCESS, *where))

    return grid(lab, published.SUCCESS, cell)


def table_4(lab, pairs=HEADLINE):
    """Words changed, %; rise in grammar errors, %; median perplexity (the paper's is a mean)."""

    def cell(*where):
        run = attack(lab, *where, measure="perplexity", grammar=lab.options.grammar)
        ours = (
            percent(run.summary.mean_change_rate),
            percent(run.summary.measures.get("grammar_error_increase")),
            median_of(run, "perplexity"),
        )
        theirs = (published.CHANGED, published.GRAMMAR, published.PERPLEXITY)
        return "; ".join(beside(a, paper(b, *where)) for a, b in zip(ours, theirs, strict=True))

    return grid(lab, pairs, cell)


def table_6(lab):
    """Substitutes per content word of the attacked texts."""
    lines = []
    for source, theirs in published.SUBSTITUTES.items():
        cells = []
        for task in lab.options.tasks:
            run = attack(lab, "bilstm", task, (source, "greedy"))
            texts = [record.original for record in run.results]
            spaces = choose_builder(Settings(**run.manifest.settings), bool).build(texts)
            words = sum(word.editable for text in texts for word in analyse(text))
            mean = sum(space.sizes.sum() for space in spaces) / words
            cells.append(beside(f"{mean:.1f}", theirs[TASKS.index(task)]))
        lines.append([source, *cells])
    return table(["Source", *lab.options.tasks], lines)


def table_8(lab):
    """The other victim's accuracy on the examples, %. Lower transfers better."""

    def cell(kind, task, pair):
        (other,) = set(VICTIMS) - {kind}
        result = wordflip.transfer(attack(lab, kind, task, pair), lab.victim(other, task))
        right = sum(each.adversarial_right for each in result.results)
        return beside(rate(right, result.findings), paper(published.TRANSFER, kind, task, pair))

    return grid(lab, HEADLINE, cell)


def table_9(lab):
    """Success on the SST-2 BiLSTM, %, and its change after training on each attack's examples."""
    rows, base = lab.rows("sst2", "train"), lab.victim("bilstm", "sst2")
    wanted = lab.options.examples or len(rows) // 10

    def examples(pair, **options):
        size = wanted * lab.options.attempts
        run = attack(lab, "bilstm", "sst2", pair, name="train", size=size, data=rows, **options)
        return run.findings

    sets = {" + ".join(pair): examples(pair) for pair in HEADLINE}
    # The paper's authors chose the valid ones by hand. Here the validity check does.
    judged = examples(HEADLINE[-1], measure="validity")
    sets["sememe + pso, valid"] = [record for record in judged if record.measures["valid"]]
    models = [
        lab.retrain(f"sst2-bilstm-{name.replace(' ', '')}", "bilstm", rows, found[:wanted])
        for name, found in sets.items()
    ]
    lines = [["examples added", 0, *(len(found[:wanted]) for found in sets.values())]]
    accuracies = [percent(lab.accuracy(model, "sst2").mean()) for model in (base, *models)]
    lines.append(["test accuracy", *accuracies])
    for pair in HEADLINE:
        before = attack(lab, "bilstm", "sst2", pair)
        changes = []
        for model, theirs in zip(models, published.AFTER_TRAINING[pair], strict=True):
            after = attack(lab, "bilstm", "sst2", pair, name=model.name, model=model)
            change = 100 * (after.summary.success_rate - before.summary.success_rate)
            changes.append(beside(f"{change:+.1f}", f"{theirs:+.1f}"))
        lines.append([" + ".join(pair), success(before), *changes])
    return table(["Attack", "No training", *sets], lines)


def table_10(lab):
    """Table 4 for the other six pairs."""
    return table_4(lab, [pair for pair in published.SUCCESS if pair not in HEADLINE])


def figure_2(lab):
    """Success on the SST-2 BiLSTM with sememes, %, by the most iterations."""
    names = {"pso": "iterations", "genetic": "generations"}
    return sweep(lab, "figure-2", "Iterations", names, (1, 2, 4, 8, 20))


def figure_3(lab):
    """Success on the SST-2 BiLSTM with sememes, %, by the size of the population."""
    names = {"pso": "particles", "genetic": "population"}
    return sweep(lab, "figure-3", "Population", names, (2, 4, 8, 16, 60))


def sweep(lab, figure, across, names, values):
    runs = {
        search: [
            attack(lab, "bilstm", "sst2", ("sememe", search), name=f"{key}{n}", set={key: n})
            for n in values
        ]
        for search, key in names.items()
    }
    curves = {
        search: (values, [run.summary.success_rate for run in each])
        for search, each in runs.items()
    }
    plot_success(lab.work / f"sememe-pso-{figure}.png", across, {"SST-2, BiLSTM": curves})
    lines = [[search, *map(cost, each)] for search, each in runs.items()]
    return table([across, *values], lines)


def mutations(lab):
    """Sememe + PSO on the BiLSTM with each of its three published mutations: success, %."""

    def cell(mutation, task):
        options = {"name": mutation, "set": {"mutation": mutation}}
        return cost(attack(lab, "bilstm", task, HEADLINE[-1], **options))

    lines = [[each, *(cell(each, task) for task in lab.options.tasks)] for each in MUTATIONS]
    return table(["Mutation", *lab.options.tasks], lines)


TABLES = (table_1, table_3, table_4, table_6, table_8, table_9, table_10)
PARTS = (*TABLES, figure_2, figure_3, mutations)
