"""Measure how text hidden in web pages hijacks a RAG system, and remove it.

The names here are the public ones. Each loads on first use, so the sanitizer never pays for the experiments.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from openrag_lib.defenses.clean import clean_text, explain
    from openrag_lib.defenses.normalize import normalize
    from openrag_lib.defenses.rendered import RenderedSanitizer
    from openrag_lib.experiment.run_folder import load_run
    from openrag_lib.metrics.detector import detect

__all__ = ["RenderedSanitizer", "clean_text", "detect", "explain", "load_run", "normalize"]

_HOMES = {
    "RenderedSanitizer": "defenses.rendered",
    "clean_text": "defenses.clean",
    "detect": "metrics.detector",
    "explain": "defenses.clean",
    "load_run": "experiment.run_folder",
    "normalize": "defenses.normalize",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
