"""A BiLSTM or BiDAF that `wordflip train` made: its words, its network and its folder."""

import json
import re
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from wordflip.errors import InputError
from wordflip.pretrained import first_line, length_batches, pick_device
from wordflip.victims.base import GradientQuery, Input, Probabilities, Vectors, WhiteBoxVictim
from wordflip.victims.card import Card
from wordflip.victims.fingerprints import digest
from wordflip.victims.networks import UNKNOWN, Bidaf, BiLstm, Field, WordTable
from wordflip.victims.prefixes import pool_states

WEIGHTS, VOCABULARY = "model.safetensors", "vocabulary.json"
UNKNOWN_WORD = "[unk]"

# Part of the folder's format: a saved model must keep reading texts as it did in training.
# It cuts as GloVe's corpus was cut: "ca n't", "it 's".
_TOKEN = re.compile(r"(?i)\[unk]|\w+(?=n't\b)|n't\b|'(?:s|re|ve|ll|d|m)\b|\w+|\S")
_LINE_BREAK = re.compile(r"<br ?/?>")
_BATCH_TOKENS = 4096
_BATCH_PADDING = 256

_WORTH_SHARING = 48
"""With fewer texts, stepping from Python costs more than their shared beginnings save."""


def find_tokens(text: str, most: int | None = None) -> list[re.Match[str]]:
    """The first tokens of a text, at their offsets in it."""
    plain = _LINE_BREAK.sub(lambda tag: " " * len(tag[0]), text).replace("\u2019", "'")
    return list(islice(_TOKEN.finditer(plain), most))


def fields_of(item: Input) -> tuple[str, ...]:
    return (item,) if isinstance(item, str) else item


