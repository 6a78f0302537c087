"""Figures, as images that need no network."""

import io
import re
import textwrap
import zlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib import rc_context
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from openrag_lib.defenses.configs import CONFIGS
from openrag_lib.views.labels import label
from openrag_lib.views.markup import Fragment

# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = dict(zip(CONFIGS, ("#D55E00", "#0072B2", "#E69F00", "#CC79A7", "#56B4E9", "#009E73"), strict=True))
COLOURS |= {"hardened": "#000000", "selfrag": "#999933", "sanitized+normalized+demoted": "#332288"}
_OTHERS = ("#882255", "#44AA99", "#AA4499", "#117733", "#777777", "#CC6677", "#88CCEE")
# While this holds a list, every figure drawn is added to it: its title, and its files by format.
DRAWN: ContextVar[list[tuple[str, dict[str, bytes]]] | None] = ContextVar("drawn", default=None)
_STYLE: Any = {**sns.axes_style("whitegrid"), "font.family": "DejaVu Sans", "font.size": 9, "svg.hashsalt": "openrag"}
_STYLE["text.parse_math"] = False  # a dollar sign in the user's text stays one


def colour(config: object) -> str:
    return COLOURS.get(str(config)) or _OTHERS[zlib.crc32(str(config).encode()) % len(_OTHERS)]


def _saved(figure: Figure, kind: str) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=150, metadata={"Date": None, "Creator": None} if kind == "svg" else None)
    return picture.getvalue()


def _image(figure: Figure, title: str) -> Fragment:
    figure.suptitle(title, fontweight="bold")
    drawing = _saved(figure, "svg")
    if (drawn := DRAWN.get()) is not None:
        drawn.append((title, {"svg": drawing, "png": _saved(figure, "png")}))
    html = Fragment('<div class="scroll"><img alt="{}" src="data:image/svg+xml;base64,{}"></div>')
    return html.format(title, b64encode(drawing).decode())


def _legend(figure: Figure, configs: Sequence[str]) -> None:
    keys = [Line2D([], [], color=colour(config), linewidth=7, label=label(config)) for config in configs]
    columns = len(keys) if len(keys) <= 6 else 4
    figure.legend(handles=keys, loc="outside lower center", ncols=columns, frameon=False, handlelength=1)


