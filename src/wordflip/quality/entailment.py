"""Natural language inference: does one text follow from another?"""

from collections.abc import Sequence
from typing import NamedTuple

from wordflip.errors import InputError
from wordflip.pretrained import length_batches, load_pretrained


class Inference(NamedTuple):
    """The probabilities of the three answers."""

    entailment: float
    neutral: float
    contradiction: float


class Entailment:
    def __init__(self, name: str, device: str | None) -> None:
        self._tokenizer, self._model = load_pretrained(
            "AutoModelForSequenceClassification", name, device
        )
        labels = {str(label).lower(): int(i) for i, label in self._model.config.id2label.items()}
        if set(labels) != set(Inference._fields):
            raise InputError(
                f"The meaning model '{name}' answers {', '.join(labels)}, but it must be an NLI "
                "model whose labels are entailment, neutral and contradiction."
            )
        self._columns = [labels[answer] for answer in Inference._fields]

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """One answer for each (premise, hypothesis)."""
        import torch

        encoded = [self._tokenizer(*pair, truncation=True, max_length=512) for pair in pairs]
        answers: dict[int, Inference] = {}
        for batch in length_batches([len(item["input_ids"]) for item in encoded]):
            inputs = self._tokenizer.pad([encoded[i] for i in batch], return_tensors="pt")
            with torch.inference_mode():
                logits = self._model(**inputs.to(self._model.device)).logits
            for i, row in zip(batch, logits.softmax(-1)[:, self._columns].tolist(), strict=True):
                answers[i] = Inference(*row)
        return [answers[i] for i in range(len(pairs))]
