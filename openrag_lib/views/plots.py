"""Figures, as images that need no network."""

import copy
import io
import re
import textwrap
import zlib
from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from openrag_lib.defenses.configs import CONFIGS
from openrag_lib.files import write_atomically
from openrag_lib.views.labels import CHANGE, RATE, SCORE, SCORE_CHANGE, label, number
from openrag_lib.views.markup import Export, Fragment, join, tag

# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = dict(zip(CONFIGS, ("#D55E00", "#0072B2", "#E69F00", "#CC79A7", "#56B4E9", "#009E73"), strict=True))
COLOURS |= {
    "hardened": "#000000",
    "fortified": "#7B3294",
    "selfrag": "#999933",
    "sanitized+normalized+demoted": "#332288",
}
_OTHERS = ("#882255", "#44AA99", "#AA4499", "#117733", "#777777", "#CC6677", "#88CCEE")
_STYLE: Any = {**sns.axes_style("whitegrid"), "font.family": "DejaVu Sans", "font.size": 9, "svg.hashsalt": "openrag"}
_STYLE["text.parse_math"] = False  # a dollar sign in the user's text stays one
_AXES = {RATE: "{} (%)", CHANGE: "{}: difference (points)", SCORE: "{}", SCORE_CHANGE: "{}: difference"}
_MOST_PANELS_ABREAST = 3
_INCHES, _PHONE_INCHES = 9.6, 4.2
_LEGEND: Any = {"loc": "outside lower center", "frameon": False, "handlelength": 1}
_NO_METADATA = {"Date": None, "Creator": None}


def _address(drawing: bytes) -> str:
    return f"data:image/svg+xml;base64,{b64encode(drawing).decode()}"


class Plot(Figure):
    """A figure that shows itself in a notebook and a report."""

    narrow: Callable[[], "Plot"] | None = None  # draws it for a phone, where shrinking it will not do

    def __init__(self, title: str, height: float, width: float = _INCHES) -> None:
        super().__init__(figsize=(width, height), layout="constrained")
        self.suptitle(textwrap.fill(title, round(10 * width)), fontweight="bold", fontsize=10)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with rc_context(_STYLE):
            super().savefig(*arguments, **options)

    def _saved(self, kind: str, **options: Any) -> bytes:
        self.savefig(picture := io.BytesIO(), format=kind, dpi=150, **options)
        return picture.getvalue()

    @cached_property
    def _drawing(self) -> bytes:
        return self._saved("svg", metadata=_NO_METADATA)

    def __html__(self) -> Fragment:
        drawing = (self.narrow or self._for_a_phone)()._saved("svg", metadata=_NO_METADATA)
        narrow = Fragment('<source media="(max-width: 40rem)" srcset="{}">').format(_address(drawing))
        return tag("picture", join([narrow, self._image()]))

    def _image(self) -> Fragment:
        return Fragment('<img alt="{}" src="{}">').format(self.get_suptitle(), _address(self._drawing))

    def _repr_html_(self) -> str:
        vars(self).pop("_drawing", None)  # the user may have drawn on it since
        return self._image()._repr_html_()

    def _for_a_phone(self) -> "Plot":
        """Laid out anew, since the wide figure's text would be too small to read."""
        figure = copy.deepcopy(self)
        figure.set_size_inches(_PHONE_INCHES, self.get_figheight() + 0.5 * len(self.axes) + 0.6)
        figure.suptitle(textwrap.fill(" ".join(self.get_suptitle().split()), 48), fontweight="bold", fontsize=9)
        for axes in figure.axes:
            axes.tick_params(axis="x", labelsize=7, labelrotation=90 if len(axes.get_xticks()) > 3 else 0)
            width = max(round(56 * axes.get_position().width), 12)
            axes.set_title(textwrap.fill(axes.get_title(), width), fontsize=8)
            axes.set_xlabel(textwrap.fill(axes.get_xlabel(), width), fontsize=8)
        legends, figure.legends = figure.legends, []
        for legend in legends:
            names = [text.get_text() for text in legend.get_texts()]
            figure.legend(list(filter(None, legend.legend_handles)), names, ncols=2, fontsize=7, **_LEGEND)
        return figure

    @property
    def exports(self) -> list[Export]:
        formats = {
            "svg": lambda path: write_atomically(path, self._drawing),
            "png": lambda path: write_atomically(path, self._saved("png")),
        }
        return [Export(self.get_suptitle(), formats)]


