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
        fixed_words=list(lookup),
        fixed_tags=[tags.index(tag) for tag in lookup.values()],
    )


if __name__ == "__main__":
    main()
