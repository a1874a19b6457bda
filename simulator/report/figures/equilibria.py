"""The figures of `equilibria`."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from simulator.report.figures import thresholds
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import INK, canvas, colours_of, legend, plain
from simulator.report.words.equilibria import listed
from simulator.report.words.phrases import cell, short
from simulator.store.result import Result


def equilibria(result: Result, ax: Axes | None = None) -> Any:
    """Who plays what in each equilibrium, with its pay and its labels' accuracy."""
    ax = canvas(result, "equilibria", ax)
    shown, colours = listed(result), colours_of(result.summary["strategies"])
    left = np.zeros(len(shown))
    for name, colour in colours.items():
        if (shares := np.array([one.shares[name] for one in shown])).any():
            ax.barh(range(len(shown)), shares, 0.7, left, color=colour, edgecolor="white", label=plain(short(name)))
            left += shares
    for x, column, title in (
        (1.1, "pay", "pay"),
        (1.26, "utility", "less\ncosts"),
        (1.44, "label_accuracy", "labels\nright"),
    ):
        ax.text(x, -0.6, title, ha="center", va="bottom", color=INK, fontweight="bold", fontsize="small")
        for y, one in enumerate(shown):
            value = one.row[column]
            said = f"{value:.0%}" if column == "label_accuracy" and math.isfinite(value) else cell(float(value))
            ax.text(x, y, said, ha="center", va="center")
    labels = [f"{n}{'' if one.row['verdict'] == 'holds' else '?'}  {one.kind}" for n, one in enumerate(shown, 1)]
    ax.set_yticks(range(len(shown)), [label.replace("one of a ", "") for label in labels], fontsize="small")
    ax.set_xticks([0, 0.25, 0.5, 0.75, 1])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.spines["bottom"].set_bounds(0, 1)
    ax.set(xlim=(0, 1.53), ylim=(max(len(shown), 1) - 0.4, -0.6))
    ax.set_xlabel("share of the crowd", x=0.33)
    ax.set_title("Equilibria" if shown else "No equilibrium was found", loc="left", pad=12)
    legend(ax)
    return ax


def equilibrium_outcomes(result: Result, ax: Axes | None = None) -> Any:
    """What every equilibrium leaves a worker, against what it gives the requester."""
    ax = canvas(result, "equilibria", ax)
    for stem, kind, marker in (("equilibria", "pure", "o"), ("mixed", "mixed", "D")):
        for stable, rows in result.tables[stem].groupby("stable"):
            label = f"{kind}, {'stable' if stable else 'with ties' if kind == 'pure' else 'unstable'}"
            face = INK if stable else "none"
            ax.scatter(rows["label_accuracy"], rows["utility"], 30, marker=marker, fc=face, ec=INK, label=label)
    # Equilibria that would be printed over each other share a label.
    span, numbers = np.ptp(ax.get_ylim()), dict[tuple[float, float], list[str]]()
    for number, one in enumerate(listed(result), 1):
        x, y = one.row["label_accuracy"], one.row["utility"]
        near = (at for at in numbers if abs(at[0] - x) < 0.06 and abs(at[1] - y) < 0.05 * span)
        numbers.setdefault(next(near, (x, y)), []).append(str(number))
    for at, together in numbers.items():
        ax.annotate(", ".join(together), at, (6, 5), textcoords="offset points", fontsize="small")
    ax.set(xlim=(0, 1.03), xlabel="labels that are right", ylabel="a worker's pay less costs, per label")
    ax.set_title("What each equilibrium is worth")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    legend(ax)
    return ax


def drawings(result: Result) -> Iterator[Drawing]:
    if "private_costs" in result.summary:
        yield from thresholds.drawings(result)
        return
    shown = listed(result)
    rows = max(len(shown), sum(any(one.shares[name] for one in shown) for name in result.summary["strategies"]) * 0.7)
    caption = "Who plays what. Pay is per label, and a question mark stands for inconclusive."
    yield Drawing("equilibria", caption, [partial(equilibria, result)], (9.0, 1.5 + 0.32 * max(rows, 2)))
    if any(math.isfinite(one.row["label_accuracy"]) for one in shown):
        caption = "Workers would rather be higher, and the requester further right. Numbers are as in the figure above."
        yield Drawing("outcomes", caption, [partial(equilibrium_outcomes, result)])
