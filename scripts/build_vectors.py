"""Build the shipped word vectors: MiniLM's embedding of each common lemma, after PCA, as int8.

python scripts/build_vectors.py /usr/share/wordnet frequency_dictionary_en_82_765.txt
"""

import argparse
from pathlib import Path

import lemminflect
import numpy as np
from wordnet_files import PLAIN_WORD, read_frequencies, read_synsets

from wordflip.pretrained import length_batches, load_pretrained

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
OUT = Path(__file__).parents[1] / "src/wordflip/substitutes/data/vectors.npz"
WORDS = 32_000
DIMENSIONS = 128


def embed(words: list[str]) -> np.ndarray:
    tokenizer, model = load_pretrained("AutoModel", MODEL)
    lengths = [len(ids) for ids in tokenizer(words)["input_ids"]]
    vectors = np.zeros((len(words), model.config.hidden_size), dtype=np.float32)
    for batch in length_batches(lengths):
        inputs = tokenizer([words[i] for i in batch], padding=True, return_tensors="pt")
        states = model(**inputs.to(model.device)).last_hidden_state
        vectors[batch] = (states * inputs["attention_mask"][..., None]).sum(1).cpu().numpy()
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def compress(vectors: np.ndarray) -> np.ndarray:
    """Each row has its own scale, which is not kept because the reader normalises it anyway."""
    centred = vectors - vectors.mean(0)
    _, axes = np.linalg.eigh(centred.T @ centred)
    reduced = centred @ axes[:, : -DIMENSIONS - 1 : -1]
    return np.round(63 * reduced / np.abs(reduced).max(1, keepdims=True)).astype(np.int8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("frequencies", type=Path)
    args = parser.parse_args()
    frequency = read_frequencies(args.frequencies)
    classes: dict[str, set[str]] = {}
    for (pos, _), synset in read_synsets(args.wordnet).items():
        for word in synset.words:
            if PLAIN_WORD.fullmatch(word) and word in frequency:
                classes.setdefault(word, set()).add(pos)
    # Reviews and opinions lean on adjectives and adverbs that are rare in text at large.
    words = sorted(classes, key=lambda w: (-frequency[w] - 0.5 * (classes[w] != {"noun"}), w))
    words = words[:WORDS]
    rows = {word: row for row, word in enumerate(words)}
    for row, word in enumerate(words):
        tables = [lemminflect.getAllInflections(word)]
        for pos in sorted(classes[word] & {"noun", "verb"}):
            tables.append(lemminflect.getAllInflectionsOOV(word, pos.upper()))
        for forms in (forms for table in tables for forms in table.values()):
            for form in forms:
                rows.setdefault(form, row)
    np.savez_compressed(
        OUT,
        vectors=compress(embed(words)),
        words=np.frombuffer("\n".join(rows).encode(), dtype=np.uint8),
        rows=np.array(list(rows.values()), dtype=np.uint16),
    )
    print(f"{len(words)} of {len(classes)} lemmas, {len(rows)} forms, {OUT.stat().st_size} bytes")


if __name__ == "__main__":
    main()
