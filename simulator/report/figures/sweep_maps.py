"""A sweep's figures as maps over two keys. Cells are evenly spaced, whatever their values."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from simulator.report.figures.key_names import in_words
from simulator.report.figures.style import (
    BAD,
    GOOD,
    INK,
    UNSURE,
    VERDICTS,
    cell_edges,
    coloured_cells,
    colours_of,
    legend,
    plain,
)
from simulator.report.figures.sweep_curves import is_numeric
from simulator.report.words.keys import column_in_words
from simulator.report.words.phrases import cell, short

_OUTCOMES = {"converged": GOOD, "cycle": BAD, "unsettled": UNSURE}
_NO_KEY = " "  # stands in for the second key of a map that has only one row
_MOST_TICKS = 8
_BOUNDARY_WIDTH = 1.2


class _Cells:
    """The rows of sweep.csv that one map shows, arranged by its two keys."""

    def __init__(self, table: Any, x: str, y: str | None) -> None:
        self.table = table.assign(**{_NO_KEY: ""})
        self.x = x
        self.y = y or _NO_KEY
        self.columns = self._values_of(self.x)
        self.rows = self._values_of(self.y)

    def _values_of(self, key: str) -> list[Any]:
        """Numbers go in ascending order, and names in the order in which they were given."""
        values = list(self.table[key].unique())
        return sorted(values) if is_numeric(self.table[key]) else values

    def grid(self, column: str) -> Any:
        """A column of the table as an array [row, column]."""
        grid = self.table.pivot(index=self.y, columns=self.x, values=column)
        return grid.reindex(index=self.rows, columns=self.columns).to_numpy()


def paint_map(ax: Axes, table: Any, x: str, y: str | None, metric: str, all_values: Any) -> None:
    """`all_values` holds the metric over the whole sweep, so that every panel uses the same colours."""
    cells = _Cells(table, x, y)
    if is_numeric(all_values):
        _paint_numbers(ax, cells, metric, all_values)
    else:
        _paint_names(ax, cells, metric, all_values)
    _set_ticks(ax.xaxis, cells.columns)
    _set_ticks(ax.yaxis, cells.rows)
    ax.set(xlim=(-0.5, len(cells.columns) - 0.5), ylim=(-0.5, len(cells.rows) - 0.5), ylabel=in_words(cells.y))


def _paint_numbers(ax: Axes, cells: _Cells, metric: str, all_values: Any) -> None:
    x_edges = cell_edges(len(cells.columns))
    y_edges = cell_edges(len(cells.rows))
    mesh = ax.pcolormesh(x_edges, y_edges, cells.grid(metric).astype(float), cmap="viridis")
    if all_values.notna().any():
        mesh.set_clim(all_values.min(), all_values.max())
    ax.figure.colorbar(mesh, ax=ax, label=plain(column_in_words(metric), 80))


def _paint_names(ax: Axes, cells: _Cells, metric: str, all_values: Any) -> None:
    is_verdict = metric.startswith("verdict_")
    names = all_values.dropna().unique()
    if is_verdict or not len(names):
        colours = VERDICTS
    else:
        colours = {name: _OUTCOMES.get(name, colour) for name, colour in colours_of(names).items()}

    key: list[Any] = coloured_cells(ax, cells.grid(metric), colours)
    if cells.table[metric].isna().any():
        key.append(Patch(facecolor="white", edgecolor=INK, label="no result"))
    if is_verdict:
        profile = metric.removeprefix("verdict_")
        key += _draw_boundaries(ax, cells, profile)
        ax.set_title(f"Is everyone playing {plain(short(profile))} an equilibrium?")
    else:
        ax.set_title(plain(column_in_words(metric), 80))
    legend(ax, key)


def _draw_boundaries(ax: Axes, cells: _Cells, profile: str) -> list[Line2D]:
    """Draw where the verdict changes, and for effort also where theory says that it does. Returns their legend."""
    boundaries: list[tuple[str, str, Any]] = [(f"excess_gain_{profile}", "measured boundary", "-")]
    if profile == "effort":
        boundaries.append(("limit_excess_gain", "large-batch boundary", "--"))
    key = []
    for column, label, dashes in boundaries:
        if column in cells.table and _draw_zero_line(ax, cells, column, dashes):
            key.append(Line2D([], [], color="black", linestyle=dashes, linewidth=_BOUNDARY_WIDTH, label=label))
    return key


def _draw_zero_line(ax: Axes, cells: _Cells, column: str, dashes: Any) -> bool:
    """Draw where the column's gain crosses zero, and say whether it does."""
    gain = cells.grid(column).astype(float)
    if not (gain > 0).any() or not (gain <= 0).any():
        return False
    x_is_a_scale = is_numeric(cells.table[cells.x]) and len(cells.columns) > 1
    y_is_a_scale = is_numeric(cells.table[cells.y]) and len(cells.rows) > 1
    if x_is_a_scale and y_is_a_scale:
        known = np.ma.masked_invalid(gain)
        ax.contour(known, levels=[0], colors="black", linestyles=dashes, linewidths=_BOUNDARY_WIDTH)
        return True

    # Nothing lies between two names, so each row or column gets a mark of its own.
    if x_is_a_scale:
        line, position = _zero_crossings(gain)
        ax.vlines(position, line - 0.5, line + 0.5, color="black", linestyle=dashes, linewidth=_BOUNDARY_WIDTH)
    elif y_is_a_scale:
        line, position = _zero_crossings(gain.T)
        ax.hlines(position, line - 0.5, line + 0.5, color="black", linestyle=dashes, linewidth=_BOUNDARY_WIDTH)
    else:
        return False
    return bool(np.isfinite(position).any())


def _zero_crossings(lines: Any) -> tuple[Any, Any]:
    """For each change of sign along a row of `lines`, the row's number and the position, by linear interpolation."""
    is_positive = lines > 0
    line, step = np.nonzero(is_positive[:, :-1] != is_positive[:, 1:])
    before = lines[line, step]
    after = lines[line, step + 1]
    return line, step + before / (before - after)


def _set_ticks(axis: Axis, values: list[Any]) -> None:
    """Round numbers where there are many evenly spaced values, and otherwise the values themselves."""
    are_names = isinstance(values[0], str)
    if not are_names and len(values) >= _MOST_TICKS and _evenly_spaced(values):
        _set_round_ticks(axis, values)
        return
    step = 1 if are_names else math.ceil(len(values) / _MOST_TICKS)
    axis.set_ticks(range(0, len(values), step), [plain(cell(value)) for value in values[::step]])


def _evenly_spaced(values: list[float]) -> bool:
    steps = np.diff(values)
    return bool(np.allclose(steps, steps[0], rtol=1e-3))


def _set_round_ticks(axis: Axis, values: list[float]) -> None:
    lowest = values[0]
    highest = values[-1]
    ticks = MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]).tick_values(lowest, highest)
    # Rounding keeps a tick at either end from falling just outside.
    inside = [tick for tick in np.round(ticks, 12) if lowest <= tick <= highest]
    positions = np.interp(inside, values, range(len(values)))
    axis.set_ticks(positions, [f"{tick:g}" for tick in inside])
