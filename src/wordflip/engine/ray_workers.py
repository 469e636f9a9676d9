"""Deals whole rows to workers on Ray, and streams their records back to the one writer."""

import math
import os
from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from wordflip.engine.attacker import Attacker
from wordflip.engine.ray_cluster import connected, resources_each
from wordflip.engine.services import QueryCapReachedError
from wordflip.engine.settings import Settings
from wordflip.engine.worker import Allowance, Briefing, Worker
from wordflip.errors import InputError, ModelUnavailableError, import_extra
from wordflip.pretrained import first_line
from wordflip.runs.records import Record
from wordflip.runs.row import Row

_FEWEST_HELD, _MOST_HELD = 8, 512
"""Rows at one worker: enough to fill its batches, yet few enough that all finish together."""

_TRIES = 3
"""For a row whose workers are lost. The last is made alone, so that only the guilty row fails."""

_FRUITLESS_LOSSES = 4
"""For each worker: losses in a row, with no row finished, that end the run."""

_QUERIES_A_WORKER = 1000
"""Under `max_queries`, a smaller share than this (or the budget) might finish no row at all."""


class RayWorkers:
    """Stands in for an `Attacker`. Made before the run starts, to refuse early what cannot work."""

    def __init__(self, model: Any, attacker: Attacker) -> None:
        self._ray = import_extra("ray", "ray")
        self._attacker = attacker
        self._from_spec = isinstance(model, str | os.PathLike)
        self._is_remote = isinstance(model, str) and "://" in model
        if ":" in (attacker.settings.device or ""):
            raise InputError(
                "Workers are dealt their GPUs: give --device cuda, and choose among them with "
                "CUDA_VISIBLE_DEVICES."
            )
        try:
            self._pickled: bytes = self._ray.cloudpickle.dumps((model, attacker.settings))
        except Exception as error:
            raise InputError(
                f"{attacker.victim.name} cannot be sent to workers ({first_line(error)}); give it "
                "as file.py:name, or use one worker."
            ) from error

    def attack(self, rows: Sequence[Row]) -> Generator[Record, None, None]:
        """Records in the order that their rows finish. Closing this stops the workers."""
        attacker, settings = self._attacker, self._attacker.settings
        allowances = share_limits(settings, len(rows), attacker.services.sent, self._is_remote)
        if not rows or (len(allowances) == 1 and settings.ray_address is None):
            yield from attacker.attack(rows)
            return
        briefing = Briefing.of(attacker, self._pickled, self._from_spec)
        with connected(self._ray, settings.ray_address, len(self._pickled)):
            pool = _Pool(self._ray, attacker, briefing, len(allowances))
            try:
                yield from pool.attack(rows, allowances)
            finally:
                pool.close()


