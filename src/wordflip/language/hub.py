"""Language models from the Hugging Face Hub."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch

from wordflip.language.base import Branches, Gap, LogProbabilities
from wordflip.language.causal import CausalModel
from wordflip.pretrained import length_batches, load_pretrained


class HubModels:
    """A causal model, and a masked one in place of the paper's backward model.

    The masked model reads both sides: given the right alone, it would take every gap for the start
    of a text. It is loaded only for `suggest`, which offers the words that are one token in both.
    """

    def __init__(self, causal: str, masked: str, device: str | None = None) -> None:
        self._causal_name, self._masked_name, self._device = causal, masked, device

    @cached_property
    def words(self) -> Sequence[str]:
        return list(self._tokens)

    def fingerprint(self, suggesting: bool) -> str:
        digest = hashlib.sha256()
        for model in [self._causal.model, *([self._masked[1]] if suggesting else [])]:
            for weight in model.parameters():
                digest.update(weight.detach().cpu().contiguous().numpy().data)
        return digest.hexdigest()

    def score(self, batch: Sequence[Branches]) -> list[LogProbabilities]:
        return self._causal.score(batch)

    @torch.inference_mode()
    def suggest(self, gaps: Sequence[Gap]) -> list[LogProbabilities]:
        forward = self._causal.next_states([gap.left.rstrip(" ") for gap in gaps])
        causal_tokens, masked_tokens = self._columns
        return [
            (self._causal.head(state)[causal_tokens] + logits[masked_tokens]).double().cpu().numpy()
            for state, logits in zip(forward, self._mask_logits(gaps), strict=True)
        ]

    def _mask_logits(self, gaps: Sequence[Gap]) -> list[torch.Tensor]:
        tokenizer, model = self._masked
        mask = tokenizer.mask_token
        # A text may itself spell the mask token.
        texts = [mask.join(side.replace(mask, "") for side in gap) for gap in gaps]
        encoded = tokenizer(texts)["input_ids"]
        found: dict[int, torch.Tensor] = {}
        for batch in length_batches([len(tokens) for tokens in encoded], max_padding=0):
            tokens = torch.tensor([encoded[index] for index in batch], device=model.device)
            places = (tokens == tokenizer.mask_token_id).int().argmax(dim=1)

            def masks_only(_: Any, inputs: tuple[torch.Tensor], places: Any = places) -> Any:
                return inputs[0][range(len(places)), places][:, None]

            with model.get_output_embeddings().register_forward_pre_hook(masks_only):
                found.update(zip(batch, model(tokens).logits[:, 0], strict=True))
        return [found[index] for index in range(len(gaps))]

    @cached_property
    def _causal(self) -> CausalModel:
        return CausalModel(self._causal_name, self._device)

    @cached_property
    def _masked(self) -> tuple[Any, Any]:
        return load_pretrained("AutoModelForMaskedLM", self._masked_name, self._device)

    @cached_property
    def _tokens(self) -> dict[str, tuple[int, int]]:
        """Each word's token in the causal and in the masked model."""
        tokenizer = self._masked[0]
        spellings = tokenizer.batch_decode([[token] for token in range(len(tokenizer))])
        words = sorted({w for s in spellings if (w := s.strip()).isalpha() and w.islower()})
        spaced = [f" {word}" for word in words]
        masked = tokenizer(spaced, add_special_tokens=False)["input_ids"]
        return {
            word: (first[0], second[0])
            for word, first, second in zip(words, self._causal.encode(spaced), masked, strict=True)
            if len(first) == len(second) == 1
        }

    @cached_property
    def _columns(self) -> torch.Tensor:
        return torch.tensor(list(self._tokens.values()), dtype=torch.long).reshape(-1, 2).T
