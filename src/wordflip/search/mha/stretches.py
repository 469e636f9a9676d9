"""The parts of a text that MHA may rewrite with any word."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from wordflip.substitutes.space import Slot, Space
from wordflip.text.closed_class import FUNCTION_WORDS
from wordflip.text.morphology import has_trait, readings
from wordflip.text.tokens import straighten
from wordflip.text.words import Word, analyse, is_negation

_GROWTH = 3
"""How many words a stretch may gain. Any fixed bound keeps the schedule independent of state."""

_OPENING = frozenset("\"'(\u201c\u2018>")
_CLOSING = frozenset("\"').,;:!?\u201d\u2019\u2026<")


@dataclass(frozen=True)
class Stretch:
    """Editable words with one space between them. If none, `start` is where one would stand."""

    start: int
    words: tuple[str, ...]
    shortest: int = 1
    longest: int = 1
    follows_word: bool = False
    """Whether a word and a space come first, so that new words bring their space on the left."""

    choices: Mapping[str, float] | None = None
    """The only words that may stand here, and how well each fits. None if any may."""

    @property
    def case_model(self) -> str:
        """A word in the case that new words take. Only a lone word is ever capitalised."""
        return self.words[0] if self.words else ""


@dataclass(frozen=True)
class OpenSpace(Space):
    """Too large to list, so nothing is proved of it. Its slots only name the editable words."""

    stretches: tuple[Stretch, ...] = ()

    def count_texts(self, max_edits: int) -> int | None:
        return None if max_edits and self.stretches else 1


def open_space(
    text: str, visible: int, is_protected: Callable[[str], bool], resizable: bool
) -> OpenSpace:
    """Punctuation, markup, addresses, names, contractions and protected words stay as they are."""

    seen = [word for word in analyse(text) if word.end <= visible]
    ordinary = {word for word, after in _with_next(seen) if _is_ordinary(text, word, after)}
    free = {word for word in ordinary if not is_protected(word.text)}
    stretches = [
        stretch
        for phrase in _phrases(text, seen)
        for stretch in (
            _resizable_stretches(text, phrase, ordinary, free)
            if resizable
            else (Stretch(word.start, (word.text,)) for word in phrase if word in free)
        )
    ]
    slots = tuple(Slot(w.start, w.end, w.text, w.pos, ()) for w in seen if w in free)
    return OpenSpace(text, slots, repair_articles=False, stretches=tuple(stretches))


def is_common_word(form: str) -> bool:
    """A lower-case English word that is not mostly a name."""
    known = bool(readings(form)) and not has_trait(form, "name")
    return form.isalpha() and (known or form in FUNCTION_WORDS or is_negation(form))


def _with_next(words: list[Word]) -> Iterator[tuple[Word, Word | None]]:
    return zip(words, [*words[1:], None], strict=False)


def _is_clitic(word: Word | None) -> bool:
    """The second half of a contraction in tokenised text: "it 's", "ca n't"."""
    return word is not None and straighten(word.text).lower().startswith(("'", "n't"))


def _stands_alone(text: str, word: Word) -> bool:
    before, after = text[word.start - 1 : word.start].strip(), text[word.end : word.end + 1].strip()
    return (not before or before in _OPENING) and (not after or after in _CLOSING)


def _is_ordinary(text: str, word: Word, after: Word | None) -> bool:
    """Beyond what a lexicon may edit, function words and words of doubtful class count too."""
    form = word.text.lower()
    if _is_clitic(after) or not _stands_alone(text, word):
        return False
    if word.editable:
        return True
    if word.text == form:
        return is_common_word(form)
    opens_name = after is not None and after.text[0].isupper()
    return form in FUNCTION_WORDS and form != "i" and _opens_sentence(text, word) and not opens_name


def _opens_sentence(text: str, word: Word) -> bool:
    before = text[max(word.start - 8, 0) : word.start].rstrip()
    return word.text.istitle() and (not before or before[-1] in ".!?>")


def _phrases(text: str, words: list[Word]) -> Iterator[list[Word]]:
    """Words with exactly one space between them."""
    phrase: list[Word] = []
    for word, after in _with_next(words):
        phrase.append(word)
        if after is None or text[word.end : after.start] != " ":
            yield phrase
            phrase = []


def _resizable_stretches(
    text: str, phrase: list[Word], ordinary: set[Word], free: set[Word]
) -> Iterator[Stretch]:
    """A word with capitals is only replaced, so that no edit calls for a change of case."""

    def gap(before: Word | None, after: Word | None) -> Iterator[Stretch]:
        sides = [word for word in (before, after) if word]
        if (
            any(word in ordinary for word in sides)
            and all(_stands_alone(text, word) for word in sides)
            and not _is_clitic(after)
            and (sides[0].text.islower() or (before and after and after.text.islower()))
        ):
            start = before.end + 1 if before else sides[0].start
            yield Stretch(start, (), 0, _GROWTH, follows_word=before is not None)

    last: Word | None = None
    covered = False
    for loose, group in groupby(phrase, lambda word: word in free and word.text.islower()):
        words = list(group)
        if loose:
            # A phrase keeps one word, or its punctuation would be left stranded.
            shortest = int(len(words) == len(phrase))
            texts = tuple(word.text for word in words)
            yield Stretch(words[0].start, texts, shortest, len(words) + _GROWTH, last is not None)
            last, covered = words[-1], True
            continue
        for word in words:
            if not covered:
                yield from gap(last, word)
            if word in free:
                yield Stretch(word.start, (word.text,))
            last, covered = word, False
    if not covered:
        yield from gap(last, None)
