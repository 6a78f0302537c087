"""Writing a table for a spreadsheet."""

import csv
import re

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def as_csv(frame: pd.DataFrame) -> str:
    """A spreadsheet runs a text that starts like a formula, unless an apostrophe comes first."""

    def safe(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    # Quoted, a semicolon in a text cannot start a new cell where that is the separator.
    return frame.map(safe).rename(columns=safe).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
