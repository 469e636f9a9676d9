"""Training the forward and backward LSTM language models on a corpus."""

import math
import random
from collections import Counter
from collections.abc import Sequence

import torch
from pydantic import BaseModel, ConfigDict, PositiveInt

from wordflip.errors import InputError
from wordflip.language.lstm import EDGE, Direction, Layout, LstmModels, split_words
from wordflip.pretrained import length_batches, pick_device

_LONGEST_PIECE = 100
_BATCH_TOKENS = 512
_HELD_OUT_EVERY = 20
_LEARNING_RATE = 3e-3

Tokens = list[int]


class TrainingSettings(BaseModel):
    """The sizes default to those of the paper's code."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    units: PositiveInt = 300
    layers: PositiveInt = 2
    vocabulary_size: PositiveInt = 50_000
    epochs: PositiveInt = 5
    seed: int = 0
    device: str | None = None


def train_models(
    texts: Sequence[str], settings: TrainingSettings
) -> tuple[LstmModels, dict[str, float]]:
    """The models, each from its best epoch, and their perplexities on every twentieth text."""
    corpus = [words for text in dict.fromkeys(texts) if (words := split_words(text))]
    if len(corpus) < _HELD_OUT_EVERY:
        raise InputError(
            f"A language model needs at least {_HELD_OUT_EVERY} distinct texts, not {len(corpus)}."
        )
    rng = random.Random(settings.seed)
    rng.shuffle(corpus)
    held_out, seen = (
        corpus[: len(corpus) // _HELD_OUT_EVERY],
        corpus[len(corpus) // _HELD_OUT_EVERY :],
    )
    counts = Counter(word for words in seen for word in words)
    # Words that occur once stay out, so that the models learn where unknown words stand.
    common = [word for word, count in counts.most_common(settings.vocabulary_size) if count > 1]
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(rng.getrandbits(32))
        models = LstmModels(Layout(units=settings.units, layers=settings.layers, words=common))
    models.to(pick_device(settings.device))
    perplexities = {}
    for name, model, step in (("forward", models.forwards, 1), ("backward", models.backwards, -1)):
        train, test = (
            _batches([models.encode(words[::step]) for words in part]) for part in (seen, held_out)
        )
        perplexities[name] = _fit(model, train, test, settings.epochs, rng)
    return models.eval().requires_grad_(False), perplexities


def _batches(texts: list[Tokens]) -> list[list[Tokens]]:
    """Long texts go in pieces that overlap by a token, so that each token is predicted once."""
    pieces = [
        [EDGE, *tokens, EDGE][first : first + _LONGEST_PIECE + 1]
        for tokens in texts
        for first in range(0, len(tokens) + 1, _LONGEST_PIECE)
    ]
    batches = length_batches([len(piece) for piece in pieces], _BATCH_TOKENS)
    return [[pieces[index] for index in batch] for batch in batches]


def _fit(
    model: Direction,
    train: list[list[Tokens]],
    test: list[list[Tokens]],
    epochs: int,
    rng: random.Random,
) -> float:
    optimiser = torch.optim.Adam(model.parameters(), _LEARNING_RATE)
    best, best_weights = math.inf, model.state_dict()
    for _ in range(epochs):
        for batch in rng.sample(train, len(train)):
            optimiser.zero_grad()
            _losses(model, batch).mean().backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
        with torch.no_grad():
            loss = torch.cat([_losses(model, batch) for batch in test]).mean().item()
        if loss < best:
            best, best_weights = loss, {k: v.clone() for k, v in model.state_dict().items()}
    model.load_state_dict(best_weights)
    return math.exp(best)


def _losses(model: Direction, batch: list[Tokens]) -> torch.Tensor:
    rows = [torch.tensor(piece, device=model.bias.device) for piece in batch]
    tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
    states, _ = model.read(tokens[:, :-1].clamp_min(EDGE))
    real = tokens[:, 1:] >= 0
    return -model.predict(states[real]).gather(1, tokens[:, 1:][real][:, None])[:, 0]
