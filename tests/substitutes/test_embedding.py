import gzip
import json
import math
import zipfile

import pytest

from wordflip import resources
from wordflip.errors import InputError
from wordflip.substitutes.builder import SpaceBuilder
from wordflip.substitutes.embedding import FileEmbedding
from wordflip.substitutes.settings import SpaceSettings
from wordflip.text.words import analyse

# Squared distances from "good". "fine" is within 0.5 only if the distance is squared.
DISTANCES = {
    "good": 0, "bad": 0.01, "not": 0.02, "shitty": 0.03, "Great": 0.04, "great": 0.1,
    "nicely": 0.2, "fine": 0.45, "decent": 0.55, "solid": 1.1,
}  # fmt: skip
VECTORS = "".join(
    f"{word} {3 * (1 - distance / 2)} {3 * math.sqrt(1 - (1 - distance / 2) ** 2)}\n"
    for word, distance in DISTANCES.items()
)


@pytest.fixture
def near(offers):
    return lambda path, text="It is good.", **options: offers(
        text, substitutes="embedding", vectors=str(path), **options
    )


@pytest.fixture
def vectors(tmp_path):
    (tmp_path / "toy.txt").write_text(VECTORS)
    return tmp_path / "toy.txt"


def test_the_threshold_bounds_the_squared_distance_of_unit_vectors(near, vectors):
    assert near(vectors) == {"good": ["great", "nicely", "fine"]}
    assert near(vectors, neighbours="relaxed") == {"good": ["great", "nicely", "fine", "decent"]}


def test_case_is_kept_and_unknown_words_get_nothing(near, vectors):
    assert near(vectors, "The soup is GOOD.") == {"GOOD": ["GREAT", "NICELY", "FINE"]}


def test_neighbours_can_be_held_to_the_words_tag(vectors):
    source = FileEmbedding(str(vectors), SpaceSettings().embedding_limits, same_tag=True)
    assert [c.word for c in source.propose(analyse("It is good.")[-1])] == ["great", "fine"]


def test_headers_spaced_entries_and_compression_are_read(near, tmp_path, monkeypatch):
    content = f"10 2\ncontact name@example.com 1 1\n\n{VECTORS}"
    (tmp_path / "toy.vec.gz").write_bytes(gzip.compress(content.encode()))
    with zipfile.ZipFile(tmp_path / "toy.zip", "w") as archive:
        archive.writestr("README", "Vectors.")
        archive.writestr("vectors.txt", content)
    monkeypatch.setattr(resources, "fetch", {"counter-fitted": tmp_path / "toy.zip"}.get)
    for name in (tmp_path / "toy.vec.gz", "counter-fitted"):
        assert near(name) == {"good": ["great", "nicely", "fine"]}


def test_a_table_gives_its_first_neighbours(near, tmp_path):
    words = ["great", "fine", "nice", "decent", "solid", "sound", "neat", "superb", "swell"]
    (tmp_path / "table.json").write_text(json.dumps({"good": ["Good", "not_so_bad", *words]}))
    assert near(tmp_path / "table.json") == {"good": words[:8]}
    assert near(tmp_path / "table.json", neighbours="relaxed") == {"good": words}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("empty.txt", ""),
        ("ragged.txt", "good 1 2\nfine 1\n"),
        ("junk.txt", "good 1 x\n"),
        ("nan.txt", "good 1 nan\n"),
        ("list.json", '["good"]'),
        ("strings.json", '{"good": "fine"}'),
        ("cut.json", '{"good": ["fi'),
    ],
)
def test_a_bad_file_is_named(near, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=name):
        near(tmp_path / name)


def test_the_shipped_vectors_are_the_default_and_say_so(offers):
    found = offers("The movies were wonderful.", substitutes="embedding")
    assert "films" in found["movies"] and "fantastic" in found["wonderful"]
    assert len(found["wonderful"]) == 8
    assert "MiniLM" in SpaceBuilder(SpaceSettings(substitutes="embedding")).description


def test_the_papers_settings():
    assert SpaceSettings().embedding_limits == (8, 0.5, 4)
    assert SpaceSettings(neighbours="relaxed").embedding_limits == (20, 1.0, 10)


def test_a_real_neighbour_table(near, shared_data):
    found = near(shared_data / "counterfitted_neighbors.json.xz", "We liked the movie.")
    assert "film" in found["movie"]
