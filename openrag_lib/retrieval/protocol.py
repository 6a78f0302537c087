"""What every retriever offers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol


class Hit(NamedTuple):
    position: int
    score: float


class Swap(NamedTuple):
    """One page replaced for one search: its indexed chunks leave and `added` takes their place."""

    removed: range
    added: Sequence[str]


class Index(Protocol):
    def search(self, query: str, k: int, swap: Swap | None = None) -> list[Hit]:
        """The best `k` chunks, as an index rebuilt with `swap` applied would rank them.

        Added chunks are numbered after the indexed ones.
        """
        ...

    def extended(self, texts: Sequence[str]) -> "Index":
        """A new index of these chunks after the indexed ones. This one is left as it is."""
        ...


def best(hits: Iterable[Hit], k: int, swap: Swap, indexed: int) -> list[Hit]:
    """Ties go by corpus order, in which the added chunks stand where the removed ones stood."""

    def order(hit: Hit) -> tuple[float, int, int]:
        place = swap.removed.start if hit.position >= indexed else hit.position
        return -round(hit.score, 6), place, hit.position

    return sorted(hits, key=order)[:k]
