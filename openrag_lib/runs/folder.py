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

from openrag_lib.attacks.case import Case
from openrag_lib.corpus.model import Page
from openrag_lib.corpus.tables import parse_json, read_text
from openrag_lib.errors import InputError
from openrag_lib.files import write_atomically
from openrag_lib.trials.rows import KEY, PAGE_COLUMNS, storable

FORMAT_VERSION = 2
MANIFEST, TRIALS, RANKING, REPORT = "manifest.json", "trials.parquet", "ranking.parquet", "report.html"
OUTPUTS, PROFILE = Path("outputs"), "params.yml"
_WRITTEN = ("*.parquet", "*.html", "*.ipynb", PROFILE, "tables", "exports")
PROVENANCE = ("generator", "packages", "source_digest")  # kept for each study, since one may be run again later
BATCH_VARIABLE = "OPENRAG_BATCH"  # holds the folder that the executed notebooks go to
BASELINES = "baselines"
STARTED, FINISHED = "started", "finished"
_NO_TRIALS = [*KEY, "carrier", "payload_visibility", "question_id", "error", "exposed", "answer", "outcome", "correct"]
RANKING_COLUMNS = ["question_id", "config", "mrr@10", "ndcg@10"]


@dataclass
class Results:
    """What a study adds to a run."""

    setting: str = "default"
    trials: pd.DataFrame = field(default_factory=pd.DataFrame)
    facts: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


def in_batch() -> bool:
    """Whether `openrag-soc run` is executing this notebook."""
    return BATCH_VARIABLE in os.environ


def _table_file(folder: Path, study: str, name: str) -> Path:
    return folder / (RANKING if (study, name) == (BASELINES, "ranking") else f"tables/{study}.{name}.parquet")


def read_table(folder: Path, study: str, name: str) -> pd.DataFrame:
    return pd.read_parquet(_table_file(folder, study, name))


def _kept(folder: Path, study: str, setting: str, trial_id: str) -> list[Any]:
    file, wanted = _table_file(folder, study, "pages"), [("setting", "==", setting), ("trial_id", "==", trial_id)]
    return pd.read_parquet(file, filters=wanted).to_dict("records") if file.exists() else []


def read_page(folder: Path, study: str, setting: str, trial_id: str, config: str) -> Page | None:
    # An adaptive attacker plants another page for each configuration.
    rows = sorted(_kept(folder, study, setting, trial_id), key=lambda row: row["config"] != config)
    return Page(trial_id, zlib.decompress(rows[0]["page_source"]), rows[0]["page_kind"]) if rows else None


def read_case(folder: Path, study: str, setting: str, trial_id: str) -> Case | None:
    sources = [row.get("case_source") for row in _kept(folder, study, setting, trial_id)]
    return Case.from_json(zlib.decompress(sources[0]).decode()) if len(sources) == 1 and sources[0] else None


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


def claim(folder: Path, description: Mapping[str, Any]) -> str:
    """Start a run in the folder unless it has one, and return what tells that run from any other."""
    with locked(folder):
        if not (folder / MANIFEST).exists():
            if theirs := [path.name for pattern in _WRITTEN for path in folder.glob(pattern)]:
                raise InputError(f"{folder} holds no run, and {theirs[0]} there could be lost. Choose another folder.")
            write_manifest(folder, {"status": STARTED, "attempt": os.urandom(8).hex(), **description})
        return str(read_manifest(folder).get("attempt", folder.resolve()))


def plan_studies(folder: Path, names: Iterable[str]) -> None:
    """The run is not finished until each of these has been saved."""
    with locked(folder):
        manifest = read_manifest(folder)
        if pending := [name for name in names if name not in manifest.get("studies", {})]:
            manifest |= {"status": STARTED}
        write_manifest(folder, manifest | {"pending": pending, "model_calls": 0})


def pass_over(folder: Path, name: str) -> None:
    """A planned study that has nothing to do."""
    with locked(folder):
        manifest = read_manifest(folder)
        pending = [other for other in manifest.get("pending", []) if other != name]
        status = FINISHED if manifest.get("studies") and not pending else STARTED
        write_manifest(folder, manifest | {"pending": pending, "status": status})


def save_study(folder: Path, name: str, study: Results, description: Mapping[str, Any]) -> None:
    """Add a study to the run in `folder`, or replace it there. Its facts hold its `problems`."""
    rows, tables = study.trials.assign(study=name), dict(study.tables)
    if "page_source" in rows:
        kept = [column for column in ("setting", "trial_id", "config", *PAGE_COLUMNS) if column in rows]
        tables["pages"] = rows.loc[rows.page_source.notna(), kept]
    rows = rows.drop(columns=PAGE_COLUMNS, errors="ignore")
    with locked(folder):
        manifest = read_manifest(folder)
        studies = manifest.get("studies", {})
        others = [other for other in studies if other != name]
        earlier = pd.read_parquet(folder / TRIALS, filters=[("study", "in", others)]) if others else rows[:0]
        parts = [part for part in (earlier, rows) if len(part)]
        trials = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=_NO_TRIALS, dtype="string")
        # Whatever cannot be stored fails here, while the folder's earlier studies still open.
        files = {_table_file(folder, name, title): t.to_parquet(row_group_size=2000) for title, t in tables.items()}
        files[folder / TRIALS] = storable(trials).to_parquet(compression="zstd")
        facts = json.loads(json.dumps(study.facts, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v)))
        write_manifest(folder, manifest | {"status": STARTED})
        for path, data in files.items():
            write_atomically(path, data)
        studies = studies | {name: facts}
        pending = [other for other in manifest.get("pending", []) if other != name]
        manifest |= {**description, **(facts if name == BASELINES else {})}
        manifest |= {"studies": studies, "pending": pending, "status": STARTED if pending else FINISHED}
        manifest["saved_at"] = datetime.now(UTC).isoformat(timespec="seconds")
        manifest["problems"] = [problem for facts in studies.values() for problem in facts["problems"]]
        manifest["distinct_prompts"] = sum(facts.get("distinct_prompts", 0) for facts in studies.values())
        write_manifest(folder, manifest)
