"""The default search against PSO and the simple baselines, on the same spaces, validity off.

    python benchmarks/search.py DATA_FOLDER sst2 [--rows 60] [--systems pso bayes ...]

Runs are kept under --out and continue where they stopped.
"""

import argparse
from pathlib import Path

import numpy as np
from common import EXAMPLES, NLI_MODEL, OUT, SENTIMENT_MODEL

import wordflip
from wordflip.engine.settings import Settings
from wordflip.victims.base import Victim
from wordflip.victims.loading import load_victim

SYSTEMS = {
    "pso": {"recipe": "sememe-pso"},
    "pso-steered": {"recipe": "sememe-pso", "steer": True},
    "bayes": {},
    "bayes-black-box": {"set": {"gradient": False}, "steer": False},
    "bayes-label-only": {"budget": 1000},
    "beam": {"search": "beam"},
}


class LabelOnly(Victim):
    label_only = True

    def __init__(self, victim):
        self.victim, self.name, self.labels = victim, victim.name, victim.labels

    def score(self, inputs):
        return np.eye(len(self.labels))[self.victim.score(inputs).argmax(axis=1)]

    def fingerprint(self):
        return self.victim.fingerprint()


def workload(name, folder, rows):
    sememes = {"substitutes": "sememe"}
    return {
        "sst2": (
            SENTIMENT_MODEL,
            folder / "sst2_spaces.jsonl.xz",
            {"substitutes": "given", "limit": rows},
        ),
        "snli": (NLI_MODEL, folder / "snli_test.tsv.xz", sememes | {"sample": rows}),
        "imdb": (
            SENTIMENT_MODEL,
            folder / "imdb_test.tsv.xz",
            sememes | {"sample": rows, "min_words": 10, "max_words": 100},
        ),
        "everyday": (SENTIMENT_MODEL, EXAMPLES, sememes | {"limit": rows}),
    }[name]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", choices=["sst2", "snli", "imdb", "everyday"])
    parser.add_argument("--rows", type=int, default=60)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=["pso", "bayes"])
    parser.add_argument("--model", help="in place of the Hub's transformer")
    parser.add_argument("--out", type=Path, default=OUT)
    arguments = parser.parse_args()
    name, data, options = workload(arguments.work, arguments.data, arguments.rows)
    victim = load_victim(arguments.model or name, Settings())
    print(
        "| Search | Flipped | Words changed | Mean queries | To first flip |\n|---|---|---|---|---|"
    )
    for system in arguments.systems:
        run = wordflip.attack(
            LabelOnly(victim) if system.endswith("label-only") else victim,
            data,
            out=arguments.out / f"{arguments.work}-{arguments.rows}-{system}",
            validity="off",
            progress=True,
            **SYSTEMS[system] | options,
        )
        summary = run.summary
        first = np.mean([record.queries_to_first_flip for record in run.findings])
        print(
            f"| {system} | {summary.flipped} of {summary.attacked} "
            f"| {summary.mean_change_rate:.1%} | {summary.mean_queries:.1f} | {first:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
