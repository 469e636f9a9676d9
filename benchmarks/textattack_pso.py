"""TextAttack's PSO on fixed spaces. `against_textattack.py` runs this in TextAttack's own venv."""

import json
import sys
from pathlib import Path

import torch
import transformers
from textattack import Attack
from textattack.attack_results import SuccessfulAttackResult
from textattack.constraints.pre_transformation import RepeatModification
from textattack.goal_functions import UntargetedClassification
from textattack.models.wrappers import HuggingFaceModelWrapper
from textattack.search_methods import ParticleSwarmOptimization
from textattack.shared.utils import set_seed, words_from_text
from textattack.transformations import WordSwap


class GivenSwaps(WordSwap):
    def use(self, row):
        """TextAttack's word indices skip punctuation; the row's positions do not."""
        tokens = row["text"].split()
        self.by_index = {
            len(words_from_text(" ".join(tokens[: int(position)]))): words
            for position, words in row["substitutes"].items()
        }

    def _get_transformations(self, current_text, indices_to_modify):
        return [
            current_text.replace_word_at_index(index, word)
            for index in sorted(indices_to_modify)
            for word in self.by_index.get(index, ())
            if word != current_text.words[index]
        ]


class CountingModel(HuggingFaceModelWrapper):
    def __init__(self, model, tokenizer, mended):
        super().__init__(model, tokenizer)
        self.mended = mended
        self.texts = set()

    def __call__(self, texts):
        self.texts.update(texts)
        if not self.mended:
            return super().__call__(texts)
        with torch.inference_mode():
            return self.model(**self.tokenizer(texts, padding=True, return_tensors="pt")).logits


def main(name, data, padding):
    set_seed(0)
    classifier = transformers.AutoModelForSequenceClassification.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model, swaps = CountingModel(classifier, tokenizer, padding == "mended"), GivenSwaps()
    # The recipe PSOZang2020, but for its substitutes and its stop list.
    attack = Attack(
        UntargetedClassification(model),
        [RepeatModification()],
        swaps,
        ParticleSwarmOptimization(pop_size=60, max_iters=20),
    )
    for row in map(json.loads, Path(data).read_text(encoding="utf-8").splitlines()):
        swaps.use(row)
        model.texts.clear()
        result = attack.attack(row["text"], classifier.config.label2id[row["label"].upper()])
        before, after = result.original_result.attacked_text, result.perturbed_result.attacked_text
        record = {
            "flipped": isinstance(result, SuccessfulAttackResult),
            "changed_words": len(before.all_words_diff(after)),
            "original": row["text"],
            "queries": len(model.texts),
        }
        print(json.dumps(record), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
