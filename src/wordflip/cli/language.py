"""`wordflip train-lm`."""

from typing import Annotated, Any

import typer

import wordflip
from wordflip.cli import options as groups
from wordflip.errors import InputError

_TRAINING = groups.Group(
    "Training",
    {
        "units": groups.Option(int, "N", "Of each LSTM layer. Default 300."),
        "layers": groups.Option(int, "N", "Default 2."),
        "vocabulary_size": groups.Option(int, "N", "The most words. Default 50000."),
        "epochs": groups.Option(int, "N", "The best one is kept. Default 5."),
        "seed": groups.Option(int, "N", "Default 0."),
    },
)


@groups.with_options(groups.DATA.without("text", "edit"), _TRAINING, groups.DEVICE)
def train_lm(
    out: Annotated[str, typer.Option(metavar="DIR", help="A new folder for the models.")],
    **options: Any,
) -> None:
    """Train MHA's forward and backward LSTM language models on your own texts."""
    if options["data"] is None:
        raise InputError("Give --data FILE, with the texts to learn from.")
    for direction, perplexity in wordflip.train_lm(out=out, **options).items():
        print(f"Held-out perplexity, {direction}: {perplexity:.1f}")
    print(f"Use the models with --language-model {out}")
