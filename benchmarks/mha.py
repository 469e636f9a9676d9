"""What an MHA step's language-model work costs, against scoring its candidates from scratch.

python benchmarks/mha.py sst2_test.tsv
"""

import argparse
import random
import time
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from wordflip.language.base import branches_of, near
from wordflip.language.causal import CausalModel
from wordflip.language.settings import LanguageSettings
from wordflip.runs.data import DataSettings, load_rows
from wordflip.search.language import SAMPLING_REACH, Reach
from wordflip.text.words import analyse


def cost(args: argparse.Namespace) -> None:
    """One replacement step at a random word of each text, with no help from earlier steps."""
    settings, rng = LanguageSettings(device="cpu"), random.Random(0)
    models, plain = settings.make_language_model(), CausalModel(settings.language_model, "cpu")

    def step(left: str, right: str, reach: Reach | None = SAMPLING_REACH) -> list[str]:
        (scores,) = models.suggest([near(left, right)])
        texts = [left + models.words[index] + right for index in np.argsort(-scores)[:30]]
        models.score([branches_of(texts, reach)])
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
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=12)
    cost(parser.parse_args())
