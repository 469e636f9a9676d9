"""A bounded cache for functions that answer a batch at once."""

from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import Generic, TypeVar

Question = TypeVar("Question", bound=Hashable)
Answer = TypeVar("Answer")


class Memo(Generic[Question, Answer]):
    """Asks `answer` each distinct question once, and forgets the least recently used."""

    def __init__(self, answer: Callable[[list[Question]], list[Answer]], size: int = 8192) -> None:
        self._answer = answer
        self._size = size
        self._known: dict[Question, Answer] = {}

    def __call__(self, questions: Sequence[Question]) -> list[Answer]:
        distinct = dict.fromkeys(questions)
        if new := [question for question in distinct if question not in self._known]:
            self._known.update(zip(new, self._answer(new), strict=True))
        self._known.update({question: self._known.pop(question) for question in distinct})
        answers = [self._known[question] for question in questions]
        for stale in list(islice(self._known, max(0, len(self._known) - self._size))):
            del self._known[stale]
        return answers
