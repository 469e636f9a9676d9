"""Test accuracy of a trained BiLSTM, and what hardening it changes.

python benchmarks/training.py TRAIN TEST WORK [--vectors FILE] [--seeds 0 1 2] [--harden]

Models and runs are kept in WORK, and the same command continues from them.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np

import wordflip
from wordflip.engine.settings import Settings
from wordflip.runs.data import load_records, load_rows
from wordflip.victims.loading import load_victim

# Unchecked, so that no word passed through the rules and the fit model that training drew on.
OTHER_ATTACKS = {
    "pso": {"search": "pso", "budget": 500},
    "embedding": {"substitutes": "embedding", "search": "greedy", "validity": "off"},
}


def accuracy(folder: Path, data: list) -> str:
    victim, rows = load_victim(folder, Settings()), load_rows(data, Settings())
    columns = victim.score([row.model_input(row.text) for row in rows]).argmax(axis=1)
    right = [victim.labels[column] == row.label for column, row in zip(columns, rows, strict=True)]
    return f"{np.mean(right):.2%} (n = {len(rows)})"


def harden(model: Path, seed: int, args: argparse.Namespace) -> Path:
    out = args.work / f"{args.harden}-{seed}"
    if not out.exists():
        options = {"method": args.harden, "eval_data": args.test, "eval_rows": args.rows}
        wordflip.harden(model, args.train, out=out, seed=seed, progress=True, **options)
    result = json.loads((out / "hardening.json").read_text())
    for when in ("before", "after"):
        attack = result[when]["attack"]
        print(
            f"seed {seed}, {when}: clean {result[when]['clean_accuracy']:.2%} "
            f"(n = {result['evaluation_rows']}), {attack['search']} flips {attack['flipped']} of "
            f"{attack['attacked']} ({attack['success_rate']:.1%})"
        )
    return out


def attack_otherwise(models: list[Path], name: str, args: argparse.Namespace) -> None:
    for model in models:
        out = args.work / f"{model.name}-{name}"
        run = wordflip.attack(model, args.test, out=out, limit=args.rows, **OTHER_ATTACKS[name])
        summary = run.summary
        print(
            f"{model.name}: {name} flips {summary.flipped} of {summary.attacked} "
            f"({summary.success_rate:.1%}; {summary.lexicon}, validity {summary.validity})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("work", type=Path)
    parser.add_argument("--vectors")
    parser.add_argument("--epochs", type=int, help="of the first training")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--harden", nargs="?", const="rounds", choices=["rounds", "paper"])
    parser.add_argument("--rows", type=int, default=300, help="test rows to attack")
    parser.add_argument("--skip", type=int, default=0, help="test rows to leave out, from the top")
    parser.add_argument("--also", nargs="+", default=[], choices=OTHER_ATTACKS)
    args = parser.parse_args()
    args.test = load_records(args.test, Settings())[1][args.skip :]
    for seed in args.seeds:
        models = [args.work / f"bilstm-{seed}"]
        if not models[0].exists():
            options = {"vectors": args.vectors, "epochs": args.epochs, "seed": seed}
            wordflip.train("bilstm", args.train, out=models[0], progress=True, **options)
        print(f"seed {seed}: test accuracy {accuracy(models[0], args.test)}")
        if args.harden:
            clock, cpu = time.perf_counter(), time.process_time()
            models.append(harden(models[0], seed, args))
            print(
                f"took {time.perf_counter() - clock:.0f} s, {time.process_time() - cpu:.0f} s CPU"
            )
        for name in args.also:
            attack_otherwise(models, name, args)


if __name__ == "__main__":
    main()
