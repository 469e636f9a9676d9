"""When the next request may be sent."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# A request that is still unanswered this long after it was sent is taken to have arrived.
_ARRIVAL_SECONDS = 1.0
_POLL_SECONDS = 0.02


class CancelledError(Exception):
    """The call that a request belongs to has been given up."""


@dataclass
class _Request:
    arrived_by: float


class Pacer:
    """Keeps requests from many threads within a rate, as the server counts it.

    Even spacing is not enough, since a delayed request arrives close to the next ones. So with
    n requests allowed a second, each also waits until a second after the n-th before it arrived.
    """

    def __init__(self, rate: float | None) -> None:
        self._spacing = 1 / rate if rate else 0.0
        self._recent: deque[_Request] = deque(maxlen=max(1, int(rate)) if rate else 0)
        self._turn = threading.Lock()
        self._pausing = threading.Lock()
        self._next_start = 0.0
        self._paused_until = 0.0

    def pause(self, seconds: float) -> None:
        """Hold back every request, as a server's `Retry-After` asks."""
        with self._pausing:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    @contextmanager
    def request(self, cancelled: threading.Event) -> Iterator[None]:
        """Wait for a turn; the request is sent inside the block."""
        with self._turn:
            while not cancelled.is_set() and (delay := self._earliest() - time.monotonic()) > 0:
                cancelled.wait(min(delay, _POLL_SECONDS))
            if cancelled.is_set():
                raise CancelledError
            self._next_start = time.monotonic() + self._spacing
            request = _Request(time.monotonic() + _ARRIVAL_SECONDS)
            self._recent.append(request)
        try:
            yield
        finally:
            request.arrived_by = min(request.arrived_by, time.monotonic())

    def _earliest(self) -> float:
        earliest = max(self._next_start, self._paused_until)
        if self._recent and len(self._recent) == self._recent.maxlen:
            return max(earliest, self._recent[0].arrived_by + self._spacing * len(self._recent))
        return earliest
