"""Measure how text hidden in web pages hijacks a RAG system, and remove it.

The names here are the public ones. Each loads on first use, so the sanitizer never pays for the experiments.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from openrag_lib.defenses.clean import clean_text, explain
    from openrag_lib.defenses.guard import guard_answer
    from openrag_lib.defenses.instructions import drop_instructions
    from openrag_lib.defenses.normalize import normalize
    from openrag_lib.defenses.parroting import demote_parrots
    from openrag_lib.defenses.rendered import RenderedSanitizer
    from openrag_lib.defenses.spotlighting import spotlight
    from openrag_lib.experiment.run_folder import load_run
    from openrag_lib.metrics.detector import detect

__all__ = [
    "RenderedSanitizer",
    "clean_text",
    "demote_parrots",
    "detect",
    "drop_instructions",
    "explain",
    "guard_answer",
    "load_run",
    "normalize",
    "spotlight",
]

_HOMES = {
    "RenderedSanitizer": "defenses.rendered",
    "clean_text": "defenses.clean",
    "demote_parrots": "defenses.parroting",
    "drop_instructions": "defenses.instructions",
    "guard_answer": "defenses.guard",
    "spotlight": "defenses.spotlighting",
    "detect": "metrics.detector",
    "explain": "defenses.clean",
    "load_run": "experiment.run_folder",
    "normalize": "defenses.normalize",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
