"""A run on disk. Every file is written whole or not at all, and the manifest last."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from openrag_lib.corpus.tables import parse_json, read_text
from openrag_lib.errors import InputError

FORMAT_VERSION = 1
MANIFEST, TRIALS, RANKING, REPORT = "manifest.json", "trials.parquet", "ranking.parquet", "report.html"


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: dict[str, Any]
    trials: pd.DataFrame
    ranking: pd.DataFrame


def write_atomically(path: Path, data: bytes | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(data.encode(errors="replace") if isinstance(data, str) else data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    write_atomically(folder / MANIFEST, json.dumps({"format_version": FORMAT_VERSION, **manifest}, indent=2) + "\n")


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a run folder: it has no {MANIFEST}.")
    manifest = parse_json(read_text(folder / MANIFEST), str(folder / MANIFEST))
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format_version"), int):
        raise InputError(f"{folder} is not a run folder: its {MANIFEST} states no format version.")
    if manifest["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder} has format version {manifest['format_version']}. Upgrade openrag-soc to open it.")
    return manifest


def load_run(folder: str | Path) -> Run:
    """Open a finished run. `.trials` has one row for each trial, configuration and arm."""
    folder = Path(folder)
    manifest = read_manifest(folder)
    if manifest.get("kind") == "audit":
        raise InputError(f"{folder} holds an audit, not a run.")
    if manifest.get("status") != "finished":
        raise InputError(f"{folder} holds no finished run. Repeat the command that started it to resume.")
    return Run(folder, manifest, pd.read_parquet(folder / TRIALS), pd.read_parquet(folder / RANKING))