def share_limits(settings: Settings, rows: int, sent: int, is_remote: bool) -> list[Allowance]:
    """An allowance for each worker. There are fewer workers if a limit cannot be split so far."""
    pace = {"concurrency": settings.concurrency, "rate_limit": settings.rate_limit}
    limits = {name: limit for name, limit in pace.items() if is_remote and limit}
    queries = (settings.max_queries or sent) - sent
    most = [settings.workers, rows, *map(int, limits.values())]
    if settings.max_queries:
        most.append(queries // (2 * (settings.budget or _QUERIES_A_WORKER)))
    count = max(min(most), 1)
    if count == 1:
        return [Allowance({}, queries)]
    # Whole shares: two workers at 2.5 requests a second could send six within one.
    return [
        Allowance(
            {name: (int(limit) + place) // count for name, limit in limits.items()},
            (queries + place) // count,
        )
        for place in range(count)
    ]


@dataclass(eq=False)
class _Seat:
    """A worker, and the rows that it has been given and has not finished."""

    actor: Any
    allowance: Allowance
    ready: bool = False
    held: dict[int, Row] = field(default_factory=dict)


class _Pool:
    """A row is either waiting or held by one worker, so none can be finished twice."""

    def __init__(self, ray: Any, attacker: Attacker, briefing: Briefing, workers: int) -> None:
        self._ray = ray
        self._attacker = attacker
        self._briefing = ray.put(briefing)
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        options = resources_each(nodes, workers, gpu=attacker.settings.device != "cpu")
        self._worker_class = ray.remote(**options)(Worker)
        self._seats: list[_Seat] = []
        self._calls: dict[Any, _Seat] = {}
        self._waiting: deque[Row] = deque()
        self._losses: Counter[int] = Counter()
        self._fruitless_losses = 0

    def attack(self, rows: Sequence[Row], allowances: list[Allowance]) -> Iterator[Record]:
        self._waiting.extend(rows)
        fewest = min(_FEWEST_HELD, math.ceil(len(rows) / len(allowances)))
        for allowance in allowances:
            self._hire(allowance)
        while unfinished := len(self._waiting) + sum(len(seat.held) for seat in self._seats):
            window = min(max(unfinished // (2 * len(self._seats)), fewest), _MOST_HELD)
            for seat in self._seats:
                if seat not in self._calls.values():
                    self._call(seat, window if seat.ready else 0)
            (call,), _ = self._ray.wait(list(self._calls))
            yield from self._collect(call)

    def close(self) -> None:
        for seat in self._seats:
            self._ray.kill(seat.actor)

    def _hire(self, allowance: Allowance) -> None:
        self._seats.append(_Seat(self._worker_class.remote(self._briefing, allowance), allowance))

    def _call(self, seat: _Seat, window: int) -> None:
        dealt: list[Row] = []
        while self._waiting and len(seat.held) < window:
            if self._needs_solitude(seat, self._waiting[0]):
                break
            dealt.append(row := self._waiting.popleft())
            seat.held[row.index] = row
        if seat.held or not seat.ready:
            assignments = [(row, self._attacker.known.get(row.index)) for row in dealt]
            self._calls[seat.actor.exchange.remote(assignments)] = seat

    def _needs_solitude(self, seat: _Seat, row: Row) -> bool:
        """Whether dealing this row would give company to one that is on its last try."""
        rows = [row.index, *islice(seat.held, 1)]
        return len(rows) > 1 and any(self._losses[index] == _TRIES - 1 for index in rows)

    def _collect(self, call: Any) -> Iterator[Record]:
        seat = self._calls.pop(call)
        try:
            records, failure = self._ray.get(call)
        except self._ray.exceptions.RayError as error:
            yield from self._replace(seat, error)
            return
        seat.ready = True
        for record in records:
            del seat.held[record.row]
            self._fruitless_losses = 0
            yield record
        if isinstance(failure, QueryCapReachedError) and len(self._seats) > 1:
            self._dismiss(seat)
        elif failure:
            raise failure

    def _replace(self, seat: _Seat, cause: Exception) -> Iterator[Record]:
        self._losses.update(seat.held.keys())
        self._fruitless_losses += 1
        for index in [index for index in seat.held if self._losses[index] == _TRIES]:
            yield _lost(seat.held.pop(index))
        if self._fruitless_losses > _FRUITLESS_LOSSES * len(self._seats):
            raise ModelUnavailableError(
                f"Workers keep dying ({first_line(cause)}); if memory is short, lower --workers "
                "or --batch-size. The same command continues the run."
            ) from cause
        self._dismiss(seat)
        # Nobody knows how many queries it had sent, so its share of a cap is gone with it.
        if self._attacker.settings.max_queries is None:
            self._hire(seat.allowance)
        elif not self._seats:
            raise QueryCapReachedError(
                "A lost worker took the rest of --max-queries with it. The same command "
                "continues the run."
            )

    def _dismiss(self, seat: _Seat) -> None:
        self._ray.kill(seat.actor)
        self._seats.remove(seat)
        self._waiting.extendleft(reversed(seat.held.values()))


def _lost(row: Row) -> Record:
    return Record(
        row=row.index,
        outcome="error",
        reason=f"its worker died {_TRIES} times, the last time with this row alone",
        label=row.label,
        original=row.text,
        premise=row.context if row.field else None,
        hypothesis=None if row.field else row.context,
    )
