"""A Hugging Face sequence classifier, or a plain torch module with such a tokenizer."""

import copy
import hashlib
import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch

from wordflip.errors import InputError, ModelAnswerError
from wordflip.int8 import can_quantise, quantise
from wordflip.pretrained import first_token_only, length_batches, load_pretrained
from wordflip.victims.base import GradientQuery, Input, Probabilities, Vectors, WhiteBoxVictim

_NO_LIMIT = 1_000_000
_LENGTH_STEP = 4


class HuggingFaceVictim(WhiteBoxVictim):
    """Scores in batches of like length. A live model is left as it was found."""

    def __init__(self, model: Any, tokenizer: Any, name: str | None = None) -> None:
        config = getattr(model, "config", None)
        self.name = name or getattr(config, "name_or_path", "") or type(model).__name__
        problem = getattr(config, "problem_type", None)
        self.labels = [str(label) for _, label in sorted(getattr(config, "id2label", {}).items())]
        if problem == "regression" or (
            problem == "multi_label_classification" and len(self.labels) > 1
        ):
            raise InputError(
                f"{self.name} is set up for {problem}, not to choose one class; "
                "wrap it in a function that returns the probability that you want to test."
            )
        if len(self.labels) == 1:
            self.labels = ["0", "1"]
        self.model = model
        self.tokenizer = tokenizer
        self.unknown_token = tokenizer.unk_token or self.unknown_token
        self._weight = next(model.parameters())
        on_cpu = self._weight.device.type == "cpu"
        self.batch_size = 128 if on_cpu else 1024
        self._max_tokens = 1024 if on_cpu else 16384
        self._max_length = _longest_input(model, tokenizer)
        self._takes = set(inspect.signature(model.forward).parameters)
        self._pads = (
            "attention_mask" in self._takes
            and tokenizer.pad_token is not None
            and getattr(config, "pad_token_id", 0) is not None
        )
        # Below this size the casts cost more than the cheaper arithmetic saves.
        wide = getattr(config, "hidden_size", 0) >= 384 and self._weight.dtype == torch.float32
        self.can_estimate = wide and (can_quantise(model) or self._weight.is_cuda)

    @classmethod
    def load(cls, name: str, device: str | None = None) -> Self:
        tokenizer, model = load_pretrained("AutoModelForSequenceClassification", name, device)
        return cls(model, tokenizer, name)

    def score(self, inputs: Sequence[Input]) -> Probabilities:
        return self._score(self.model, inputs)

    def estimate(self, inputs: Sequence[Input]) -> Probabilities:
        return self._score(self._cheap_copy, inputs, stepped=not self._weight.is_cuda)

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr(sorted(self._vocabulary.items())).encode())
        for key, tensor in self.model.state_dict().items():
            if isinstance(tensor, torch.Tensor):
                digest.update(key.encode())
                digest.update(tensor.detach().cpu().flatten().view(torch.uint8).numpy().data)
        return digest.hexdigest()

    def visible_length(self, item: Input, field: int) -> int | None:
        if not self.tokenizer.is_fast:
            return None
        encoding = self._encode([item]).encodings[0]
        if len(encoding.ids) < self._max_length:
            return None
        spans = zip(encoding.offsets, encoding.sequence_ids, strict=True)
        return max((end for (_, end), sequence in spans if sequence == field), default=0)

    def knows(self, word: str) -> bool:
        pieces = self._pieces([word])[0]
        return len(pieces) == 1 and pieces[0] != self.tokenizer.unk_token_id

    @cached_property
    def has_gradients(self) -> bool:
        """Not so for a module without a table of embeddings, or one that detaches its output."""
        try:
            self.gradients([GradientQuery("a", 0, [(0, 1)], toward=0, away=1)])
        except (InputError, RuntimeError, IndexError, ValueError):
            return False
        return True

    def embed(self, words: Sequence[str]) -> Vectors:
        table = self._embedding.weight.detach()
        pieces = self._pieces(words)
        flat = torch.tensor([piece for word in pieces for piece in word], dtype=torch.long)
        starts = torch.tensor(np.cumsum([0, *map(len, pieces)])[:-1])
        means = torch.nn.functional.embedding_bag(
            flat.to(table.device), table, starts.to(table.device)
        )
        return means.float().cpu().numpy()

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Vectors]:
        if not self.tokenizer.is_fast:
            raise InputError(f"Gradients of {self.name} need a fast tokenizer, which has offsets.")
        encoded = self._encode([query.item for query in queries])
        answers: dict[int, Vectors] = {}
        for batch, tensors in self._batches(encoded, stepped=True):
            by_token = self._token_gradients(tensors, [queries[index] for index in batch])
            for row, index in enumerate(batch):
                real = tensors["attention_mask"][row].cpu().numpy() > 0 if self._pads else ...
                query, encoding = queries[index], encoded.encodings[index]
                starts, ends = np.array(encoding.offsets).T
                spans = np.array(query.spans).reshape(-1, 2)
                in_field = np.array([sequence == query.field for sequence in encoding.sequence_ids])
                covers = (starts < spans[:, 1:]) & (ends > spans[:, :1]) & in_field
                answers[index] = covers.astype(np.float32) @ by_token[row][real]
        return [answers[index] for index in range(len(queries))]

    def _token_gradients(self, tensors: dict[str, Any], queries: list[GradientQuery]) -> Vectors:
        embedded: list[torch.Tensor] = []

        def track(_module: Any, _ids: Any, output: torch.Tensor) -> torch.Tensor:
            embedded.append(output.detach().requires_grad_())
            return embedded[-1].clone()

        with (
            _scoring(self.model),
            torch.enable_grad(),
            self._embedding.register_forward_hook(track),
        ):
            logits = self._logits(self.model, tensors)
            margins = [row[q.toward] - row[q.away] for row, q in zip(logits, queries, strict=True)]
            (gradient,) = torch.autograd.grad(torch.stack(margins).sum(), embedded[0])
        return gradient.float().cpu().numpy()

    def _score(self, model: Any, inputs: Sequence[Input], stepped: bool = False) -> Probabilities:
        order, parts = [], []
        with _scoring(model), torch.no_grad():
            for batch, tensors in self._batches(self._encode(inputs), stepped):
                order += batch
                parts.append(self._logits(model, tensors))
        logits = torch.cat(parts).cpu().double()[np.argsort(order)]
        if not logits.isfinite().all():
            raise ModelAnswerError(f"{self.name} returned NaN or infinite logits.")
        self.labels = self.labels or [str(column) for column in range(logits.shape[1])]
        return logits.softmax(dim=1).numpy()

    def _logits(self, model: Any, tensors: dict[str, Any]) -> torch.Tensor:
        named = {key: value for key, value in tensors.items() if key in self._takes}
        output = model(**named) if "input_ids" in named else model(tensors["input_ids"], **named)
        if not isinstance(output, torch.Tensor):
            output = output["logits"] if isinstance(output, dict) else output[0]
        logits: torch.Tensor = output.reshape(len(tensors["input_ids"]), -1)
        # One logit is a sigmoid: the same as two classes with the first held at zero.
        return torch.nn.functional.pad(logits, (1, 0)) if logits.shape[1] == 1 else logits

    def _encode(self, inputs: Sequence[Input]) -> Any:
        limited = self._max_length < _NO_LIMIT
        return self.tokenizer(
            list(inputs), truncation=limited, max_length=self._max_length if limited else None
        )

    def _batches(
        self, encoded: Any, stepped: bool = False
    ) -> Iterator[tuple[list[int], dict[str, Any]]]:
        """If `stepped`, a text's padding follows from its own length, and not from its batch."""
        lengths = [len(ids) for ids in encoded["input_ids"]]
        if stepped and self._pads:
            lengths = [min(n + -n % _LENGTH_STEP, self._max_length) for n in lengths]
        # A decoder without a padding token refuses every batch but one of a single text.
        single = getattr(getattr(self.model, "config", None), "pad_token_id", 0) is None
        padding = self._max_tokens // 20 if self._pads and not stepped else 0
        for batch in length_batches(lengths, 1 if single else self._max_tokens, padding):
            padded = {key: [values[index] for index in batch] for key, values in encoded.items()}
            if self._pads:
                padded = self.tokenizer.pad(padded, "max_length", lengths[batch[-1]])
            yield (
                batch,
                {
                    key: torch.from_numpy(np.array(values, dtype=np.int64)).to(self._weight.device)
                    for key, values in padded.items()
                },
            )

    def _pieces(self, words: Sequence[str]) -> list[list[int]]:
        # Byte-level vocabularies spell a word in mid-sentence with its leading space.
        spaced = [" " + word for word in words]
        return list(self.tokenizer(spaced, add_special_tokens=False)["input_ids"])

    @cached_property
    def _vocabulary(self) -> dict[str, int]:
        return dict(self.tokenizer.get_vocab())

    @cached_property
    def _embedding(self) -> Any:
        if hasattr(self.model, "get_input_embeddings"):
            return self.model.get_input_embeddings()
        for module in self.model.modules():
            if isinstance(module, torch.nn.Embedding):
                return module
        raise InputError(f"{self.name} has no embedding layer to take gradients at.")

    @cached_property
    def _cheap_copy(self) -> Any:
        return copy.deepcopy(self.model).half() if self._weight.is_cuda else quantise(self.model)


def _longest_input(model: Any, tokenizer: Any) -> int:
    positions = getattr(getattr(model, "config", None), "max_position_embeddings", None) or -1
    embeddings = getattr(getattr(model, "base_model", None), "embeddings", None)
    # RoBERTa and its kin number their positions from just past the padding index.
    reserved = getattr(embeddings, "padding_idx", -1) + 1
    limit = positions - reserved if positions > 0 else _NO_LIMIT
    return int(min(limit, tokenizer.model_max_length))


@contextmanager
def _scoring(model: Any) -> Iterator[None]:
    """Dropout off for the duration."""
    training = [module for module in model.modules() if module.training]
    if training:
        model.eval()
    try:
        with first_token_only(model):
            yield
    finally:
        for module in training:
            module.training = True
