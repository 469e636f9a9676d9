"""The sentiment and negation words that MHA lets neither enter nor leave a text."""

from functools import cached_property
from pathlib import Path

from wordflip import resources
from wordflip.errors import InputError
from wordflip.substitutes.files import existing_path, file_digest, open_text
from wordflip.substitutes.polarity import is_sentiment_word
from wordflip.text.morphology import readings
from wordflip.text.words import is_negation

_LEAST_SUBJECTIVITY = 0.2
_LEAST_LEANING = 0.1


class Guard:
    """Context-free, as a reversible chain needs: a word is covered if any reading of it is."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._path: Path | None = None
        if name == "sentiwordnet":
            self._path = resources.fetch(name)
        elif name not in ("builtin", "off"):
            self._path = existing_path(name, "--set guard", "builtin", "sentiwordnet", "off")

    @property
    def description(self) -> str:
        if self._name == "off":
            return "no guard"
        return f"guarded by {self._path.name if self._path else 'the built-in sentiment lexicon'}"

    def fingerprint(self) -> str:
        return file_digest(self._path) if self._path else self._name

    def covers(self, word: str) -> bool:
        if self._name == "off":
            return False
        form = word.lower()
        if self._path is None:
            return is_negation(form) or is_sentiment_word(form)
        return is_negation(form) or not self._lemmas.isdisjoint([form, *readings(form).values()])

    @cached_property
    def _lemmas(self) -> frozenset[str]:
        """The authors' rule: a first sense in SentiWordNet that is subjective and leans one way."""
        assert self._path
        lemmas = set()
        with open_text(self._path) as lines:
            for line in lines:
                if line.strip() and not line.lstrip().startswith("#"):
                    _, _, good, bad, terms, *_ = line.split("\t")
                    positive, negative = float(good), float(bad)
                    subjective = positive + negative >= _LEAST_SUBJECTIVITY
                    if subjective and abs(positive - negative) > _LEAST_LEANING:
                        lemmas |= {term[:-2] for term in terms.split() if term.endswith("#1")}
        if not lemmas:
            raise InputError(f"'{self._path}' is not SentiWordNet: it rates no word.")
        return frozenset(lemmas)
