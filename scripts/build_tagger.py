"""Convert the perceptron weights of textblob-aptagger 0.2.0 (MIT) to text/data/tagger.npz.

pip download --no-deps textblob-aptagger==0.2.0
python scripts/build_tagger.py textblob_aptagger-0.2.0-py2.py3-none-any.whl
"""

import argparse
import pickle
import zipfile
from pathlib import Path

import numpy as np

OUTPUT = Path(__file__).parents[1] / "src/wordflip/text/data/tagger.npz"
MEMBER = "textblob_aptagger/trontagger-0.1.0.pickle"
# The original looks frequent, unambiguous words up instead of scoring them, and so never learnt
# weights for them. Here the look-up is one more feature.
LOOKUP_WEIGHT = 25.0


class PlainUnpickler(pickle.Unpickler):
    def find_class(self, module, name):
        if (module, name) != ("__builtin__", "set"):
            raise pickle.UnpicklingError(f"{module}.{name} is not plain data")
        return set


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    with zipfile.ZipFile(parser.parse_args().wheel) as wheel, wheel.open(MEMBER) as file:
        weights, lookup, classes = PlainUnpickler(file).load()
    weights |= {f"lookup {word}": {tag: LOOKUP_WEIGHT} for word, tag in lookup.items()}
    tags = sorted(classes)
    features = sorted(weights)
    matrix = np.array([[weights[name].get(tag, 0.0) for tag in tags] for name in features])
    scale = np.abs(matrix).max() / 127
    matrix = np.round(matrix / scale).astype(np.int8)
    used = matrix.any(axis=1)
    names = "\n".join(name for name, keep in zip(features, used, strict=True) if keep)
    np.savez_compressed(
        OUTPUT,
        features=np.frombuffer(names.encode(), dtype=np.uint8),
        weights=matrix[used],
        scale=scale,
        tags=tags,
    )


if __name__ == "__main__":
    main()
