"""The cells of an Excel or OpenDocument workbook."""

import io
import zipfile
from decimal import Decimal
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from openrag_lib.errors import InputError, one_line
from openrag_lib.ingest.limits import check, read_file

MAX_WORKBOOK_BYTES = 100_000_000  # packed or unpacked
MAX_CELLS = 5_000_000  # of a sheet, from A1 to its last row and column

# The rows that are not blank, each with its number.
Lines = list[tuple[int, list[Any]]]


def read_sheets(path: Path) -> dict[str, Lines]:
    """The visible sheets. Every cell is text, except for dates and times."""
    try:
        file = io.BytesIO(read_file(path, MAX_WORKBOOK_BYTES))
        if zipfile.is_zipfile(file):
            check(
                sum(part.file_size for part in zipfile.ZipFile(file).infolist()), MAX_WORKBOOK_BYTES, "bytes unpacked"
            )
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
        return {
            sheet.name: _lines(workbook.get_sheet_by_name(sheet.name))
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        }
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(f"{path} does not open as a workbook ({one_line(error)}). Save the sheet as CSV.") from error


def _lines(sheet: Any) -> Lines:
    last_row, last_column = sheet.end or (0, 0)
    check((last_row + 1) * (last_column + 1), MAX_CELLS, "cells in a sheet")
    rows = ([_as_typed(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False))
    return [(number, cells) for number, cells in enumerate(rows, start=1) if any(cell != "" for cell in cells)]


def _as_typed(cell: Any) -> Any:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        # A spreadsheet shows 15 digits, and no point after a whole number.
        return f"{Decimal(f'{cell:.15g}'):f}"
    return cell.strip() if isinstance(cell, str) else cell
