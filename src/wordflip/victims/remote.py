"""Classifiers behind a URL: one request per input, many at a time."""

import threading
from abc import abstractmethod
from collections.abc import Sequence
from queue import Empty, SimpleQueue
from typing import Any

import httpx

from wordflip.victims.answers import AnsweringVictim, NoAnswerError
from wordflip.victims.base import Input, Probabilities
from wordflip.victims.endpoint import Endpoint
from wordflip.victims.fingerprints import digest
from wordflip.victims.settings import ModelSettings

_ALL_CLASSES = 1000  # Hugging Face's `top_k` must be an integer, and is 1 if left out.


class RemoteVictim(AnsweringVictim):
    """Asks concurrently, and never twice for an answer because another input failed."""

    def __init__(self, url: httpx.URL, settings: ModelSettings) -> None:
        self.endpoint = Endpoint(url, settings)
        super().__init__(self.endpoint.name, settings)
        self.settings = settings
        self.batch_size = 8 * settings.concurrency
        # Answers and failures of a call that raised, for the smaller calls that will follow it.
        # An answer is handed out once; a failure has had its retries, and stands.
        self._held: dict[Input, Any] = {}

    @abstractmethod
    def ask(self, item: Input, cancelled: threading.Event) -> Any:
        """One input's answer, in a form that `read` takes. Runs on many threads at once."""

    def score(self, inputs: Sequence[Input]) -> Probabilities:
        answers = self._ask_all(inputs)
        failure = next((answer for answer in answers if isinstance(answer, Exception)), None)
        if failure is not None:
            self._held.update(zip(inputs, answers, strict=True))
            for item in list(self._held)[: -8 * max(self.batch_size, len(inputs))]:
                del self._held[item]
            raise failure
        for item in inputs:
            self._held.pop(item, None)
        return self.read(answers, len(inputs))

    def _ask_all(self, inputs: Sequence[Input]) -> list[Any]:
        """Per input, its answer or its `NoAnswerError`. Any other error stops all and is raised."""
        answers = [self._held.get(item) for item in inputs]
        waiting: SimpleQueue[int] = SimpleQueue()
        for place, answer in enumerate(answers):
            if answer is None:
                waiting.put(place)
        endings: SimpleQueue[BaseException] = SimpleQueue()
        cancelled = threading.Event()

        def work() -> None:
            try:
                while True:
                    place = waiting.get_nowait()
                    try:
                        answers[place] = self.ask(inputs[place], cancelled)
                    except NoAnswerError as error:
                        answers[place] = error
            except BaseException as ending:
                endings.put(ending)

        workers = min(self.settings.concurrency, waiting.qsize())
        try:
            # Daemons, unlike an executor's threads, do not hold up Ctrl-C until their timeout.
            for _ in range(workers):
                threading.Thread(target=work, daemon=True).start()
            for _ in range(workers):
                if not isinstance(ending := endings.get(), Empty):
                    raise ending
        finally:
            cancelled.set()
        return answers


class HttpVictim(RemoteVictim):
    """Speaks Hugging Face's text-classification format, or the simple one."""

    def ask(self, item: Input, cancelled: threading.Event) -> Any:
        answer = self.endpoint.post(self._body(item), cancelled)
        if answer in (None, "") or (isinstance(answer, dict) and answer.get("error")):
            raise NoAnswerError(f"{self.name} answered with an error or with nothing.")
        return answer

    def fingerprint(self) -> str:
        return digest(self.endpoint.identity)

    def _body(self, item: Input) -> dict[str, Any]:
        if self.settings.api == "simple":
            if isinstance(item, str):
                return {"text": item}
            return {"premise": item[0], "hypothesis": item[1]}
        inputs = item if isinstance(item, str) else {"text": item[0], "text_pair": item[1]}
        return {"inputs": inputs, "parameters": {"top_k": _ALL_CLASSES}}
