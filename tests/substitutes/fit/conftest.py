import pytest

from wordflip.substitutes.builder import SpaceBuilder
from wordflip.substitutes.fit import WordFit
from wordflip.substitutes.settings import SpaceSettings


@pytest.fixture(scope="package")
def word_fit():
    return WordFit("standard", None, "cpu")


@pytest.fixture(scope="package")
def propose():
    builder = SpaceBuilder(SpaceSettings(validity="off"))
    return lambda text: builder.propose(text, len(text))