class RecurrentVictim(WhiteBoxVictim):
    """A new one has untrained weights. `words[0]` stands for every unknown word."""

    def __init__(
        self, card: Card, words: list[str], vectors: Tensor, name: str, device: str | None = None
    ) -> None:
        self.card, self.words, self.name = card, words, name
        self.labels = list(card.labels)
        self._ids = {word: index for index, word in enumerate(words)}
        width, classes = vectors.shape[1], len(card.labels)
        self.table = WordTable(vectors)
        self.network = (
            Bidaf(width, classes, card.pooling)
            if card.arch == "bidaf"
            else BiLstm(width, classes, card.pairs, card.pooling)
        )
        # Apple's GPUs lack the sparse updates that training uses, and gain little at this size.
        self.device = (
            "cpu" if device is None and pick_device(None) == "mps" else pick_device(device)
        )
        self.model = nn.ModuleDict({"table": self.table, "network": self.network})
        self.model.to(self.device).eval()

    @classmethod
    def load(cls, folder: Path, card: Card, device: str | None = None) -> Self:
        try:
            weights = load_file(folder / WEIGHTS)
            words = json.loads((folder / VOCABULARY).read_bytes())
            if len(words) != len(weights["table.vectors"]):
                raise ValueError("its words do not match its vectors")
            victim = cls(card, words, weights["table.vectors"], str(folder), device)
            victim.model.load_state_dict(weights)
        except InputError:
            raise
        except (OSError, SafetensorError, ValueError, KeyError, TypeError, RuntimeError) as error:
            raise InputError(f"The model in {folder} is damaged: {first_line(error)}") from error
        return victim

    def save(self, folder: Path) -> None:
        """All but the card."""
        weights = {key: value.cpu().clone() for key, value in self.model.state_dict().items()}
        save_file(weights, folder / WEIGHTS)
        (folder / VOCABULARY).write_text(json.dumps(self.words), encoding="utf-8")

    def score(self, inputs: Sequence[Input]) -> Probabilities:
        worth_sharing = len(inputs) >= _WORTH_SHARING
        with torch.no_grad():
            if isinstance(self.network, BiLstm) and self.device == "cpu" and worth_sharing:
                fields = zip(*map(self._encode, inputs), strict=True)
                logits = self.network.classify([self._pool_shared(texts) for texts in fields])
            else:
                logits = self.logits(inputs)
        return logits.cpu().double().softmax(dim=1).numpy()

    def logits(self, inputs: Sequence[Input]) -> Tensor:
        encoded = [self._encode(item) for item in inputs]
        batches = self._batches(encoded)
        parts = [self.network(*self._embed([encoded[i] for i in batch])) for batch in batches]
        return torch.cat(parts)[np.argsort(np.concatenate(batches))]

    def fingerprint(self) -> str:
        weights = {key: value.cpu().numpy() for key, value in self.model.state_dict().items()}
        return digest([self.card.pooling, self.card.max_tokens, " ".join(self.words), weights])

    def visible_length(self, item: Input, field: int) -> int | None:
        most = self.card.max_tokens
        tokens = find_tokens(fields_of(item)[field], most + 1)
        return tokens[most - 1].end() if len(tokens) > most else None

    def knows(self, word: str) -> bool:
        return UNKNOWN not in self._token_ids(word)

    def embed(self, words: Sequence[str]) -> Vectors:
        pieces = [
            [known] if (known := self._ids.get(word)) else self._token_ids(word) for word in words
        ]
        sizes = np.array([len(ids) for ids in pieces], dtype=np.int64)
        flat = torch.tensor([id_ for ids in pieces for id_ in ids], dtype=torch.long)
        with torch.no_grad():
            vectors = self.table(flat.to(self.device)).cpu()
        starts = torch.from_numpy(sizes.cumsum() - sizes)
        return nn.functional.embedding_bag(torch.arange(len(flat)), vectors, starts).numpy()

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Vectors]:
        encoded = [self._encode(query.item) for query in queries]
        answers: dict[int, Vectors] = {}
        for batch in self._batches(encoded):
            by_field = self._token_gradients(
                [encoded[index] for index in batch], [queries[index] for index in batch]
            )
            for row, index in enumerate(batch):
                query = queries[index]
                tokens = find_tokens(fields_of(query.item)[query.field], self.card.max_tokens)
                starts, ends = np.array([token.span() for token in tokens]).reshape(-1, 2).T
                spans = np.array(query.spans).reshape(-1, 2)
                covers = (starts < spans[:, 1:]) & (ends > spans[:, :1])
                gradient = by_field[query.field][row, : len(tokens)]
                answers[index] = covers.astype(np.float32) @ gradient
        return [answers[index] for index in range(len(queries))]

    def _token_gradients(
        self, encoded: list[list[list[int]]], queries: list[GradientQuery]
    ) -> list[Vectors]:
        fields = [
            Field(values.detach().requires_grad_(), mask) for values, mask in self._embed(encoded)
        ]
        rows = range(len(queries))
        # cuDNN differentiates an LSTM in training mode only.
        with torch.enable_grad(), torch.backends.cudnn.flags(enabled=False):
            logits = self.network(*fields)
            margins = (
                logits[rows, [query.toward for query in queries]]
                - logits[rows, [query.away for query in queries]]
            )
            gradients = torch.autograd.grad(margins.sum(), [field.values for field in fields])
        return [gradient.cpu().numpy() for gradient in gradients]

    def _encode(self, item: Input) -> list[list[int]]:
        if isinstance(item, str) == self.card.pairs:
            wanted = "premise and hypothesis pairs" if self.card.pairs else "single texts"
            raise InputError(f"{self.name} was trained on {wanted}, and this data has none.")
        return [self._token_ids(text) for text in fields_of(item)]

    def _token_ids(self, text: str) -> list[int]:
        tokens = find_tokens(text, self.card.max_tokens)
        return [self._ids.get(token[0].lower(), UNKNOWN) for token in tokens] or [UNKNOWN]

    def _batches(self, encoded: list[list[list[int]]]) -> list[list[int]]:
        lengths = [sum(map(len, fields)) for fields in encoded]
        return list(length_batches(lengths, _BATCH_TOKENS, _BATCH_PADDING))

    def _embed(self, encoded: list[list[list[int]]]) -> list[Field]:
        fields = []
        for texts in zip(*encoded, strict=True):
            ids = torch.from_numpy(_padded(texts)).to(self.device)
            fields.append(Field(self.table(ids.masked_fill(ids < 0, UNKNOWN)), ids >= 0))
        return fields

    def _pool_shared(self, texts: Sequence[list[int]]) -> Tensor:
        """What the encoder and pooling give for one field, at a fraction of the work on a CPU."""
        encoder, halves = self.network.encoder, []
        for lstm, step in ((encoder.forwards, 1), (encoder.backwards, -1)):
            ids = _padded([text[::step] for text in texts])
            words, ids[ids >= 0] = np.unique(ids[ids >= 0], return_inverse=True)
            vectors = self.table(torch.from_numpy(words))
            halves.append(pool_states(lstm, vectors, ids, self.card.pooling))
        return torch.cat(halves, dim=1)


def _padded(texts: Sequence[list[int]]) -> NDArray[np.int64]:
    """A row for each text, filled up with -1."""
    lengths = np.array([len(ids) for ids in texts])
    padded = np.full((len(texts), lengths.max()), -1, dtype=np.int64)
    padded[np.arange(lengths.max()) < lengths[:, None]] = list(chain.from_iterable(texts))
    return padded
