"""The figures of `equilibria`."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from simulator.errors import require
from simulator.report.figures import thresholds
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import INK, canvas, colours_of, legend, plain
from simulator.report.words.equilibria_listing import Listed, listed
from simulator.report.words.phrases import money, short
from simulator.store.result import Result

# These were found by eye. The columns of figures stand to the right of the bars, which end at 1.
_COLUMNS = {"pay": (1.1, "pay"), "utility": (1.26, "less\ncosts"), "label_accuracy": (1.44, "labels\nright")}
_RIGHT_EDGE = 1.53
_TOP_EDGE = -0.6  # rows count downward from 0
_ROW_INCHES = 0.32
_ROWS_PER_LEGEND_ENTRY = 0.7
_LABEL_WIDTH = 0.06  # points closer than this in accuracy, and than the next in utility, share a label
_LABEL_HEIGHT = 0.05  # as a share of the axis


def equilibria(result: Result, ax: Axes | None = None) -> Any:
    """Who plays what in each equilibrium, with its pay and its labels' accuracy."""
    ax = _canvas(result, ax)
    shown = listed(result)
    left = np.zeros(len(shown))
    for strategy, colour in _colours_in_use(result, shown).items():
        shares = np.array([equilibrium.shares.get(strategy, 0) for equilibrium in shown])
        ax.barh(range(len(shown)), shares, 0.7, left, color=colour, edgecolor="white", label=plain(short(strategy)))
        left += shares
    _write_columns(ax, shown)

    labels = [f"{_mark(number, equilibrium)}  {equilibrium.kind}" for number, equilibrium in enumerate(shown, 1)]
    ax.set_yticks(range(len(shown)), labels, fontsize="small")
    ax.set_xticks([0, 0.25, 0.5, 0.75, 1])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.spines["bottom"].set_bounds(0, 1)
    ax.set(xlim=(0, _RIGHT_EDGE), ylim=(max(len(shown), 1) - 0.4, _TOP_EDGE))
    ax.set_xlabel("share of the crowd", x=0.5 / _RIGHT_EDGE)
    ax.set_title("Equilibria" if shown else "No equilibrium was found", loc="left", pad=12)
    legend(ax)
    return ax


def _canvas(result: Result, ax: Axes | None) -> Any:
    require(
        "thresholds" not in result.tables,
        "This figure needs known costs, and this result is of private ones. Draw thresholds or lead_curve instead.",
    )
    return canvas(result, "equilibria", ax)


def _colours_in_use(result: Result, shown: list[Listed]) -> dict[str, str]:
    in_use = [strategy for equilibrium in shown for strategy in equilibrium.shares]
    colours = colours_of([*result.summary["strategies"], *in_use])
    return {strategy: colour for strategy, colour in colours.items() if strategy in in_use}


def _mark(number: int, equilibrium: Listed) -> str:
    return str(number) if equilibrium.holds else f"{number}?"


def _write_columns(ax: Axes, shown: list[Listed]) -> None:
    for column, (x, title) in _COLUMNS.items():
        ax.text(x, _TOP_EDGE, title, ha="center", va="bottom", color=INK, fontweight="bold", fontsize="small")
        for y, equilibrium in enumerate(shown):
            value = equilibrium.row[column]
            is_share = column == "label_accuracy" and math.isfinite(value)
            ax.text(x, y, f"{value:.0%}" if is_share else money(value), ha="center", va="center")


def equilibrium_outcomes(result: Result, ax: Axes | None = None) -> Any:
    """What every equilibrium leaves a worker, against what it gives the requester."""
    ax = _canvas(result, ax)
    kinds = (("equilibria", "pure", "with ties", "o"), ("mixed", "mixed", "unstable", "D"))
    for stem, kind, not_stable, marker in kinds:
        table = result.tables[stem]
        holds = table["verdict"] == "holds"
        for stable, rows in table[holds].groupby("stable"):
            label = f"{kind}, {'stable' if stable else not_stable}"
            face = INK if stable else "none"
            ax.scatter(rows["label_accuracy"], rows["utility"], 30, marker=marker, fc=face, ec=INK, label=label)
        if not holds.all():
            doubtful = table[~holds]
            places = (doubtful["label_accuracy"], doubtful["utility"])
            ax.scatter(*places, 20, "silver", marker="x", zorder=0, label="inconclusive")
    _number_points(ax, listed(result))
    ax.set(xlim=(0, 1.03), xlabel="labels that are right", ylabel="a worker's pay less costs, per label")
    ax.set_title("What each equilibrium is worth")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    legend(ax)
    return ax


def _number_points(ax: Axes, shown: list[Listed]) -> None:
    """Equilibria whose numbers would be printed over each other share a label."""
    height = _LABEL_HEIGHT * np.ptp(ax.get_ylim())
    marks_at: dict[tuple[float, float], list[str]] = {}
    for number, equilibrium in enumerate(shown, 1):
        x = equilibrium.row["label_accuracy"]
        y = equilibrium.row["utility"]
        nearby = (place for place in marks_at if abs(place[0] - x) < _LABEL_WIDTH and abs(place[1] - y) < height)
        marks_at.setdefault(next(nearby, (x, y)), []).append(_mark(number, equilibrium))
    for place, marks in marks_at.items():
        ax.annotate(", ".join(marks), place, (6, 5), textcoords="offset points", fontsize="small")


def drawings(result: Result) -> Iterator[Drawing]:
    if "private_costs" in result.summary:
        yield from thresholds.drawings(result)
        return
    shown = listed(result)
    rows = max(len(shown), _ROWS_PER_LEGEND_ENTRY * len(_colours_in_use(result, shown)), 2)
    yield Drawing(
        "equilibria",
        "Each bar is one equilibrium, and its colours show how the crowd divides among the strategies. The requester "
        "wants a bar that is all effort, and no other. Pay is per label. A question mark means that the row is not "
        "shown to be an equilibrium.",
        [partial(equilibria, result)],
        (9.0, 1.5 + _ROW_INCHES * rows),
    )
    if any(math.isfinite(equilibrium.row["label_accuracy"]) for equilibrium in shown):
        yield Drawing(
            "outcomes",
            "Workers prefer the higher points, and the requester prefers those further right. A point that is high "
            "and to the left pays workers well for poor labels. The numbers are those of the table of equilibria.",
            [partial(equilibrium_outcomes, result)],
        )
