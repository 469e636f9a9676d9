"""How badly an edit breaks its sentence, by a left-to-right language model.

Perplexity is no use here: it prefers short texts and common words. A wrong form, a broken idiom or
a missing word shows instead in the words that follow, which the model no longer expects.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from math import inf
from typing import NamedTuple

from wordflip.pretrained import length_batches, load_pretrained

_FOLLOWING = 4
"""Tokens after a change whose surprise counts."""
_OWN_WEIGHT = 0.25
"""The new words' own surprise counts for less, since a rare word is no fault."""
_SWAP_LIMIT = 6.5
_INSERT_OR_DELETE_LIMIT = 3.0
"""Nats of added surprise that a sound edit stays under."""
_MOST_TOKENS = 256
"""No passage of English needs more, so one that does is not fluent."""


class _Site(NamedTuple):
    """Where one change stands among a text's tokens."""

    own: range
    following: range


class Disruption:
    def __init__(self, name: str, device: str | None) -> None:
        self._tokenizer, self._model = load_pretrained("AutoModelForCausalLM", name, device)

    def measure(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each (before, after), its worst change's added surprise, as a share of the limit."""
        encoded = [(self._encode(before), self._encode(after)) for before, after in pairs]
        readable = [max(map(len, ids)) <= _MOST_TOKENS for ids in encoded]
        changes = [_align(*ids) if ok else [] for ids, ok in zip(encoded, readable, strict=True)]
        requests = [
            (ids[side], sorted({i for change in found for span in change[side] for i in span}))
            for ids, found in zip(encoded, changes, strict=True)
            for side in (0, 1)
        ]
        surprises = self._surprises(requests)
        return [
            max((_share_of_limit(*change, old, new) for change in found), default=0.0)
            if ok
            else inf
            for ok, found, old, new in zip(
                readable, changes, surprises[::2], surprises[1::2], strict=True
            )
        ]

    def _encode(self, text: str) -> list[int]:
        """With a capital and a full stop, so that a lost beginning or end is a surprise too."""
        sentence = text[:1].upper() + text[1:] + ("." if text[-1:].isalnum() else "")
        start = self._tokenizer.bos_token_id
        return [
            self._tokenizer.eos_token_id if start is None else start,
            *self._tokenizer(sentence, add_special_tokens=False)["input_ids"],
        ]

    def _surprises(self, requests: Sequence[tuple[list[int], list[int]]]) -> list[dict[int, float]]:
        """-log p of the tokens at the given places. Only they pass the costly output layer."""
        import torch

        model = self._model
        rows = [torch.tensor(ids[: max(places, default=0) + 1]) for ids, places in requests]
        surprises: list[dict[int, float]] = [{} for _ in requests]
        for batch in length_batches([len(row) for row in rows]):
            ids = torch.nn.utils.rnn.pad_sequence([rows[i] for i in batch], batch_first=True)
            cells = [(row, place) for row, i in enumerate(batch) for place in requests[i][1]]
            row, place = torch.tensor(cells, dtype=torch.long).reshape(-1, 2).T
            ids = ids.to(model.device)
            with torch.inference_mode():
                states = model.base_model(ids, use_cache=False).last_hidden_state
                logits = model.get_output_embeddings()(states[row, place - 1])
                losses = torch.nn.functional.cross_entropy(
                    logits, ids[row, place], reduction="none"
                )
            for (in_batch, at), loss in zip(cells, losses.tolist(), strict=True):
                surprises[batch[in_batch]][at] = loss
        return surprises


def _align(old: Sequence[int], new: Sequence[int]) -> list[tuple[_Site, _Site]]:
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    changes = []
    i = j = 0
    for a, b, size in blocks:
        if (a, b) != (i, j):
            reach = min(size, _FOLLOWING)
            changes.append(
                (_Site(range(i, a), range(a, a + reach)), _Site(range(j, b), range(b, b + reach)))
            )
        i, j = a + size, b + size
    return changes


def _share_of_limit(
    old: _Site, new: _Site, before: dict[int, float], after: dict[int, float]
) -> float:
    own = sum(after[i] for i in new.own) - sum(before[i] for i in old.own)
    following = sum(after[i] for i in new.following) - sum(before[i] for i in old.following)
    limit = _SWAP_LIMIT if old.own and new.own else _INSERT_OR_DELETE_LIMIT
    return max(0.0, following + _OWN_WEIGHT * max(0.0, own)) / limit
