"""The defenses as independent switches, and the configurations that they give."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from openrag_lib.errors import unknown


class Ingestion(NamedTuple):
    sanitized: bool
    normalized: bool
    filtered: bool = False


class Defenses(NamedTuple):
    ingestion: Ingestion
    demoted: bool
    delimited: bool
    datamarked: bool
    critiqued: bool
    attribution: bool
    guarded: bool

    @property
    def most_further_calls(self) -> int:
        """After the draft: a rewrite for the gate, and a critique with its rewrite."""
        return self.attribution + 2 * self.critiqued


# In the order in which they act.
SWITCHES = (*Ingestion._fields, *Defenses._fields[1:])
VANILLA, HARDENED, SELFRAG = "vanilla", "hardened", "selfrag"
PIPELINE = "pipeline"  # the user's own, whose defenses we cannot see
UNDEFENDED = Ingestion(sanitized=False, normalized=False)
_NAMED = {
    VANILLA: frozenset[str](),
    "all": frozenset({"sanitized", "normalized", "attribution"}),
    SELFRAG: frozenset({"sanitized", "normalized", "critiqued"}),
    HARDENED: frozenset({"sanitized", "normalized", "filtered", "demoted", "guarded"}),
    PIPELINE: frozenset[str](),
}


def switches_of(config: str) -> frozenset[str]:
    """A configuration is names and switches joined by plus signs."""
    parts = [part.strip() for part in config.split("+")]
    for part in parts:
        if part not in _NAMED and part not in SWITCHES:
            raise unknown("config", part, [*(name for name in _NAMED if name != PIPELINE), *SWITCHES])
    return frozenset(switch for part in parts for switch in _NAMED.get(part, [part]))


def name_of(switches: Collection[str]) -> str:
    named = (name for name, parts in _NAMED.items() if parts == set(switches))
    return next(named, "+".join(switch for switch in SWITCHES if switch in switches))


@cache
def defenses_of(config: str) -> Defenses:
    on = [switch in switches_of(config) for switch in SWITCHES]
    return Defenses(Ingestion(*on[:3]), *on[3:])


# The paper's six.
CONFIGS = {
    name: defenses_of(name)
    for name in (VANILLA, "sanitized", "normalized", "attribution", "sanitized+normalized", "all")
}
