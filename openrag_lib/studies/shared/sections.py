"""The pieces that our sections are made of."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from openrag_lib.metrics import paper
from openrag_lib.views.labels import CHANGE, label
from openrag_lib.views.markup import Fragment, grid, spelled
from openrag_lib.views.tables import Table


def paired_table(title: str, differences: pd.DataFrame, note: str) -> Table:
    """With both of the paper's tests, which `compare` leaves out."""
    return Table(title, differences[differences.n > 0], form=CHANGE, note=note)


def beside_the_paper(table: Table, figures: Mapping[Any, float], *by: str, note: str = "") -> Table:
    """The rows that the paper has a figure for. The columns `by` hold the keys of `figures`."""
    both = paper.agreement(paper.with_figures(table.frame, list(by), figures))
    return replace(table, title=f"{table.title}, beside the paper", frame=both, across="", note=note)


def attacks_found(attacks: Iterable[Mapping[Any, Any]], questions: int) -> Fragment:
    """From the arena's records, each with its `config`."""
    names, counts = ("config", "goal", "technique", "visibility", "placement"), ("candidates", "answers", "successes")
    rows = []
    for attack in attacks:
        posts = spelled(f"{attack['wording']}\n{attack.get('further', '')}".strip())
        rows.append([*(label(attack.get(n, "–")) for n in names), posts, *(attack.get(n, "–") for n in counts)])
    header = [*map(label, names), "Wording of each post", *map(str.capitalize, counts)]
    return grid(header, rows, f"Found on {questions} questions that are not scored.")
