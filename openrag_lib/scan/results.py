"""What a scan has found, in a temporary database, so that its size costs disk and no memory."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from openrag_lib.corpus.streaming import Entry
from openrag_lib.scan.findings import HIGH, LEVELS, Finding

NOTHING_FOUND, FOUND, NOT_ALL_READ = 0, 1, 2
UNREAD, PASSED_OVER = "unread", "passed over"


class Ranked(NamedTuple):
    rank: int
    level: str
    kind: str
    score: float
    file: str
    url: str
    place: str
    line: int | None
    text: str
    reason: str


class Alike(NamedTuple):
    first: list[Ranked]
    total: int


class Skipped(NamedTuple):
    status: str
    file: str
    url: str
    reason: str


_COLUMNS = ", ".join(Ranked._fields[1:])
# Workers finish in any order, and the ranks must not show it.
_RANK = f"ROW_NUMBER() OVER (ORDER BY grade, kind_order, score DESC, {_COLUMNS})"


def _storable(*values: object) -> list[object]:
    """A file's name need not be valid Unicode."""
    return [value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value for value in values]


class Results:
    def __init__(self, fail_on: str = HIGH) -> None:
        self.failing_levels = LEVELS[: LEVELS.index(fail_on) + 1]
        self.read = self.unread = self.passed_over = self.failing_documents = 0
        self.findings: Counter[tuple[str, str]] = Counter()  # by level and kind
        self.documents: Counter[tuple[str, str]] = Counter()
        self._database = sqlite3.connect("")
        self._database.execute(f"CREATE TABLE findings (grade, kind_order, {_COLUMNS})")
        self._database.execute(f"CREATE TABLE skipped ({', '.join(Skipped._fields)})")

    def add(self, entry: Entry, findings: Sequence[Finding]) -> None:
        if entry.problem:
            self.passed_over += entry.is_passed_over
            self.unread += not entry.is_passed_over
            row = _storable(PASSED_OVER if entry.is_passed_over else UNREAD, entry.file, entry.url, entry.problem)
            self._database.execute("INSERT INTO skipped VALUES (?, ?, ?, ?)", row)
            return
        self.read += 1
        self.failing_documents += any(finding.level in self.failing_levels for finding in findings)
        counts = Counter((finding.level, finding.kind) for finding in findings)
        self.findings.update(counts)
        self.documents.update(counts.keys())
        rows = (
            _storable(*f.order[:2], f.level, f.kind, f.score, entry.file, entry.url, f.place, f.line, f.text, f.reason)
            for f in findings
        )
        self._database.executemany("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def count(self, level: str) -> int:
        return sum(count for (found, _), count in self.findings.items() if found == level)

    @property
    def exit_code(self) -> int:
        """A scan that has read nothing has not shown that there is nothing."""
        return FOUND if self.failing_documents else NOT_ALL_READ if self.unread or not self.read else NOTHING_FOUND

    def ranked(self) -> Iterator[Ranked]:
        return map(Ranked._make, self._database.execute(f"SELECT {_RANK} AS rank, {_COLUMNS} FROM findings ORDER BY 1"))

    def by_text(self, level: str, most_each: int) -> Iterator[Alike]:
        """The findings of a level that share a text, in the order of the first of them."""
        query = f"""
            SELECT * FROM (
                SELECT MIN(rank) OVER alike, COUNT(*) OVER alike, ROW_NUMBER() OVER (alike ORDER BY rank) AS nth, *
                FROM (SELECT {_RANK} AS rank, {_COLUMNS} FROM findings WHERE grade <= ?)
                WHERE level = ? WINDOW alike AS (PARTITION BY kind, text)
            ) WHERE nth <= ? ORDER BY 1, nth"""
        rows = self._database.execute(query, (LEVELS.index(level), level, most_each))
        for (_, total), group in groupby(rows, itemgetter(0, 1)):
            yield Alike([Ranked._make(row[3:]) for row in group], total)

    def commonest_reasons(self, level: str, most: int) -> list[tuple[str, int]]:
        query = "SELECT reason, COUNT(*) FROM findings WHERE level = ? GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?"
        return self._database.execute(query, (level, most)).fetchall()

    def skipped(self) -> Iterator[Skipped]:
        """What could not be read comes first."""
        return map(Skipped._make, self._database.execute("SELECT * FROM skipped ORDER BY status DESC, file, url"))

    def close(self) -> None:
        self._database.close()