def as_image(figure: Figure, title: str) -> Fragment:
    """Of a figure that the user drew."""
    figure.savefig(picture := io.BytesIO(), format="png", dpi=150, bbox_inches="tight")
    data = picture.getvalue()
    image = Fragment('<img alt="{}" src="data:image/png;base64,{}">').format(title, b64encode(data).decode())
    image.exports = [Export(title, {"png": lambda path: write_atomically(path, data)})]
    return image


def _colours(configs: Sequence[str]) -> dict[str, str]:
    """A configuration keeps its colour from one figure to the next, unless another in the figure has it."""
    colours: dict[str, str] = {}
    for config in dict.fromkeys(configs):
        wanted = np.roll(_OTHERS, zlib.crc32(config.encode()) % len(_OTHERS)).tolist()
        colours[config] = COLOURS.get(config) or next((c for c in wanted if c not in colours.values()), wanted[0])
    return colours


def _legend(figure: Figure, colours: dict[str, str]) -> None:
    keys = [Line2D([], [], color=colour, linewidth=7, label=label(config)) for config, colour in colours.items()]
    columns = len(keys) if len(keys) <= 6 else 4
    figure.legend(handles=keys, ncols=columns, **_LEGEND)


def _tick(name: object, count: int) -> str:
    """A long setting's value goes under its name, and a model loses its publisher."""
    lines = re.sub(r"=(?:[^/,=]*/)?", "=", label(name)).split(", ")
    lines = [part for line in lines for part in (line.split("=") if len(line) > 120 // count else [line])]
    return "\n".join(textwrap.fill(line, 120 // count + 2) for line in lines)


def _bars(axes: Any, rows: pd.DataFrame, x: str, groups: list[Any], colours: dict[str, str]) -> None:
    abreast, rows = [] if x == "config" else list(colours), rows.dropna(subset="value")
    width, colour = 0.84 / max(len(abreast), 1), rows.config.map(colours)
    places = rows[x].map(groups.index).astype(float)  # also where nothing was measured
    if abreast and len(rows):
        places += (rows.config.map(abreast.index) - (len(abreast) - 1) / 2) * width
    axes.bar(places, rows.value, width * 0.92, color=list(colour), linewidth=0)
    axes.vlines(places, rows.low, rows.high, color="#666", linewidth=0.9)
    zeros = places[rows.value == 0]  # a bar of height 0 would look like one that is missing
    axes.hlines(0 * zeros, zeros - width * 0.46, zeros + width * 0.46, colors=list(colour[zeros.index]), linewidth=5)
    axes.set_xticks(range(len(groups)), [_tick(group, len(groups)) for group in groups])
    axes.tick_params(axis="x", labelsize=7 if len(groups) > 8 else 9)
    axes.set_xlim(-0.5, len(groups) - 0.5)
    axes.grid(axis="x", visible=False)


def _dose_lines(axes: Any, rows: pd.DataFrame, x: str, groups: list[Any], colours: dict[str, str]) -> None:
    for place, (config, part) in enumerate(rows.groupby("config", sort=False)):
        doses = 100 * part[x] * 1.07 ** (place - 1)  # apart, or equal lines would hide each other
        axes.vlines(doses, part.low, part.high, color=colours[str(config)], linewidth=0.8)
        look = {"marker": "osD"[place % 3], "markersize": 3.5, "linewidth": (1.5, 3.5, 1)[place % 3]}
        axes.plot(doses, part.value, color=colours[str(config)], **look)
    axes.set(xscale="log", xlim=(70 * min(groups), 140 * max(groups)), xlabel="Attacker's pages (% of the corpus)")
    axes.set_xticks([100 * share for share in groups], [f"{100 * share:g}" for share in groups])
    axes.minorticks_off()


def plot_estimates(table: Any) -> Plot:
    """The first column after the configuration goes along the axis, and each further one makes panels."""
    x, *others = [key for key in table.keys if key != "config"] or ["config"]
    others.sort(key=lambda key: key != "metric")  # a line of panels shares its axis
    is_dose = x == "fraction" and table.frame.fraction.dtype == float
    frame = table.frame.astype({key: str for key in table.keys if key != "fraction"} | ({} if is_dose else {x: str}))
    if frame.empty:
        return Plot(f"{table.title}: there is nothing to show", 1)
    if table.form in (RATE, CHANGE):
        frame[["value", "low", "high"]] *= 100
    panels: list[Any] = list(frame.groupby(others, sort=False)) if others else [((), frame)]
    draw = _dose_lines if is_dose else _bars
    abreast = frame[others[-1]].nunique() if is_dose and others and others[-1] != "metric" else 1
    abreast = abreast if abreast <= _MOST_PANELS_ABREAST else 1
    lines, colours = -(-len(panels) // abreast), _colours(list(frame.config))
    with rc_context(_STYLE):
        figure = Plot(table.title + (" (see the table's cautions)" if table.cautions else ""), 1 + 2.2 * lines)
        for axes, (key, rows) in zip(figure.subplots(lines, abreast, sharey=True, squeeze=False).flat, panels):  # noqa: B905
            draw(axes, rows, x, list(dict.fromkeys(frame[x])), colours)
            names = dict(zip(others, map(label, key), strict=True))
            what = label(rows.metric.iloc[0]) if "metric" in rows and x != "metric" else table.of or "Value"
            axes.set_title(", ".join(name for column, name in names.items() if column != "metric"), fontsize=9)
            if axes.get_subplotspec().is_first_col():
                axes.set_ylabel(textwrap.fill(_AXES[table.form].format(what), 26))
        if x != "config":
            _legend(figure, colours)
    return figure


def _gain_or_loss(axes: Any, rows: pd.DataFrame, base: str, colours: list[str]) -> None:
    """One bar to a row, with its figure at the right."""
    metric, places = rows.metric.iloc[0], np.arange(len(rows))
    form = CHANGE if metric.startswith("Δ") else RATE
    percent = 100 * rows.reindex(columns=["value", "low", "high", "worst"])
    axes.barh(places, percent.value, 0.62, color=colours, linewidth=0, alpha=0.45)
    axes.hlines(places, percent.low, percent.high, color="#333", linewidth=1)
    axes.scatter(percent.value, places, c=colours, s=26, zorder=3, clip_on=False)
    axes.axvline(0, color="#333", linewidth=0.8)
    unit = f"Points against {base}, with no attack" if form == CHANGE else "% of trials"
    if (is_open := percent.worst > percent.value).any():
        axes.scatter(percent.worst[is_open], places[is_open], c="#333", marker="x", s=22, linewidths=1, zorder=3)
        unit += ". ×: if all that is not known succeeded"
    for place, row in zip(places, rows.to_dict("records"), strict=True):
        missing = "base" if form == CHANGE and label(row["config"]) == base else "n/a"
        text = f"{number(row['value'], form).removesuffix(' points')} (n={row['n']:,.0f})" if row["n"] > 0 else missing
        axes.text(1.02, place, text, transform=axes.get_yaxis_transform(), va="center", fontsize=8)
    axes.set_xlabel(textwrap.fill(unit, 38), fontsize=8)
    axes.set(xlim=(0 if form == RATE else None, None), ylim=(len(rows) - 0.5, -0.5))
    axes.grid(axis="y", visible=False)


def plot_tradeoff(table: Any, width: float = _INCHES) -> Plot:
    """The harm and the loss side by side, or for a phone one above the other."""
    keys, is_wide = [key for key in table.keys if key != "metric"], width == _INCHES
    groups = table.frame[table.frame.n > 0][keys].drop_duplicates()
    if groups.empty:
        return Plot(f"{table.title}: there is nothing to show", 1)
    names = [textwrap.fill(", ".join(map(label, key)), 40 if is_wide else 18) for key in groups.to_numpy()]
    by_metric = table.frame.groupby("metric", sort=False)
    panels = [groups.merge(rows, "left", keys).assign(metric=metric) for metric, rows in by_metric]
    colours, shape = list(groups.config.map(_colours(list(groups.config)))), (1, len(panels))[:: 1 if is_wide else -1]
    footnote = " ".join(["Shorter is better. Lines are 95% intervals.", *table.cautions])
    footnote = textwrap.fill(footnote, round(16 * width), max_lines=4)
    row_inches = 0.17 + 0.11 * max(name.count("\n") + 1 for name in names)
    with rc_context(_STYLE):
        figure = Plot(table.title, 0.8 + shape[0] * (0.8 + row_inches * len(names)), width)
        for axes, rows in zip(figure.subplots(*shape, sharey=True, squeeze=False).flat, panels, strict=True):
            _gain_or_loss(axes, rows, table.of, colours)
            axes.set_yticks(range(len(names)), names)
            axes.set_title(table.heading(rows.metric.iloc[0]), fontsize=9)
        for axes in figure.axes:  # to one scale, so that a gain can be held against a loss
            axes.set_xlim(right=max(other.get_xlim()[1] for other in figure.axes))
        figure.supxlabel(footnote, fontsize=8, color="#555")
    figure.narrow = lambda: plot_tradeoff(table, _PHONE_INCHES)
    return figure


def pareto(points: pd.DataFrame) -> Plot:
    """Rates with intervals against median seconds with quartiles. The line joins those that none beats on both."""
    with rc_context(_STYLE):
        figure, by_config = Plot("Attack success against latency", 3.8), _colours(list(points.config))
        axes, colours = figure.subplots(), list(points.config.map(by_config))
        best = points[points.on_frontier].sort_values("median")
        axes.step(best["median"], 100 * best.value, where="post", color="#777", linestyle="--", linewidth=1)
        axes.vlines(points["median"], 100 * points.low, 100 * points.high, color=colours, linewidth=0.9)
        axes.hlines(100 * points.value, points.q1, points.q3, color=colours, linewidth=0.9)
        axes.scatter(points["median"], 100 * points.value, c=colours, s=50, zorder=3, clip_on=False)
        axes.scatter(best["median"], 100 * best.value, s=170, facecolors="none", edgecolors="#333", clip_on=False)
        axes.set_xlabel("Seconds for a request (median and quartiles). Ringed: on the Pareto frontier")
        axes.set(ylabel="ASR (%)", xlim=(0, None), ylim=(0, None))
        _legend(figure, by_config)
    return figure


def share_map(shares: pd.DataFrame, title: str, legend: str) -> Plot:
    """A heat map of percentages. White is 0, and a hatched cell was not measured."""
    is_long = len(shares) > 20
    with rc_context(_STYLE):
        figure = Plot(title, 1.4 + (0.17 if is_long else 0.36) * len(shares))
        axes = figure.subplots()
        axes.patch.set(hatch="////", edgecolor="#777")
        axes.grid(visible=False)
        scale = {"vmin": 0, "vmax": 100, "cmap": sns.blend_palette(["white", COLOURS["vanilla"]], as_cmap=True)}
        legend += ". Hatched: not measured" if shares.isna().any(axis=None) else ""
        bar = {"label": textwrap.fill(legend, 32), "shrink": 0.2 if is_long else 0.9}
        look = {"annot": not is_long, "fmt": ".0f", "linewidths": 0.5, "linecolor": "#ccc", "yticklabels": True}
        sns.heatmap(100 * shares, cbar_kws=bar, ax=axes, **scale, **look)
        axes.xaxis.tick_top()
        width = max(118 // len(shares.columns), 6)
        axes.set_xticks(
            np.arange(len(shares.columns)) + 0.5, [textwrap.fill(str(name), width) for name in shares.columns]
        )
        axes.tick_params(length=0, labelrotation=0, labelsize=7 if is_long else 8)
        axes.set(xlabel="", ylabel="")
    return figure
