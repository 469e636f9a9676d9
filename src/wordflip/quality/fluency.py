"""How likely a left-to-right language model finds a text."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from wordflip.pretrained import length_batches, load_pretrained

_LONGEST_WINDOW = 1024


class Perplexity:
    """exp(mean token loss) of each text on its own, as in Zang et al. (2020).

    A text longer than the model's window is read in windows that overlap by half, so that every
    token counts once.
    """

    def __init__(self, model: str = "openai-community/gpt2", device: str | None = None) -> None:
        self.name = model
        self._device = device

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        return load_pretrained("AutoModelForCausalLM", self.name, self._device)

    def score(self, texts: Sequence[str]) -> list[float | None]:
        """None for a text of under two tokens, in which nothing is predicted."""
        if not texts:
            return []
        import torch

        tokenizer, model = self._loaded
        size = min(_LONGEST_WINDOW, getattr(model.config, "max_position_embeddings", math.inf))
        windows = [
            (index, *window)
            for index, ids in enumerate(tokenizer(list(texts))["input_ids"])
            for window in _windows(ids, int(size))
        ]
        losses: list[list[float]] = [[] for _ in texts]
        for batch in length_batches([len(ids) for _, ids, _ in windows]):
            rows = [torch.tensor(windows[i][1], device=model.device) for i in batch]
            # No mask is needed: a token sees only what stands to its left, and padding follows.
            with torch.inference_mode():
                logits = model(torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)).logits
            for i, ids, predictions in zip(batch, rows, logits, strict=True):
                index, _, first = windows[i]
                losses[index] += torch.nn.functional.cross_entropy(
                    predictions[first - 1 : len(ids) - 1], ids[first:], reduction="none"
                ).tolist()
        return [math.exp(math.fsum(loss) / len(loss)) if loss else None for loss in losses]


def _windows(ids: list[int], size: int) -> list[tuple[list[int], int]]:
    """Each window's tokens, and the place of its first token that no earlier window predicts."""
    if len(ids) < 2:
        return []
    step = size // 2
    later = [(ids[new - step : new + step], step) for new in range(size, len(ids), step)]
    return [(ids[:size], 1), *later]
