"""Rows from the files that users bring: CSV as spreadsheets save it, and JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from openrag_lib.errors import InputError
from openrag_lib.ingest.formats import decode
from openrag_lib.ingest.limits import read_file

MAX_DATA_BYTES = 1_000_000_000
_FENCE = re.compile(r"\A```\w*|\n```\s*\Z")  # around a table copied from a chat or a README
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 20

# A row's line in its file, and its cells by column.
Row = tuple[int, dict[str, Any]]


def read_text(path: Path) -> str:
    try:
        return decode(read_file(path, MAX_DATA_BYTES))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def parse_json(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}") from error


def json_lines(path: Path) -> Iterator[Row]:
    # Not splitlines, which also splits at characters that a JSON string may hold.
    for number, line in enumerate(io.StringIO(read_text(path), newline=None), start=1):
        if line.strip():
            if not isinstance(record := parse_json(line, f"{path}, line {number},"), dict):
                raise InputError(f"{path}, line {number}: expected one JSON object to a line.")
            yield number, record


def read_table(path: Path, columns: Mapping[str, Sequence[str]]) -> list[Row]:
    """`columns` gives each column's other accepted names. The first column is required."""
    names = {alias: column for column, aliases in columns.items() for alias in (column, *aliases)}
    required = next(iter(columns))
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} is a workbook. Save the sheet as CSV.")
    if suffix in (".jsonl", ".ndjson", ".json"):
        rows = [
            (line, {names[_plain(k)]: v for k, v in row.items() if _plain(k) in names})
            for line, row in json_lines(path)
        ]
    else:
        rows = _csv_rows(path, names, required)
    for line, row in rows:
        if not isinstance(row.get(required), str) or not row[required].strip():
            raise InputError(f'{path}, line {line}: there is no "{required}".')
    if not rows:
        raise InputError(f"{path} has no rows.")
    return rows


def _plain(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


def _csv_rows(path: Path, names: Mapping[str, str], required: str) -> list[Row]:
    text = _FENCE.sub("", read_text(path))
    readings: list[tuple[int, list[Row] | InputError]] = []
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
        header: list[str | None] = []
        rows: list[Row] = []
        try:
            for cells in reader:
                cells = [cell.strip() for cell in cells]
                columns = [names.get(_plain(cell)) for cell in cells]
                if not any(cells) or (header and columns == header):
                    continue
                if header and any(cells[len(header) :]):
                    raise csv.Error(f'more cells than columns. Put quotes around a text that holds "{separator}"')
                if header:
                    rows.append((reader.line_num, {k: v for k, v in zip(header, cells, strict=False) if k}))
                elif required in columns:
                    header = columns
                    if twice := [column for column in header if column and header.count(column) > 1]:
                        raise csv.Error(f'two columns mean "{twice[0]}"')
                elif reader.line_num > _ROWS_ABOVE_HEADER:
                    break
            readings.append((len(header), rows))
        except csv.Error as error:
            readings.append((len(header), InputError(f"{path}, line {reader.line_num}: {error}.")))
    width, reading = max(readings, key=lambda reading: (reading[0], isinstance(reading[1], list)))
    if not width:
        raise InputError(f'{path}: no header row names a column "{required}".')
    if isinstance(reading, InputError):
        raise reading
    return reading
