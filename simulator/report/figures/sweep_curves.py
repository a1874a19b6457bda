"""A sweep's figures as curves along one key."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from simulator.report.figures.style import MARKERS, SERIES, band, colours_of, legend, plain, whiskers, zero_line
from simulator.report.words.keys import column_in_words
from simulator.report.words.phrases import CONSTANT, short

_ENDS = ("", "_low", "_high")  # what a column's name ends in, for a figure and for the bounds of its interval
MOST_CONSTANTS_DRAWN = 3
_BEST_CONSTANT = "best constant"
_MOST_UPRIGHT_NAMES = 4  # more names than this must slant to fit under an axis


def is_numeric(column: Any) -> bool:
    return column.dtype.kind in "iuf"


def gain_curves(ax: Axes, table: Any, x: str, profile: str) -> None:
    """What a worker gains by deviating. Only for effort does the table hold each deviation's own gain."""
    if profile == "effort":
        table, strategies = _deviations_from_effort(table)
        for strategy, colour in colours_of(strategies).items():
            _curve(ax, table, x, f"gain_to_{strategy}", colour, plain(f"to {short(strategy)}"))
    elif f"excess_gain_{profile}" in table:
        colour = colours_of([profile])[profile]
        _curve(ax, table, x, f"excess_gain_{profile}", colour, "best switch,\nless the tolerance")
    zero_line(ax)
    ax.set(ylabel="gain per label from switching", title=f"When everyone plays {plain(short(profile))}")
    legend(ax)


def _deviations_from_effort(table: Any) -> tuple[Any, list[str]]:
    """The strategies to draw, and the table with their columns. Many constant answers are folded into their best."""
    gain_columns = [column for column in table if column.startswith("gain_to_") and f"{column}_low" in table]
    strategies = [column.removeprefix("gain_to_") for column in gain_columns]
    constants = [name for name in strategies if name.startswith(CONSTANT)]
    if len(constants) <= MOST_CONSTANTS_DRAWN:
        return table, strategies

    best = {}
    for end in _ENDS:
        columns = [f"gain_to_{name}{end}" for name in constants]
        best[f"gain_to_{_BEST_CONSTANT}{end}"] = table[columns].max(axis=1)
    others = [name for name in strategies if name not in constants]
    return table.assign(**best), [*others, _BEST_CONSTANT]


def metric_curves(ax: Axes, table: Any, x: str, y: str | None, metric: str) -> None:
    """One curve, or one for each value of `y`."""
    curves = table.groupby(y, sort=False) if y else [(metric, table)]
    for number, (name, rows) in enumerate(curves):
        # Once the colours have run out, they are used again with the next marker.
        lap, colour_number = divmod(number, len(SERIES))
        _curve(ax, rows, x, metric, SERIES[colour_number], plain(name), MARKERS[lap % len(MARKERS)])
    ax.set_ylabel(plain(column_in_words(metric), 80))
    if y:
        legend(ax)


def _curve(ax: Axes, table: Any, x: str, column: str, colour: str, label: str, marker: str = ".") -> None:
    """A line along numbers, or separate points along names."""
    if is_numeric(table[x]):
        table = table.sort_values(x)
    value, low, high = (table.get(column + end, table[column]) for end in _ENDS)
    if is_numeric(table[x]):
        band(ax, table[x], value, low, high, colour, label, marker=marker, markersize=4)
        if _suits_a_log_scale(table[x].to_numpy(float)):
            ax.set_xscale("log")
        return

    places = range(len(table))
    whiskers(ax, places, value, low, high, colour, label)
    if len(table) > _MOST_UPRIGHT_NAMES:
        ax.set_xticks(places, map(plain, table[x]), rotation=30, ha="right")
    else:
        ax.set_xticks(places, map(plain, table[x]))


def _suits_a_log_scale(ascending: Any) -> bool:
    """Whether the values span a factor of 30, and half of them would crowd into the first quarter of a linear axis."""
    lowest = ascending[0]
    highest = ascending[-1]
    return bool(lowest > 0 and highest >= 30 * lowest and np.median(ascending) < highest / 4)
