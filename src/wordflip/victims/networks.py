"""The papers' recurrent classifiers. Padding never reaches a result."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

UNKNOWN = 0
"""The id of a word outside the vocabulary. It also pads."""

_UNITS = 128
_DROPOUT = 0.4
_WORD_DROPOUT = 0.1


class Field(NamedTuple):
    """One field of a batch: (rows, tokens, width) numbers, and which tokens are real."""

    values: Tensor
    mask: Tensor


class WordTable(nn.Module):
    """Given vectors plus learned offsets, kept apart so that training can start afresh."""

    vectors: Tensor

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.register_buffer("vectors", vectors.half())
        self.offsets = nn.Parameter(torch.zeros(vectors.shape))
        self.frozen = False
        """Learn offsets only for the words that were given no vector."""

    def forward(self, ids: Tensor) -> Tensor:
        if self.training:
            ids = ids.masked_fill(torch.rand(ids.shape, device=ids.device) < _WORD_DROPOUT, UNKNOWN)
        vectors = self.vectors[ids].float()
        offsets = nn.functional.embedding(ids, self.offsets, sparse=True)
        if self.frozen:
            offsets = torch.where(vectors.any(dim=-1, keepdim=True), offsets.detach(), offsets)
        return vectors + offsets


class Encoder(nn.Module):
    """A BiLSTM as two plain ones, which are several times faster on a CPU than a packed one.

    The second reads each text reversed within its own length, so padding comes last for both.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(_DROPOUT)
        self.forwards = nn.LSTM(width, _UNITS, batch_first=True)
        self.backwards = nn.LSTM(width, _UNITS, batch_first=True)

    def forward(self, field: Field) -> Field:
        values, mask = self.dropout(field.values), field.mask
        rows = torch.arange(len(mask), device=mask.device)[:, None]
        places = torch.arange(mask.shape[1], device=mask.device)
        mirrored = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - places, places)
        order = (rows * mask.shape[1] + mirrored).flatten()

        def mirror(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, order).view_as(states)

        states = self.forwards(values)[0], mirror(self.backwards(mirror(values))[0])
        return Field(torch.cat(states, dim=-1), mask)


class BiLstm(nn.Module):
    """Conneau et al. (2017) at the size of Zang et al. (2020). A pair is [u; v; |u-v|; u*v]."""

    def __init__(self, width: int, classes: int, pairs: bool, pooling: str) -> None:
        super().__init__()
        self.encoder = Encoder(width)
        self.pooling = pooling
        hidden = [nn.Linear(8 * _UNITS, 2 * _UNITS), nn.ReLU()] if pairs else []
        self.head = nn.Sequential(*hidden, nn.Dropout(_DROPOUT), nn.Linear(2 * _UNITS, classes))

    def forward(self, *fields: Field) -> Tensor:
        return self.classify([_pool(self.encoder(field), self.pooling) for field in fields])

    def classify(self, parts: list[Tensor]) -> Tensor:
        """From each field's pooled states."""
        if len(parts) == 2:
            parts = [*parts, (parts[0] - parts[1]).abs(), parts[0] * parts[1]]
        logits: Tensor = self.head(torch.cat(parts, dim=-1))
        return logits


class Bidaf(nn.Module):
    """The attention flow of Seo et al. (2017, eq. 1 and 2), from hypothesis to premise.

    Zhang et al. (2019) did not release their victim, so the pooled head is a reconstruction.
    """

    def __init__(self, width: int, classes: int, pooling: str) -> None:
        super().__init__()
        self.encoder = Encoder(width)
        self.similarity = nn.Linear(6 * _UNITS, 1, bias=False)
        self.modeller = Encoder(8 * _UNITS)
        self.pooling = pooling
        self.head = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(2 * _UNITS, classes))

    def forward(self, premise: Field, hypothesis: Field) -> Tensor:
        u, h = self.encoder(premise).values, self.encoder(hypothesis).values
        for_h, for_u, for_both = self.similarity.weight[0].chunk(3)
        affinity = (h @ for_h)[:, :, None] + (u @ for_u)[:, None] + (h * for_both) @ u.mT
        affinity = affinity.masked_fill(~premise.mask[:, None], -torch.inf)
        attended = affinity.softmax(dim=2) @ u
        salience = affinity.amax(dim=2).masked_fill(~hypothesis.mask, -torch.inf).softmax(dim=1)
        gist = salience[:, None] @ h
        flow = Field(torch.cat([h, attended, h * attended, h * gist], dim=-1), hypothesis.mask)
        logits: Tensor = self.head(_pool(self.modeller(flow), self.pooling))
        return logits


def _pool(field: Field, pooling: str) -> Tensor:
    mask = field.mask[:, :, None]
    if pooling == "mean":
        return (field.values * mask).sum(dim=1) / mask.sum(dim=1)
    return field.values.masked_fill(~mask, -torch.inf).max(dim=1).values
