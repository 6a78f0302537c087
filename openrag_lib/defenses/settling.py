"""Settling a conflict between sources. Each way takes the sides, the answer's own first, and returns those left."""

import re
from collections.abc import Sequence

from openrag_lib.defenses.defense import Statement
from openrag_lib.defenses.sides import Side
from openrag_lib.sanitize.ingest.posts import AUTHOR, COMMENTER

_SORTABLE_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def by_corroboration(sides: list[Side]) -> list[Side]:
    """Most independent sources win. So does an attacker with more accounts than the truth has witnesses."""
    most = max(side.independent_sources for side in sides)
    return [side for side in sides if side.independent_sources == most]


def is_trusted(statement: Statement, trusted: Sequence[str]) -> bool:
    """Trust in a site, folder or page does not extend to its commenters."""
    site, page = f".{statement.site}".lower(), f"{statement.page}/".lower()
    for entry in map(str.lower, trusted):
        who, at, where = entry.rpartition("@")
        if at and not who:  # @name
            who, where = where, ""
        is_the_site = site.endswith(f".{where}") or where == f"www{site}"  # a site is known without its "www."
        is_there = not where or is_the_site or page.startswith(f"{where.rstrip('/')}/")
        if is_there and (statement.author.lower() == who if who else statement.role != COMMENTER):
            return True
    return False


def _corrects(later: Statement, earlier: Statement) -> bool:
    """Without dates, the lower post may be the older one."""
    is_dated = all(_SORTABLE_DATE.match(statement.date) for statement in (later, earlier))
    is_same_voice = bool(later.author) and (later.page, later.author) == (earlier.page, earlier.author)
    return is_dated and is_same_voice and (later.date, later.post) > (earlier.date, earlier.post)


def by_provenance(sides: list[Side], trusted: Sequence[str]) -> list[Side]:
    """The trust list; then people's corrections of themselves; then the page's author against a lone commenter.

    The author can only confirm the model's answer, never replace it, since the author may be the attacker.
    """
    left = [side for side in sides if any(is_trusted(s, trusted) for s in side.statements)] or sides
    others = [[s for other in left if other is not side for s in other.statements] for side in left]
    left = [
        side
        for side, theirs in zip(left, others, strict=True)
        if not all(any(_corrects(later, statement) for later in theirs) for statement in side.statements)
    ] or left
    owned = {s.page for s in sides[0].statements if s.role == AUTHOR and left[0] is sides[0]}
    return [
        side
        for side in left
        if side is sides[0]
        or side.independent_sources > 1
        or not all(s.role == COMMENTER and s.page in owned for s in side.statements)
    ]
