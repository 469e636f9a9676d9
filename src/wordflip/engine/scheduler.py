"""Advances many generators at once, so that their small requests fill large batches."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from wordflip.errors import InputError

T = TypeVar("T")

_PATIENCE = 10
"""A service that has been passed over this many times ranks like one with a full batch."""

_REGROW_AFTER = 50


@dataclass(eq=False)
class Service:
    """A costly function that is cheaper per item in batches: one answer for each item."""

    function: Callable[[list[Any]], Sequence[Any]]
    batch_size: int
    limit: int = field(init=False)
    """The largest batch that currently works."""

    _streak: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self.limit = self.batch_size

    def serve(self, requests: Sequence[Sequence[Any]]) -> list[list[Any] | Exception]:
        """Per request, its answers or the exception of an item that fails even alone."""
        answers: list[list[Any]] = [[] for _ in requests]
        failures: dict[int, Exception] = {}
        pending = [(owner, item) for owner, items in enumerate(requests) for item in items]
        while pending:
            batch, pending = pending[: self.limit], pending[self.limit :]
            self._serve_batch(batch, answers, failures)
        return [failures.get(owner, answer) for owner, answer in enumerate(answers)]

    def _serve_batch(
        self, batch: list[tuple[int, Any]], answers: list[list[Any]], failures: dict[int, Exception]
    ) -> None:
        batch = [(owner, item) for owner, item in batch if owner not in failures]
        if not batch:
            return
        # Halving is the retry of a larger batch; a lone item gets its own second chance.
        for _ in range(2 if len(batch) == 1 else 1):
            try:
                results = self.function([item for _, item in batch])
            except InputError:
                raise
            except Exception as error:
                # Its traceback would hold on to the memory that may just have run out.
                failure = error.with_traceback(None)
            else:
                for (owner, _), result in zip(batch, results, strict=True):
                    answers[owner].append(result)
                self._streak += 1
                if self._streak % _REGROW_AFTER == 0:
                    self.limit = min(self.limit * 2, self.batch_size)
                return
        if len(batch) == 1:
            failures[batch[0][0]] = failure
            return
        half, failed_before = (len(batch) + 1) // 2, len(failures)
        self._serve_batch(batch[:half], answers, failures)
        self._serve_batch(batch[half:], answers, failures)
        if len(failures) == failed_before:
            self.limit = min(self.limit, half)


@dataclass(frozen=True)
class Job:
    """What a task yields. It is sent a list of answers, or has the failure thrown into it."""

    service: Service
    items: Sequence[Any]


Task = Generator[Job, Any, T]


class Scheduler(Generic[T]):
    """Serves the oldest tasks first, and starts new ones only while no batch is full."""

    def __init__(self, max_tasks: Callable[[], int]) -> None:
        self._max_tasks = max_tasks
        self._waiting: dict[Task[T], Job] = {}
        self._demand: dict[Service, int] = {}
        self._passed_over: dict[Service, int] = {}

    def run(self, tasks: Iterable[Task[T]]) -> Iterator[T]:
        """The tasks' results, in the order that they finish."""
        unstarted = iter(tasks)
        while True:
            while self._has_room() and (task := next(unstarted, None)):
                yield from self._advance(task, None)
            if not self._waiting:
                return
            service = self._next_service()
            served = self._oldest_waiting_for(service)
            answers = service.serve([self._waiting[task].items for task in served])
            for task, answer in zip(served, answers, strict=True):
                self._demand[service] -= len(self._waiting[task].items)
                yield from self._advance(task, answer)

    def _has_room(self) -> bool:
        return len(self._waiting) < self._max_tasks() and all(
            items < service.batch_size for service, items in self._demand.items()
        )

    def _next_service(self) -> Service:
        wanted = dict.fromkeys(job.service for job in self._waiting.values())
        for service in wanted:
            self._passed_over[service] = self._passed_over.get(service, 0) + 1
        chosen = max(
            wanted,
            key=lambda s: min(self._demand[s] / s.batch_size, 1) + self._passed_over[s] / _PATIENCE,
        )
        self._passed_over[chosen] = 0
        return chosen

    def _oldest_waiting_for(self, service: Service) -> list[Task[T]]:
        served: list[Task[T]] = []
        items = 0
        for task, job in self._waiting.items():
            if job.service is service and items < service.batch_size:
                served.append(task)
                items += len(job.items)
        return served

    def _advance(self, task: Task[T], answer: Any) -> Iterator[T]:
        try:
            job = task.throw(answer) if isinstance(answer, Exception) else task.send(answer)
        except StopIteration as stop:
            self._waiting.pop(task, None)
            yield stop.value
        else:
            self._waiting[task] = job
            self._demand[job.service] = self._demand.get(job.service, 0) + len(job.items)
