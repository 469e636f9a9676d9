"""What runs in a worker process: an attacker that is fed rows and drained of records."""

import os
import pickle
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from wordflip.engine.attacker import Attacker
from wordflip.engine.settings import Settings
from wordflip.errors import InputError
from wordflip.pretrained import first_line
from wordflip.runs.records import Record
from wordflip.runs.row import Row
from wordflip.victims.base import Probabilities
from wordflip.victims.loading import load_victim

T = TypeVar("T")

Assignment = tuple[Row, Probabilities | None]
"""A row, with its original's scores if they are known already."""

_EXCHANGE_SECONDS = 0.1

_LEARNED = ("labels", "labels_complete", "label_only", "_columns", "_gives_logits", "_gives_scores")
"""What a victim finds out from its first answers, and reads all later ones by."""


@dataclass(frozen=True)
class Briefing:
    """All that another process needs to attack rows just as this one would."""

    pickled: bytes
    """The model (its `SPEC`, or the live object) and the settings."""

    folder: str
    import_path: list[str]
    fingerprints: tuple[str, str] | None
    learned: dict[str, Any]
    seems_constant: bool

    @classmethod
    def of(cls, attacker: Attacker, pickled: bytes, from_spec: bool) -> "Briefing":
        learned = {name: value for name, value in vars(attacker.victim).items() if name in _LEARNED}
        fingerprints = _fingerprints(attacker) if from_spec else None
        folder = str(Path.cwd())
        return cls(pickled, folder, sys.path, fingerprints, learned, attacker.seems_constant)

    def make_attacker(self, allowance: "Allowance") -> Attacker:
        with suppress(OSError):  # On another machine, only absolute paths may mean the same.
            os.chdir(self.folder)
        sys.path += [place for place in self.import_path if place not in sys.path]
        settings: Settings
        try:
            model, settings = pickle.loads(self.pickled)
        except Exception as error:
            raise InputError(
                f"A worker cannot unpickle the model ({first_line(error)}); give it as "
                "file.py:name instead."
            ) from error
        settings = settings.model_copy(update=allowance.pace)
        attacker = Attacker(load_victim(model, settings, settings.device), settings)
        if self.fingerprints and self.fingerprints != _fingerprints(attacker):
            raise InputError("A worker's copy of the model or lexicon is not this run's.")
        vars(attacker.victim).update(self.learned)
        attacker.seems_constant = self.seems_constant
        if settings.max_queries is not None:
            attacker.services.sent = settings.max_queries - allowance.queries
        return attacker


class Allowance(NamedTuple):
    """One worker's share of the limits that hold for the whole run."""

    pace: dict[str, float]
    """`concurrency` and `rate_limit`, for a model behind a URL."""

    queries: int
    """Of `max_queries`, if that is set."""


class Worker:
    """Attacks on a thread of its own, so that a slow row holds up no finished record."""

    def __init__(self, briefing: Briefing, allowance: Allowance) -> None:
        self._assigned: SimpleQueue[Assignment] = SimpleQueue()
        self._finished: SimpleQueue[Record] = SimpleQueue()
        self._failure: Exception | None = None
        self._turn = threading.Condition()
        self._busy = True
        threading.Thread(target=self._work, args=(briefing, allowance), daemon=True).start()
        with self._turn:
            self._turn.wait_for(lambda: not self._busy)

    def exchange(self, assignments: list[Assignment]) -> tuple[list[Record], Exception | None]:
        """Take more rows. Shortly return the new records, and what ended the work, if anything."""
        with self._turn:
            for assignment in assignments:
                self._assigned.put(assignment)
            self._turn.notify_all()
            self._turn.wait_for(self._is_idle, _EXCHANGE_SECONDS)
            return list(_drain(self._finished)), self._failure

    def _is_idle(self) -> bool:
        return self._failure is not None or (not self._busy and self._assigned.empty())

    def _work(self, briefing: Briefing, allowance: Allowance) -> None:
        failure: Exception
        try:
            attacker = briefing.make_attacker(allowance)
            while True:
                self._wait_for_rows()
                for record in attacker.attack(_Inbox(self._assigned, attacker)):
                    self._finished.put(record)
        except InputError as error:
            failure = error
        except BaseException:
            failure = RuntimeError(f"A worker failed:\n{traceback.format_exc()}")
        with self._turn:
            self._failure, self._busy = failure, False
            self._turn.notify_all()

    def _wait_for_rows(self) -> None:
        with self._turn:
            self._busy = False
            self._turn.notify_all()
            self._turn.wait_for(lambda: not self._assigned.empty())
            self._busy = True


class _Inbox(Iterator[Row]):
    """Unlike a generator, goes on after it has run dry: new rows join those in flight."""

    def __init__(self, assigned: SimpleQueue[Assignment], attacker: Attacker) -> None:
        self._assigned = assigned
        self._known = attacker.known

    def __next__(self) -> Row:
        row, scores = next(_drain(self._assigned))
        if scores is not None:
            self._known[row.index] = scores
        return row


def _drain(queue: SimpleQueue[T]) -> Iterator[T]:
    with suppress(Empty):
        while True:
            yield queue.get_nowait()


def _fingerprints(attacker: Attacker) -> tuple[str, str]:
    return attacker.victim.fingerprint(), attacker.services.builder.fingerprint()
