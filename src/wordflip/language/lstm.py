"""The paper's forward and backward word-level LSTM language models, and their folder."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
import torch
from pydantic import BaseModel, PositiveInt, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from wordflip.errors import InputError
from wordflip.language.base import Branches, Gap, LogProbabilities
from wordflip.language.settings import LSTM_MANIFEST
from wordflip.pretrained import first_line, pick_device
from wordflip.text.tokens import straighten, tokenise

_WEIGHTS = "model.safetensors"
_CHUNK = 64
EDGE, UNKNOWN = 0, 1
"""The tokens before the words': either end of a text, and any word outside the vocabulary."""


class Layout(BaseModel):
    """`language_model.json`."""

    format_version: Literal[1] = 1
    units: PositiveInt
    layers: PositiveInt
    words: list[str]


def split_words(text: str) -> list[str]:
    return [straighten(token.text).lower() for token in tokenise(text) if token.kind != "markup"]


class Direction(torch.nn.Module):
    """One language model. Its head shares the embedding's weights."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        size = len(layout.words) + 2
        self.embedding = torch.nn.Embedding(size, layout.units)
        torch.nn.init.uniform_(self.embedding.weight, -0.1, 0.1)
        self.lstm = torch.nn.LSTM(layout.units, layout.units, layout.layers, batch_first=True)
        self.bias = torch.nn.Parameter(torch.zeros(size))

    def read(
        self, tokens: torch.Tensor, memory: tuple[torch.Tensor, ...] | None = None
    ) -> tuple[torch.Tensor, tuple[torch.Tensor, ...]]:
        states, memory = self.lstm(self.embedding(tokens), memory)
        return states, memory

    def predict(self, states: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear(states, self.embedding.weight, self.bias).log_softmax(-1)


class LstmModels(torch.nn.Module):
    """LM and LM_b of Zhang et al. (2019), §3.2. LM(x) is the forward model's alone."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.forwards, self.backwards = Direction(layout), Direction(layout)

    @classmethod
    def load(cls, folder: Path, device: str | None = None) -> Self:
        try:
            models = cls(Layout.model_validate_json((folder / LSTM_MANIFEST).read_bytes()))
            models.load_state_dict(load_file(folder / _WEIGHTS))
        except (OSError, ValidationError, SafetensorError, RuntimeError) as error:
            raise InputError(
                f"The language model in {folder} is damaged or from a newer wordflip "
                f"({first_line(error)})."
            ) from error
        return models.to(pick_device(device)).eval().requires_grad_(False)

    def save(self, folder: Path) -> None:
        (folder / _WEIGHTS).write_bytes(self._serialised())
        (folder / LSTM_MANIFEST).write_text(self.layout.model_dump_json(), "utf-8")

    @property
    def words(self) -> Sequence[str]:
        return self.layout.words

    def fingerprint(self, suggesting: bool) -> str:
        manifest = self.layout.model_dump_json().encode()
        return hashlib.sha256(manifest + self._serialised()).hexdigest()

    def encode(self, words: Sequence[str]) -> list[int]:
        return [self._tokens.get(word, UNKNOWN) for word in words]

    def suggest(self, gaps: Sequence[Gap]) -> list[LogProbabilities]:
        return [
            self._next(self.forwards, split_words(gap.left))
            + self._next(self.backwards, split_words(gap.right)[::-1])
            for gap in gaps
        ]

    def score(self, batch: Sequence[Branches]) -> list[LogProbabilities]:
        return [self._score(branches) for branches in batch]

    def _score(self, branches: Branches) -> LogProbabilities:
        """The prefix is read once, and every branch starts from its memory."""
        model = self.forwards
        before, memory = model.read(self._opening(split_words(branches.left)))
        rows = [
            self.encode(split_words(text)) + [EDGE] * branches.ends
            for text in branches.continuations
        ]
        width = max(1, *map(len, rows))
        tokens = torch.tensor([row + [EDGE] * (width - len(row)) for row in rows]).to(self._device)
        chances = torch.empty(tokens.shape, device=self._device)
        chances[:, 0] = model.predict(before[0, -1])[tokens[:, 0]]
        if width > 1:
            memory = tuple(part.repeat(1, len(rows), 1) for part in memory)
            states = model.read(tokens[:, :-1], memory)[0].flatten(0, 1)
            wanted = tokens[:, 1:].reshape(-1, 1)
            parts = [slice(first, first + _CHUNK) for first in range(0, len(wanted), _CHUNK)]
            picked = [model.predict(states[part]).gather(1, wanted[part]) for part in parts]
            chances[:, 1:] = torch.cat(picked).view(len(rows), -1)
        scored = zip(chances.double().cpu().numpy(), rows, strict=True)
        return np.array([each[: len(row)].sum() for each, row in scored])

    def _next(self, model: Direction, words: list[str]) -> LogProbabilities:
        states, _ = model.read(self._opening(words))
        return model.predict(states[0, -1])[UNKNOWN + 1 :].double().cpu().numpy()

    def _opening(self, words: list[str]) -> torch.Tensor:
        return torch.tensor([[EDGE, *self.encode(words)]], device=self._device)

    def _serialised(self) -> bytes:
        return save({name: weight.cpu().clone() for name, weight in self.state_dict().items()})

    @property
    def _device(self) -> torch.device:
        return self.forwards.bias.device

    @cached_property
    def _tokens(self) -> dict[str, int]:
        return {word: token for token, word in enumerate(self.layout.words, UNKNOWN + 1)}