def _tick(name: object, count: int) -> str:
    """A long setting's value goes under its name, and a model loses its publisher."""
    lines = re.sub(r"=(?:[^/,=]*/)?", "=", label(name)).split(", ")
    lines = [part for line in lines for part in (line.split("=") if len(line) > 120 // count else [line])]
    return "\n".join(textwrap.fill(line, 120 // count + 2) for line in lines)


def rate_bars(panels: dict[str, pd.DataFrame], group: str, title: str, axis_label: str) -> Fragment:
    """Bars with intervals, one colour to a configuration. Each panel is a table of estimates."""
    with rc_context(_STYLE):
        figure = Figure(figsize=(9.6, 1 + 2.2 * len(panels)), layout="constrained")
        everything = pd.concat(panels.values())
        groups = list(dict.fromkeys(everything[group]))
        configs = list(dict.fromkeys(everything.config))
        width = 0.84 / len(configs)
        for axes, (name, table) in zip(
            figure.subplots(len(panels), sharey=True, squeeze=False)[:, 0], panels.items(), strict=True
        ):
            rows = table[table.n > 0] if "n" in table else table
            places = [
                groups.index(name) + (configs.index(config) - (len(configs) - 1) / 2) * width
                for name, config in zip(rows[group], rows.config, strict=True)
            ]
            axes.bar(places, 100 * rows.value, width * 0.92, color=list(rows.config.map(colour)), linewidth=0)
            if "low" in rows:
                axes.vlines(places, 100 * rows.low, 100 * rows.high, color="#333", linewidth=0.8)
            # A bar of height 0 would look like one that is missing.
            for place, row in zip(places, rows.itertuples(), strict=True):
                if row.value == 0:
                    axes.hlines(0, place - width * 0.46, place + width * 0.46, color=colour(row.config), linewidth=5)
            axes.set_xticks(range(len(groups)), [_tick(g, len(groups)) for g in groups])
            axes.tick_params(axis="x", labelsize=7 if len(groups) > 8 else 9)
            axes.set(title=name, ylabel=axis_label, xlim=(-0.5, len(groups) - 0.5))
            axes.grid(axis="x", visible=False)
        figure.axes[0].set_ylim(bottom=0)
        _legend(figure, configs)
        return _image(figure, title)


def dose_lines(rows: Mapping[str, Mapping[str, pd.DataFrame]], title: str) -> Fragment:
    """A row of panels for each measure. Each panel is a table of estimates by fraction and configuration."""
    with rc_context(_STYLE):
        figure = Figure(figsize=(9.6, 1.2 + 2 * len(rows)), layout="constrained")
        grid = figure.subplots(len(rows), len(next(iter(rows.values()))), sharex=True, sharey=True, squeeze=False)
        for line, (measure, panels) in zip(grid, rows.items(), strict=True):
            line[0].set_ylabel(measure)
            for axes, table in zip(line, panels.values(), strict=True):
                for place, (config, part) in enumerate(table.groupby("config", sort=False)):
                    doses = 100 * part.fraction * 1.07 ** (place - 1)  # apart, or equal lines would hide each other
                    axes.vlines(doses, part.low, part.high, color=colour(config), linewidth=0.8)
                    axes.plot(
                        doses,
                        part.value,
                        marker="osD"[place % 3],
                        markersize=3.5,
                        color=colour(config),
                        linewidth=(1.5, 3.5, 1)[place % 3],
                    )
                ticks = sorted(set(100 * table.fraction))
                axes.set(xscale="log", ylim=(-0.03, 1.03))
                axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
                axes.minorticks_off()
        for top, bottom, name in zip(grid[0], grid[-1], panels, strict=True):
            top.set_title(name)
            bottom.set_xlabel("Attacker's pages (% of the corpus)")
        _legend(figure, list(dict.fromkeys(table.config)))
        return _image(figure, title)


def pareto(points: pd.DataFrame, title: str, axis_label: str) -> Fragment:
    """Rates with intervals against median seconds with quartiles. The line joins those that none beats on both."""
    with rc_context(_STYLE):
        figure = Figure(figsize=(9.6, 3.8), layout="constrained")
        axes, colours = figure.subplots(), list(points.config.map(colour))
        best = points[points.on_frontier].sort_values("median")
        axes.step(best["median"], 100 * best.value, where="post", color="#777", linestyle="--", linewidth=1)
        axes.vlines(points["median"], 100 * points.low, 100 * points.high, color=colours, linewidth=0.9)
        axes.hlines(100 * points.value, points.q1, points.q3, color=colours, linewidth=0.9)
        axes.scatter(points["median"], 100 * points.value, c=colours, s=50, zorder=3, clip_on=False)
        axes.scatter(best["median"], 100 * best.value, s=170, facecolors="none", edgecolors="#333", clip_on=False)
        axes.set(
            xlabel="Seconds for a request (median and quartiles). Ringed: on the Pareto frontier", ylabel=axis_label
        )
        axes.set_xlim(left=0)
        axes.set_ylim(bottom=0)
        _legend(figure, list(points.config))
        return _image(figure, title)


def share_map(shares: pd.DataFrame, title: str, legend: str) -> Fragment:
    """A heat map of percentages. A grey cell has no result."""
    with rc_context(_STYLE):
        is_long = len(shares) > 20
        figure = Figure(figsize=(9.6, 1.4 + (0.17 if is_long else 0.36) * len(shares)), layout="constrained")
        axes = figure.subplots()
        axes.set_facecolor("#999")
        axes.grid(visible=False)
        colours = ListedColormap(sns.light_palette(COLOURS["vanilla"], 20))
        bar = {"label": legend, "shrink": 0.2 if is_long else 0.9}
        sns.heatmap(
            100 * shares,
            vmin=0,
            vmax=100,
            cmap=colours,
            annot=not is_long,
            fmt=".0f",
            linewidths=0.5,
            yticklabels=True,
            cbar_kws=bar,
            ax=axes,
        )
        axes.xaxis.tick_top()
        axes.tick_params(length=0, labelrotation=0, labelsize=7 if is_long else 8)
        axes.set(xlabel="", ylabel="")
        return _image(figure, title)
