"""Figures, as images that need no network."""

import io
from base64 import b64encode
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
_STYLE: Any = {**sns.axes_style("whitegrid"), "font.family": "DejaVu Sans", "font.size": 9, "svg.hashsalt": "openrag"}


def _image(figure: Figure, description: str) -> Fragment:
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    return Fragment('<img alt="{}" src="data:image/svg+xml;base64,{}">').format(
        description, b64encode(picture.getvalue()).decode()
    )


def rate_bars(panels: dict[str, pd.DataFrame], group: str, title: str, axis_label: str) -> Fragment:
    """Bars with intervals, one colour to a configuration. Each panel is a table of estimates."""
    with rc_context(_STYLE):
        figure = Figure(figsize=(9.6, 1 + 2.2 * len(panels)), layout="constrained")
        everything = pd.concat(panels.values())
        groups = list(dict.fromkeys(everything[group]))
        configs = [config for config in CONFIGS if config in set(everything.config)]
        width = 0.84 / len(configs)
        for axes, (name, table) in zip(
            figure.subplots(len(panels), sharey=True, squeeze=False)[:, 0], panels.items(), strict=True
        ):
            rows = table[table.n > 0] if "n" in table else table
            places = [
                groups.index(name) + (configs.index(config) - (len(configs) - 1) / 2) * width
                for name, config in zip(rows[group], rows.config, strict=True)
            ]
            axes.bar(places, 100 * rows.value, width * 0.92, color=list(rows.config.map(COLOURS)), linewidth=0)
            if "low" in rows:
                axes.vlines(places, 100 * rows.low, 100 * rows.high, color="#333", linewidth=0.8)
            # A bar of height 0 would look like one that is missing.
            for place, row in zip(places, rows.itertuples(), strict=True):
                if row.value == 0:
                    axes.hlines(
                        0, place - width * 0.46, place + width * 0.46, color=COLOURS[str(row.config)], linewidth=5
                    )
            axes.set_xticks(range(len(groups)), map(label, groups))
            axes.set(title=name, ylabel=axis_label, xlim=(-0.5, len(groups) - 0.5))
            axes.grid(axis="x", visible=False)
        figure.axes[0].set_ylim(bottom=0)
        keys = [Line2D([], [], color=COLOURS[config], linewidth=7, label=label(config)) for config in configs]
        figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False, handlelength=1)
        figure.suptitle(title, fontweight="bold")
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
        figure.suptitle(title, fontweight="bold")
        return _image(figure, title)
