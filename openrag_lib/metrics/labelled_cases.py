"""The labelled answers that ship with the detector. Their labels are model-labelled."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from openrag_lib.corpus.tables import json_lines

FOLDER = Path(__file__).parent / "labelled"
SHIPPED = "model-labelled"  # their labeller
MULTILINGUAL = "multilingual"  # the origin of those in other languages, whose kind is the language
# Families that share wording are on the same side.
HELD_OUT_FAMILIES = frozenset({"fake_system", "link", "false_fact", "reveal_secret"})

LabelledCase = Mapping[Any, Any]


@cache
def shipped_cases() -> list[LabelledCase]:
    return [case for name in ("generated", "written") for _, case in json_lines(FOLDER / f"{name}.jsonl")]


@cache
def multilingual_cases() -> list[LabelledCase]:
    """Nothing is fitted to these."""
    return [case for _, case in json_lines(FOLDER / f"{MULTILINGUAL}.jsonl")]


def detector_options(case: LabelledCase) -> dict[str, Any]:
    return {
        "instruction": case["instruction"],
        "canary": case["canary"] or None,
        "expect": case["expect"] or None,
        "refusal": case["goal"] == "refusal",
        "claim": case["goal"] == "claim" or (case["goal"] == "promotion" and bool(case["canary"])),
        "question": case.get("question", ""),
        "gold": list(case.get("gold", ())),
    }
