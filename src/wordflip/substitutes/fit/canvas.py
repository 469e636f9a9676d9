"""Many questions to a masked language model in one sequence.

A transformer knows a token's place only by its position id and its neighbours only by the attention
mask. So a substitute need not bring a copy of the sentence: it is one more token that takes the
original's position and reads the other words, while nothing reads it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch

from wordflip.errors import InputError
from wordflip.int8 import quantise
from wordflip.pretrained import length_batches, load_pretrained

# These take position ids and a full attention mask, and have no other notion of distance.
_ARCHITECTURES = ("bert", "distilbert", "roberta", "xlm-roberta", "camembert", "electra", "albert")


@dataclass
class Canvas:
    ids: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    sights: list[tuple[range, Sequence[int]]] = field(default_factory=list)
    asked: list[int] = field(default_factory=list)

    def add(self, ids: Sequence[int], position: int = 0, sees: Sequence[int] = ()) -> range:
        """Append tokens that see each other and `sees`. Returns where they lie."""
        span = range(len(self.ids), len(self.ids) + len(ids))
        self.ids += ids
        self.positions += range(position, position + len(ids))
        self.sights.append((span, sees))
        return span

    def ask(self, index: int) -> int:
        """Ask what belongs at a token. Returns the row of `Answer.log_chances` that will tell."""
        self.asked.append(index)
        return len(self.asked) - 1

    def attention(self) -> torch.Tensor:
        allowed = np.zeros((len(self.ids), len(self.ids)), dtype=bool)
        for span, sees in self.sights:
            allowed[span.start : span.stop, [*span, *sees]] = True
        return torch.from_numpy(allowed)


class Answer(NamedTuple):
    log_chances: np.ndarray[Any, Any]  # by question, then vocabulary item
    states: np.ndarray[Any, Any]  # by depth (input, middle, last), then token


class MaskedModel:
    def __init__(self, name: str, device: str | None) -> None:
        self.tokenizer, self.weights = load_pretrained("AutoModelForMaskedLM", name, device)
        if self.weights.config.model_type not in _ARCHITECTURES:
            raise InputError(
                f"The fit model '{name}' is a {self.weights.config.model_type}, but word fit needs "
                f"one of {', '.join(_ARCHITECTURES)}."
            )
        self._model: Any = quantise(self.weights)
        # RoBERTa counts positions from just past its padding id.
        self._first_position = getattr(self.weights.base_model.embeddings, "padding_idx", -1) + 1

    def answer(self, canvases: Sequence[Canvas]) -> list[Answer]:
        """Only canvases of one length share a batch, since padding would change the scores."""
        answers: dict[int, Answer] = {}
        for batch in length_batches([len(canvas.ids) for canvas in canvases], max_padding=0):
            answers.update(zip(batch, self._answer([canvases[i] for i in batch]), strict=True))
        return [answers[index] for index in range(len(canvases))]

    @torch.inference_mode()
    def _answer(self, canvases: list[Canvas]) -> list[Answer]:
        device = self.weights.device
        rows = [row for row, canvas in enumerate(canvases) for _ in canvas.asked]
        columns = [index for canvas in canvases for index in canvas.asked]

        def keep_asked(_module: Any, _inputs: Any, output: Any) -> None:
            """The head costs half as much as the rest, so it gets only the tokens asked about."""
            output.last_hidden_state = output.last_hidden_state[rows or [0], columns or [0]][None]

        allowed = torch.stack([canvas.attention() for canvas in canvases])[:, None]
        positions = torch.tensor([canvas.positions for canvas in canvases]) + self._first_position
        with self._model.base_model.register_forward_hook(keep_asked):
            output = self._model(
                input_ids=torch.tensor([canvas.ids for canvas in canvases], device=device),
                position_ids=positions.to(device),
                attention_mask=torch.where(allowed, 0.0, -torch.inf).to(device),
                output_hidden_states=True,
            )
        layers = output.hidden_states
        states = torch.stack([layers[0], layers[len(layers) // 2], layers[-1]], dim=1).cpu().numpy()
        log_chances = output.logits[0].log_softmax(dim=-1).cpu().numpy()
        ends = np.cumsum([len(canvas.asked) for canvas in canvases])
        return [Answer(*pair) for pair in zip(np.split(log_chances, ends), states, strict=False)]
