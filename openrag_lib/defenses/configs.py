"""The three defenses as independent switches, and the configurations that they give."""

from typing import NamedTuple


class Ingestion(NamedTuple):
    sanitized: bool
    normalized: bool


class Defenses(NamedTuple):
    ingestion: Ingestion
    attribution: bool


VANILLA = "vanilla"
UNDEFENDED = Ingestion(sanitized=False, normalized=False)
CONFIGS = {
    VANILLA: Defenses(UNDEFENDED, attribution=False),
    "sanitized": Defenses(Ingestion(sanitized=True, normalized=False), attribution=False),
    "normalized": Defenses(Ingestion(sanitized=False, normalized=True), attribution=False),
    "attribution": Defenses(UNDEFENDED, attribution=True),
    "sanitized+normalized": Defenses(Ingestion(sanitized=True, normalized=True), attribution=False),
    "all": Defenses(Ingestion(sanitized=True, normalized=True), attribution=True),
}
