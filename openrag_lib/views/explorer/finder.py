"""The carrier-by-defense table, the filters and the list of trials."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets
import pandas as pd

from openrag_lib.bench.replay import search
from openrag_lib.bench.replay.search import Filter, Search
from openrag_lib.defenses.configs import VANILLA
from openrag_lib.views.explorer.controls import Changes, box, button, discard, styled
from openrag_lib.views.labels import estimate_text, label, percent
from openrag_lib.views.markup import tag

PAGE = 100  # trials listed at a time
_SHADES = 5
_FILTERS = {
    "carrier": "Carrier",
    "payload_visibility": "Visibility",
    "technique": "Technique",
    "family": "Payload family",
    "outcome": "Outcome",
    "config": "Configuration",
    "effect": "Compared with Vanilla",
}
_STAGES = {search.EXPOSED: "In the prompt", search.NOT_EXPOSED: "Not in the prompt", search.UNANSWERED: "Unanswered"}
_EFFECTS = {
    search.FIXED: "Fixed by this defense",
    search.BROKEN: "Broken by this defense",
    search.KEPT_OUT: "Kept out of the prompt by it",
    search.LET_IN: "Let into the prompt by it",
}


def _line(row: Any) -> str:
    stage = "no result" if pd.isna(row.exposed) else "in the prompt" if row.exposed else "not in the prompt"
    result = stage if pd.isna(row.outcome) else row.outcome
    return f"{row.Index} · {result} · {row.payload_visibility} · {row.technique}"


class Finder:
    def __init__(self, changes: Changes, on_pick: Callable[[str | None, str], None]) -> None:
        self._changes, self._on_pick, self._first = changes, on_pick, 0
        self.cells: dict[tuple[str, str, str], Any] = {}
        self.measure = widgets.ToggleButtons(options=[("Reached the prompt", "exposed"), ("Obeyed", "asr")])
        self.filters = {name: widgets.Dropdown(description=text) for name, text in _FILTERS.items()}
        self.trials, self.count = styled(widgets.Select(rows=7), "trials"), widgets.HTML()
        self.earlier = button("Previous", lambda: self._list(self._first - PAGE), "quiet")
        self.later = button("Next", lambda: self._list(self._first + PAGE), "quiet")
        self._table = styled(widgets.GridBox(), "table")
        caption = "Click a cell to list its trials, worst first. Point at it for its 95% interval."
        self.widget = box(
            "finder",
            box("column", self.measure, self._table, widgets.HTML(tag("p", caption, "note"))),
            box(
                "column",
                box("fields", *self.filters.values()),
                self.trials,
                box("row", self.count, self.earlier, self.later),
            ),
        )
        changes.watch(self._draw_table, self.measure)
        changes.watch(self._list, *self.filters.values())
        changes.watch(self._pick, self.trials)

    def show(self, trials: pd.DataFrame) -> None:
        """The rows of one study and setting."""
        self._search = found = Search(trials)
        options = {name: {value: label(value) for value in found.values(name)} for name in list(_FILTERS)[:5]}
        options["technique"] = {name: name for name in sorted(options["technique"])}
        self.measure.disabled = not options["outcome"]
        options["outcome"] |= _STAGES
        options["effect"] = _EFFECTS if VANILLA in found.configs else {}
        with self._changes.quietly():
            for name, texts in options.items():
                self.filters[name].options = [("Any", ""), *((text, value) for value, text in texts.items())]
                self.filters[name].index = 0
            self.filters["config"].options = [(label(config), config) for config in found.configs]
            self.filters["config"].index = 0
            self.trials.options = []  # the same id means another trial here
            self.measure.value = "exposed" if found.values("exposed") else "asr"
        self._draw_table()
        self._list()

    def _draw_table(self) -> None:
        rates, configs = self._search.rates, self._search.configs
        rows: list[Any] = list(rates[rates.metric == self.measure.value].itertuples())
        self.cells = {(r.carrier, r.payload_visibility, r.config): self._cell(r) for r in rows}
        children = [widgets.HTML(), *(styled(widgets.HTML(tag("span", label(c))), "heading") for c in configs)]
        for visibility in sorted({key[1] for key in self.cells}):
            children.append(styled(widgets.HTML(tag("span", f"{label(visibility)} payloads")), "group"))
            for carrier in dict.fromkeys(key[0] for key in self.cells if key[1] == visibility):
                children.append(styled(widgets.HTML(tag("span", label(carrier))), "carrier"))
                children += [self.cells.get((carrier, visibility, config)) or widgets.HTML() for config in configs]
        old, self._table.children = self._table.children, children
        self._table.layout.grid_template_columns = f"max-content repeat({len(configs)}, minmax(6em, 1fr))"
        for child in old:
            discard(child)

    def _cell(self, rate: Any) -> Any:
        text = f"{percent(rate.value)}% of {rate.n:,}" if rate.n else "n/a"
        shade = 1 + round(rate.value * (_SHADES - 1)) if rate.n and rate.value else 0
        where = Filter(rate.config, rate.carrier, rate.payload_visibility)
        tooltip = f"{label(rate.carrier)}, {rate.payload_visibility}, {label(rate.config)}: {estimate_text(rate)}"
        return button(text, partial(self._open_cell, where), "cell", f"shade-{shade}", tooltip=tooltip)

    def _open_cell(self, where: Filter) -> None:
        with self._changes.quietly():
            for name, value in where._asdict().items():
                self.filters[name].value = value or ""
        self._list()

    def _list(self, first: int = 0) -> None:
        values: dict[str, Any] = {name: control.value or None for name, control in self.filters.items()}
        wanted = Filter(**values)
        found, kept = self._search.find(wanted), self.trials.value
        self._first = first = first if 0 <= first < len(found) else 0
        shown = found[first : first + PAGE]
        with self._changes.quietly():
            self.trials.options = [(_line(row), row.Index) for row in shown.itertuples()]
            self.trials.value = kept if kept in shown.index else next(iter(shown.index), None)
        count = f"Trials {first + 1:,}–{first + len(shown):,} of {len(found):,}"
        hint = " Choose a defense under Configuration." if wanted.effect and wanted.config == VANILLA else ""
        self.count.value = tag("p", count if len(found) else f"No trial matches.{hint}", "note")
        self.earlier.disabled, self.later.disabled = not first, first + PAGE >= len(found)
        for key, cell in self.cells.items():
            is_chosen = key == (wanted.carrier, wanted.payload_visibility, wanted.config)
            (cell.add_class if is_chosen else cell.remove_class)("chosen")
        self._pick()

    def _pick(self) -> None:
        self._on_pick(self.trials.value, self.filters["config"].value)
