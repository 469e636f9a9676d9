"""Success, queries, perplexity and acceptance rate of the genetic attack, b-MHA and w-MHA.

    python benchmarks/mha.py attack sst2 sst2_test.tsv --out runs --rows 1000
    python benchmarks/mha.py cost sst2_test.tsv

Every recipe attacks the same shuffled rows. The same command continues, also with more --rows.
"""

import argparse
import random
import time
from pathlib import Path
from statistics import fmean, median

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

import wordflip
from wordflip.language.base import branches_of, near
from wordflip.language.causal import CausalModel
from wordflip.language.settings import LanguageSettings
from wordflip.runs.data import DataSettings, load_records, load_rows
from wordflip.runs.records import ATTACKED
from wordflip.search.language import LOOKAHEAD
from wordflip.text.words import analyse, count_words
from wordflip.victims.huggingface import HuggingFaceVictim

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
# (victim, fewest and most words, MHA's guard). The paper guards its sentiment task alone.
TASKS = {
    "sst2": (SENTIMENT, 1, 100, "builtin"),
    "imdb": (SENTIMENT, 10, 100, "builtin"),
    "snli": ("cross-encoder/nli-MiniLM2-L6-H768", 1, 100, "off"),
}
RECIPES = ("genetic", "b-mha", "w-mha")


def attack(args: argparse.Namespace) -> None:
    model, shortest, longest, guard = TASKS[args.task]
    rows, records = load_records(args.data, DataSettings())
    kept = [
        record
        for row, record in zip(rows, records, strict=True)
        if shortest <= count_words(row.text) <= longest
    ]
    random.Random(0).shuffle(kept)
    victim = HuggingFaceVictim.load(model)
    print("| Recipe | n | Success (95%) | Mean queries | Changed | Perplexity | Acceptance |")
    print("|---|---|---|---|---|---|---|")
    for recipe in args.recipes:
        options = {"vectors": args.vectors} if recipe == "genetic" else {"set": {"guard": guard}}
        run = wordflip.attack(
            victim,
            kept,
            out=args.out / f"{args.task}-{recipe}-{args.budget}",
            recipe=recipe,
            limit=args.rows,
            budget=args.budget,
            steer=args.steer,
            measure="perplexity",
            **options,
        )
        print(f"| {recipe} | {' | '.join(figures(run))} |", flush=True)


def figures(run: wordflip.Run) -> list[str]:
    summary, found = run.summary, run.findings
    attacked = [record for record in run.results if record.outcome in ATTACKED]
    low, high = summary.intervals["success_rate"]
    fewest, most = summary.intervals["mean_queries"]
    proposals = [record.search.get("proposals", 0) for record in attacked]
    rates = [record.search.get("acceptance_rate", 0) for record in attacked]
    before, after = (
        median([record.measures[name] for record in found if record.measures[name]] or [np.nan])
        for name in ("original_perplexity", "perplexity")
    )
    return [
        str(summary.attacked),
        f"{summary.success_rate:.0%} ({low:.0%} to {high:.0%})",
        f"{summary.mean_queries:.0f} ± {(most - fewest) / 2:.0f}",
        f"{summary.mean_change_rate:.0%}" if found else "",
        f"{before:.0f} → {after:.0f}",
        f"{np.average(rates, weights=proposals):.0%}" if any(proposals) else "",
    ]


def cost(args: argparse.Namespace) -> None:
    """One replacement step at a random word of each text, with no help from earlier steps."""
    settings, rng = LanguageSettings(device="cpu"), random.Random(0)
    models, plain = settings.make_language_model(), CausalModel(settings.language_model, "cpu")

    def step(left: str, right: str, lookahead: int | None = LOOKAHEAD) -> list[str]:
        (scores,) = models.suggest([near(left, right)])
        texts = [left + models.words[index] + right for index in np.argsort(-scores)[:30]]
        models.score([branches_of(texts, lookahead)])
        return texts

    def from_scratch(texts: list[str]) -> None:
        rows = [torch.tensor([plain.tokenizer.eos_token_id, *t]) for t in plain.encode(texts)]
        tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
        plain.model(tokens, use_cache=False).logits.log_softmax(dim=-1)

    step("warm ", " up")
    spent: dict[str, list[tuple[float, float]]] = {"from scratch": [], "default": [], "exact": []}
    for row in rng.sample(load_rows(args.data, DataSettings()), args.rows):
        word = rng.choice(analyse(row.text))
        sides = row.text[: word.start], row.text[word.end :]
        jobs = [(from_scratch, [step(*sides)]), (step, sides), (step, [*sides, None])]
        for costs, (job, inputs) in zip(spent.values(), jobs, strict=True):
            started = time.process_time()
            with FlopCounterMode(display=False) as counter:
                job(*inputs)
            costs.append((counter.get_total_flops(), time.process_time() - started))
    for name, costs in spent.items():
        flops, seconds = np.sum(costs, axis=0) / np.sum(spent["from scratch"], axis=0)
        each = fmean(cost for cost, _ in costs) / 1e9
        print(f"{name:<13}{each:6.1f} GFLOP a step; share {flops:.2f}, of CPU time {seconds:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    attacking = commands.add_parser("attack")
    attacking.add_argument("task", choices=TASKS)
    attacking.add_argument("data", type=Path)
    attacking.add_argument("--out", type=Path, required=True)
    attacking.add_argument("--rows", type=int, default=100, help="misclassified ones included")
    attacking.add_argument("--budget", type=int, default=1500)
    attacking.add_argument("--recipes", nargs="+", choices=RECIPES, default=RECIPES)
    attacking.add_argument("--vectors", help="for the genetic attack")
    attacking.add_argument("--steer", action="store_true", help="search on an int8 copy")
    attacking.set_defaults(run=attack)
    costing = commands.add_parser("cost")
    costing.add_argument("data", type=Path)
    costing.add_argument("--rows", type=int, default=12)
    costing.set_defaults(run=cost)
    arguments = parser.parse_args()
    arguments.run(arguments)
