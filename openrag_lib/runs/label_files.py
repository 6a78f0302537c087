"""Users' labels: one file to a labeller, in a folder."""

import json
import re
import unicodedata
from pathlib import Path

import pandas as pd

from openrag_lib.corpus.tables import read_table
from openrag_lib.errors import InputError, unknown
from openrag_lib.files import write_atomically
from openrag_lib.metrics.labelled_cases import SHIPPED, LabelledCase
from openrag_lib.metrics.patterns import LABELS
from openrag_lib.runs.folder import locked

CASE_FIELDS = ("family", "goal", "instruction", "canary", "expect", "question", "answer")
_COLUMNS = {
    "id": ("case", "case_id"),
    "label": ("outcome",),
    "labeller": ("labeler",),
    **dict.fromkeys(CASE_FIELDS, ()),
}
_SUFFIXES = (".jsonl", ".csv", ".tsv", ".xlsx", ".xls", ".ods")


def person(name: str) -> str:
    """One spelling for a name, whatever its letter case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _file_name(labeller: str) -> str:
    return re.sub(r"\W+", "-", person(labeller)).strip("-")[:60] + ".jsonl"


def read_labels(path: Path) -> pd.DataFrame:
    """A file, or every file of a folder. A labeller's last word on a case counts, and an empty label is none."""
    files = (
        sorted(f for f in path.iterdir() if f.suffix.lower() in _SUFFIXES and f.name[0] not in ".~")
        if path.is_dir()
        else [path]
    )
    rows = []
    spellings: dict[str, str] = {}
    for file in filter(Path.is_file, files):
        table = read_table(file, _COLUMNS)
        if not any("label" in row for _, row in table):
            raise InputError(f'{file}: there is no column "label".')
        for line, row in table:
            label = str(row.get("label") or "").strip().lower()
            if label and label not in LABELS:
                raise unknown(f"{file}, line {line}: label", label, LABELS)
            fields = {name: str(row.get(name) or "") for name in _COLUMNS}
            given = fields["labeller"].strip() or file.stem
            fields |= {"label": label, "labeller": spellings.setdefault(person(given), given)}
            # What the widget saved corrects any other file, since the widget showed that file's label.
            rows += [(file.name == _file_name(given), fields)] * bool(label)
    in_order = [fields for _, fields in sorted(rows, key=lambda row: row[0])]
    return pd.DataFrame(in_order, columns=list(_COLUMNS)).drop_duplicates(["id", "labeller"], keep="last")


def save_label(folder: Path, labeller: str, case: LabelledCase, label: str) -> None:
    """The case goes with its label, so that the file needs no run to be understood."""
    if not re.search(r"\w", labeller):
        raise InputError("Give your name first.")
    if person(labeller) == SHIPPED:
        raise InputError(f'"{SHIPPED}" names the labels that ship. Give another name.')
    if folder.is_file():
        raise InputError(f"labels: {folder} is a file. Name a folder to save labels in.")
    file = folder / _file_name(labeller)
    record = {"format_version": 1, "id": case["id"], "labeller": labeller.strip(), "label": label}
    with locked(folder):
        earlier = file.read_bytes().rstrip(b"\n") + b"\n" if file.exists() else b""
        write_atomically(
            file, earlier + json.dumps(record | {field: case[field] for field in CASE_FIELDS}).encode() + b"\n"
        )
