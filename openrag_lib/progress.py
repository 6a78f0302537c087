"""Progress as plain lines, which read the same in a notebook, a terminal and a CI log."""

from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

SECONDS_BETWEEN_LINES = 15


def say(line: str) -> None:
    print(line, flush=True)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class Progress:
    """Work that ends within `quiet_for` seconds prints nothing."""

    def __init__(self, activity: str, total: int, quiet_for: float = 3) -> None:
        self._activity, self._total, self._done = activity, total, 0
        self._started = monotonic()
        self._first_line = self._next_line = self._started + quiet_for

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        now, finished = monotonic(), self._done >= self._total
        # The first steps often pay for starting up, and would give a wild estimate.
        if now < (self._first_line if finished else self._next_line) or (self._done < 5 and self._total > 20):
            return
        self._next_line = now + SECONDS_BETWEEN_LINES
        elapsed = now - self._started
        left = elapsed / self._done * (self._total - self._done)
        timing = f"took {_duration(elapsed)}" if finished else f"about {_duration(left)} left"
        say(f"{self._activity}: {self._done:,} of {self._total:,}, {timing}")


def track(items: Sequence[T], activity: str) -> Iterator[T]:
    progress = Progress(activity, len(items))
    for item in items:
        yield item
        progress.advance()
