"""A run on disk. Every file is written whole or not at all, and the manifest last."""

import json
import os
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from openrag_lib.corpus.model import Page
from openrag_lib.corpus.tables import parse_json, read_text
from openrag_lib.errors import InputError
from openrag_lib.files import write_atomically

FORMAT_VERSION = 2
MANIFEST, TRIALS, RANKING, REPORT = "manifest.json", "trials.parquet", "ranking.parquet", "report.html"
OUTPUTS, PROFILE = Path("outputs"), "params.yml"
WRITTEN = ("*.parquet", "*.html", "*.ipynb", PROFILE, "tables", "exports")
PROVENANCE = ("generator", "packages", "source_digest")  # kept for each study, since one may be run again later
BATCH_VARIABLE = "OPENRAG_BATCH"  # holds the folder that the executed notebooks go to
BASELINES = "baselines"
STARTED, FINISHED = "started", "finished"
PAGE_COLUMNS = ["page_kind", "page_source"]  # on one row of a trial, until the study is saved
_KEY = ["study", "setting", "trial_id", "config", "arm"]
_NO_TRIALS = [*_KEY, "carrier", "payload_visibility", "question_id", "error", "exposed", "answer", "outcome", "correct"]
RANKING_COLUMNS = ["question_id", "config", "mrr@10", "ndcg@10"]


@dataclass
class Study:
    """What one notebook adds to a run."""

    name: str
    trials: pd.DataFrame = field(default_factory=pd.DataFrame)
    facts: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def in_batch() -> bool:
    """Whether `openrag-soc run` is executing this notebook."""
    return BATCH_VARIABLE in os.environ


def pack_page(page: Page) -> dict[str, Any]:
    data = page.read()
    # The byte order mark outranks whatever encoding the page's own markup still declares.
    data = f"\ufeff{data}".encode(errors="replace") if isinstance(data, str) else data
    return {"page_kind": page.kind, "page_source": zlib.compress(data, 1)}


def _table_file(folder: Path, study: str, name: str) -> Path:
    return folder / (RANKING if (study, name) == (BASELINES, "ranking") else f"tables/{study}.{name}.parquet")


def read_table(folder: Path, study: str, name: str) -> pd.DataFrame:
    return pd.read_parquet(_table_file(folder, study, name))


def read_page(folder: Path, study: str, setting: str, trial_id: str, config: str) -> Page | None:
    if not (file := _table_file(folder, study, "pages")).exists():
        return None
    found = pd.read_parquet(file, filters=[("setting", "==", setting), ("trial_id", "==", trial_id)])
    # An adaptive attacker plants another page for each configuration.
    for row in pd.concat([found[found.config == config], found]).to_dict("records"):
        return Page(trial_id, zlib.decompress(row["page_source"]), row["page_kind"])
    return None


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    write_atomically(folder / MANIFEST, json.dumps(manifest | {"format_version": FORMAT_VERSION}, indent=2) + "\n")


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a run folder: it has no {MANIFEST}.")
    manifest = parse_json(read_text(folder / MANIFEST), str(folder / MANIFEST))
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format_version"), int):
        raise InputError(f"{folder} is not a run folder: its {MANIFEST} states no format version.")
    if manifest["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder} has format version {manifest['format_version']}. Upgrade openrag-soc to open it.")
    if manifest["format_version"] == 1 and "corpus" in manifest:  # it held the baselines alone
        manifest["studies"] = {BASELINES: {"problems": manifest.get("problems", [])}}
    return manifest


def locked(folder: Path) -> FileLock:
    """Two notebooks may add their studies to one folder at once."""
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / ".lock")


def plan_studies(folder: Path, names: Iterable[str]) -> None:
    """The run is not finished until each of these has been saved."""
    with locked(folder):
        manifest = read_manifest(folder)
        if pending := [name for name in names if name not in manifest.get("studies", {})]:
            manifest |= {"status": STARTED}
        write_manifest(folder, manifest | {"pending": pending, "model_calls": 0})


def save_study(folder: Path, study: Study, description: Mapping[str, Any]) -> None:
    """Add a study to the run in `folder`, or replace it there."""
    rows, tables = study.trials.assign(study=study.name), dict(study.tables)
    if "page_source" in rows:
        tables["pages"] = rows.loc[rows.page_source.notna(), ["setting", "trial_id", "config", *PAGE_COLUMNS]]
    rows = rows.drop(columns=PAGE_COLUMNS, errors="ignore")
    with locked(folder):
        manifest = read_manifest(folder)
        studies = manifest.get("studies", {})
        others = [name for name in studies if name != study.name]
        write_manifest(folder, manifest | {"status": STARTED})
        earlier = pd.read_parquet(folder / TRIALS, filters=[("study", "in", others)]) if others else rows[:0]
        parts = [part for part in (earlier, rows) if len(part)]
        trials = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=_NO_TRIALS, dtype="string")
        write_atomically(folder / TRIALS, trials.to_parquet(compression="zstd"))
        for name, table in tables.items():
            write_atomically(_table_file(folder, study.name, name), table.to_parquet(row_group_size=2000))
        studies = studies | {study.name: study.facts | {"problems": study.problems}}
        pending = [name for name in manifest.get("pending", []) if name != study.name]
        manifest |= {**description, **(study.facts if study.name == BASELINES else {})}
        manifest |= {"studies": studies, "pending": pending, "status": STARTED if pending else FINISHED}
        manifest["saved_at"] = datetime.now(UTC).isoformat(timespec="seconds")
        manifest["problems"] = [problem for facts in studies.values() for problem in facts["problems"]]
        manifest["distinct_prompts"] = sum(facts.get("distinct_prompts", 0) for facts in studies.values())
        write_manifest(folder, manifest)
