import pytest

from wordflip.substitutes.builder import SpaceBuilder
from wordflip.substitutes.settings import SpaceSettings


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDFLIP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def offers():
    """Each editable word of a text with its substitutes, unfiltered by context."""

    def build(text, **options):
        (space,) = SpaceBuilder(SpaceSettings(**{"validity": "off", **options})).build([text])
        return {slot.word: [each.word for each in slot.substitutes] for slot in space.slots}

    return build
