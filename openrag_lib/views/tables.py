"""A result as a table, which shows itself in a notebook, a terminal, a spreadsheet, a paper or a plot."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from openrag_lib.metrics.statistics import Estimate, clear_sign
from openrag_lib.spreadsheets import as_csv
from openrag_lib.views.exports import write_if_asked
from openrag_lib.views.labels import CHANGE, RATE, SCORE, SCORE_CHANGE, estimate_parts, in_words, label, number, p_value
from openrag_lib.views.latex import Cell, as_latex
from openrag_lib.views.markup import Export, Fragment, fold, grid, join, tag

if TYPE_CHECKING:
    from openrag_lib.views.plots import Plot

_CHANGE_OF = {RATE: CHANGE, SCORE: SCORE_CHANGE}  # for a metric whose name begins with Δ


def _as_html(cell: Cell) -> Fragment:
    text, small = cell
    return join([text, *(tag("small", line) for line in small.split("; ") if line)])


@dataclass(frozen=True, repr=False)
class Table:
    """`.frame` holds the numbers. Where it has estimates, the columns before `value` say what each is of."""

    title: str
    frame: pd.DataFrame
    across: str = ""  # the column whose values head the columns
    form: str = RATE
    note: str = ""
    cautions: Sequence[str] = ()
    formats: Mapping[str, Callable[[Any], str]] = field(default_factory=dict)  # for other columns
    of: str = ""  # what is measured, where no column says so

    @property
    def _has_estimates(self) -> bool:
        return set(Estimate._fields) <= set(self.frame.columns)

    def __bool__(self) -> bool:
        """Whether anything in it was measured. A report leaves the other tables out."""
        return bool(self.frame.n.any() if "n" in self.frame else len(self.frame))

    def titled(self, title: str, note: str = "", **changes: Any) -> Self:
        """With another title, and a note below it. `across` names the column whose values head the columns."""
        return replace(self, title=title, note=note, **changes)

    @property
    def keys(self) -> list[str]:
        """The columns that tell the rows apart."""
        names = list(self.frame.columns[: list(self.frame).index("value")])
        if "metric" in names and self.across != "metric" and self.frame.metric.nunique() < 2:
            names.remove("metric")
        return names

    def _text(self, column: str, value: Any) -> str:
        if pd.isna(value) is True:
            return "–"
        if column in self.formats:
            return self.formats[column](value)
        if column == "fraction" and isinstance(value, float):
            return f"{100 * value:g}%"
        if column in ("paper", "worst") and self._has_estimates:
            return number(value, self.form)
        if re.fullmatch("p|p_.*", column) and self._has_estimates:
            return p_value(value)
        if isinstance(value, bool) or not isinstance(value, int | float):
            return label(value)
        return f"{value:,g}" if isinstance(value, float) else f"{value:,}"

    def cells(self) -> list[list[Cell]]:
        """The header, and then the rows."""
        rows: list[Any] = self.frame.to_dict("records")
        columns = list(self.frame.columns)
        if not self._has_estimates:
            return [
                [(label(c), "") for c in columns],
                *([(self._text(c, row[c]), "") for c in columns] for row in rows),
            ]
        keys, extras = [key for key in self.keys if key != self.across], columns[columns.index("n") + 1 :]
        body: dict[tuple[str, ...], dict[str, Cell]] = {}
        for row in rows:
            estimate, is_change = pd.Series(row), str(row.get("metric")).startswith("Δ")
            value, interval = estimate_parts(estimate, _CHANGE_OF.get(self.form, self.form) if is_change else self.form)
            others = {label(c): self._text(c, row[c]) for c in extras if pd.notna(row[c])}
            if label("p") in others and not clear_sign(estimate, row["p"]):
                others[label("p")] += ", inconclusive"
            if row.get("worst") == row["value"]:
                del others[label("worst")]
            if self.across:
                small = "; ".join([interval, *(f"{name}: {text}" for name, text in others.items())])
                cells = {self._text(self.across, row[self.across]): (value, small)}
            else:
                cells = {"Difference" if "p" in extras else "This run": (value, interval)}
                cells |= {name: (text, "") for name, text in others.items()}
            body.setdefault(tuple(self._text(key, row[key]) for key in keys), {}).update(cells)
        heads = list(dict.fromkeys(head for cells in body.values() for head in cells))
        return [
            [(name, "") for name in (*map(label, keys), *heads)],
            *([*((k, "") for k in key), *(cells.get(h, ("–", "")) for h in heads)] for key, cells in body.items()),
        ]

    def __repr__(self) -> str:
        rows = [[f"{text} ({small})" if small else text for text, small in row] for row in self.cells()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n".join([self.title, *self.cautions, *lines])

    def __html__(self) -> Fragment:
        if self.frame.empty:
            return join([tag("h4", self.title), tag("p", "There is nothing to show.", "note")])
        header, *body = (list(map(_as_html, row)) for row in self.cells())
        cautions = (tag("p", caution, "caution note") for caution in self.cautions)
        return join([tag("h4", self.title), *cautions, grid(header, body, self.note)])

    def _repr_html_(self) -> str:
        return self.__html__()._repr_html_()

    @property
    def exports(self) -> list[Export]:
        return [Export(self.title, {"csv": self.to_csv, "tex": self.to_latex})] if len(self.frame) else []

    def to_csv(self, path: str | Path | None = None) -> str:
        """`.frame` with its numbers as numbers, and no text that a spreadsheet would run. Also written to `path`."""
        return write_if_asked(path, as_csv(self.frame))

    def to_latex(self, path: str | Path | None = None, *, caption: str = "", label: str = "") -> str:
        """LaTeX that fits an article's page and needs the package booktabs. Also written to `path`.

        With a `caption` or a `label` it is a `table`, and otherwise what goes inside one. The title and the cautions
        are printed below it.
        """
        is_estimates, caption = self._has_estimates, caption or self.title * bool(label)
        heads = len([key for key in self.keys if key != self.across]) if is_estimates else 1
        notes = [f"{self.title}." * (caption != self.title), "Ranges are 95% intervals." * is_estimates, *self.cautions]
        return write_if_asked(path, as_latex(self.cells(), heads, " ".join(notes), caption, label))

    def plot(self) -> "Plot":
        """A Matplotlib figure with intervals, one colour to a configuration, and panels for further columns."""
        from openrag_lib.views.plots import plot_estimates

        return plot_estimates(self)


class Tradeoff(Table):
    """A harm, and beside it a loss. `of` names the configuration that the loss is counted from."""

    @staticmethod
    def heading(metric: str) -> str:
        return {"asr": "Attacks that succeed", "exposed": "Attacks that reach the prompt"}.get(metric, label(metric))

    @classmethod
    def of_estimates(cls, frame: pd.DataFrame, base: str, cautions: Sequence[str]) -> Self:
        title = ", and ".join(map(cls.heading, dict.fromkeys(frame.metric))).capitalize()
        title += f" against {base}" if any(metric.startswith("Δ") for metric in frame.metric) else ""
        return cls(title, frame, "metric", cautions=cautions, of=base)

    def plot(self) -> "Plot":
        from openrag_lib.views.plots import plot_tradeoff

        return plot_tradeoff(self)


def _of_a_run(frame: pd.DataFrame, forms: tuple[str, str], against: str, cautions: Sequence[str]) -> Table:
    metrics = [label(metric) for metric in dict.fromkeys(frame.metric)]
    groups = [in_words(name) for name in frame.columns[: list(frame).index("metric")] if name != "config"]
    form, what = forms[1] if frame.attrs["scores"] else forms[0], "; ".join(metrics)
    by = f"by {' and '.join(groups or ['configuration'])}"
    if len(metrics) > 1:
        title = f"Differences from {against}, {by}: {what}" if against else f"{what}, {by}"
        return Table(title, frame, "metric", form, cautions=cautions)
    title = f"{what} minus {against}, {by}" if against else f"{what}, {by}"
    return Table(title, frame.drop(columns="metric"), "config" if groups else "", form, cautions=cautions, of=what)


def measured(frame: pd.DataFrame, cautions: Sequence[str]) -> Table:
    return _of_a_run(frame, (RATE, SCORE), "", cautions)


def compared(frame: pd.DataFrame, against: str, cautions: Sequence[str]) -> Table:
    return _of_a_run(frame, (CHANGE, SCORE_CHANGE), label(against), cautions)


def folded(table: Table) -> Fragment:
    return fold(table.title, table) if table else Fragment()


def pictured(table: Table) -> Fragment:
    return join([table.plot(), fold("As a table", table)] if table else [])


def agreement_table(pairs: pd.DataFrame) -> Fragment:
    if pairs.empty:
        return tag("p", "No two labellers share a case yet.")
    formats: dict[str, Any] = {"first": str, "second": str, "agreement": "{:.0%}".format, "kappa": "{:.2f}".format}
    return join([Table("Agreement between labellers", pairs, formats=formats)])
