"""A left-to-right transformer that reads a prefix once for all the texts that share it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from wordflip.errors import InputError
from wordflip.language.base import Branches, LogProbabilities
from wordflip.pretrained import first_line, length_batches, load_pretrained

_NODES = 384
"""Branches per pass stop at about this many tokens, as attention grows with their square."""

_HEAD_ROWS = 256


@dataclass
class _Tree:
    """Token sequences that share their beginnings. A node attends to its ancestors alone."""

    tokens: list[int]
    parents: list[int]
    depths: list[int]
    children: dict[tuple[int, int], int] = field(default_factory=dict)
    predictions: list[tuple[int, int, int]] = field(default_factory=list)
    """(branch, node, the token that follows that node)."""

    @classmethod
    def from_prefix(cls, tokens: list[int]) -> "_Tree":
        return cls(list(tokens), list(range(-1, len(tokens) - 1)), list(range(len(tokens))))

    def add(self, branch: int, node: int, tokens: list[int]) -> None:
        """A branch's last token is predicted, but need not be read."""
        for count, token in enumerate(tokens, 1):
            self.predictions.append((branch, node, token))
            if count < len(tokens):
                if (node, token) not in self.children:
                    self.children[node, token] = len(self.tokens)
                    self.tokens.append(token)
                    self.parents.append(node)
                    self.depths.append(self.depths[node] + 1)
                node = self.children[node, token]

    def visible(self) -> torch.Tensor:
        seen = np.eye(len(self.tokens), dtype=bool)
        for node, parent in enumerate(self.parents[1:], 1):
            seen[node] |= seen[parent]
        return torch.from_numpy(seen)


class CausalModel:
    """All branches of a text go through in one pass, over one copy of the prefix's keys and values.

    Only trees of one size share a batch: padding would let a row's scores depend on other rows.
    """

    def __init__(self, name: str, device: str | None = None) -> None:
        self.tokenizer, self.model = load_pretrained("AutoModelForCausalLM", name, device)
        self.head = self.model.get_output_embeddings()
        self._end = self.tokenizer.eos_token_id
        bos = self.tokenizer.bos_token_id
        self._start = self._end if bos is None else bos
        self._window = getattr(self.model.config, "max_position_embeddings", 1024)
        self._check(name)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        encoded = self.tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True)
        return list(encoded["input_ids"])

    def next_states(self, lefts: Sequence[str]) -> list[torch.Tensor]:
        """What the head reads to predict the token after each text."""
        trees = [_Tree.from_prefix(self._prefix(left)) for left in lefts]
        return [states[-1] for states in self._read(trees)]

    def score(self, batch: Sequence[Branches]) -> list[LogProbabilities]:
        owned = [(index, tree) for index, each in enumerate(batch) for tree in self._trees(each)]
        totals = [np.zeros(len(each.continuations)) for each in batch]
        states = self._read([tree for _, tree in owned])
        starts = np.cumsum([0, *map(len, states)]).tolist()
        wanted = [
            (index, branch, start + node, token)
            for (index, tree), start in zip(owned, starts, strict=False)
            for branch, node, token in tree.predictions
        ]
        if wanted:
            _, _, nodes, tokens = np.array(wanted).T
            chances = self._log_chances(torch.cat(states), nodes, tokens)
            for (index, branch, _, _), chance in zip(wanted, chances.tolist(), strict=True):
                totals[index][branch] += chance
        return totals

    def _prefix(self, left: str) -> list[int]:
        return [self._start, *self.encode([left])[0][-(self._window // 2) :]]

    def _trees(self, branches: Branches) -> list[_Tree]:
        prefix = self._prefix(branches.left)
        trees = [_Tree.from_prefix(prefix)]
        for branch, tokens in enumerate(self.encode(branches.continuations)):
            if len(trees[-1].tokens) - len(prefix) > _NODES:
                trees.append(_Tree.from_prefix(prefix))
            ending = [self._end] * branches.ends
            trees[-1].add(branch, len(prefix) - 1, (tokens + ending)[: self._window - len(prefix)])
        return trees

    @torch.inference_mode()
    def _read(self, trees: list[_Tree]) -> list[torch.Tensor]:
        device = self.model.device
        states: dict[int, torch.Tensor] = {}
        for batch in length_batches([len(tree.tokens) for tree in trees], max_padding=0):
            hidden = ~torch.stack([trees[index].visible() for index in batch])[:, None]
            output = self.model.base_model(
                input_ids=torch.tensor([trees[index].tokens for index in batch], device=device),
                position_ids=torch.tensor([trees[index].depths for index in batch], device=device),
                attention_mask=(hidden * torch.finfo(torch.float32).min).to(device),
                use_cache=False,
            )
            states.update(zip(batch, output.last_hidden_state, strict=True))
        return [states[index] for index in range(len(trees))]

    @torch.inference_mode()
    def _log_chances(
        self, states: torch.Tensor, nodes: np.ndarray, tokens: np.ndarray
    ) -> LogProbabilities:
        """The head is as dear as the rest of a small model: it takes all trees, but no prefix."""
        needed, rows = np.unique(nodes, return_inverse=True)
        chances = np.zeros(len(nodes))
        for first in range(0, len(needed), _HEAD_ROWS):
            logits = self.head(states[needed[first : first + _HEAD_ROWS]])
            here = (rows >= first) & (rows < first + _HEAD_ROWS)
            chosen = logits.log_softmax(dim=1)[rows[here] - first, tokens[here]]
            chances[here] = chosen.cpu().numpy()
        return chances

    def _check(self, name: str) -> None:
        """Not every architecture honours a tree's mask and positions, or has a plain head."""
        sample = Branches("It was", (" not so good", " a long day"), ends=True)
        try:
            tokens = self._prefix(sample.left)
            first = len(tokens)
            tokens += [*self.encode(sample.continuations)[1], self._end]
            with torch.inference_mode():
                logits = self.model(torch.tensor([tokens], device=self.model.device)).logits[0]
            plain = logits.log_softmax(dim=1)[range(first - 1, len(tokens) - 1), tokens[first:]]
            if abs(self.score([sample])[0][1] - plain.sum().item()) > 0.01:
                raise ValueError("it cannot share a prefix between texts")
        except (ValueError, TypeError, RuntimeError, IndexError) as error:
            raise InputError(
                f"'{name}' cannot serve as --language-model ({first_line(error)}); "
                "choose a left-to-right model like GPT-2 or Llama."
            ) from error
