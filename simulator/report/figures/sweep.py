"""The figures of `sweep`: curves for one key, and maps for two."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from simulator.errors import require, suggest
from simulator.report.figures.key_names import in_words
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import (
    INK,
    MARKERS,
    SERIES,
    VERDICTS,
    band,
    canvas,
    coloured_cells,
    colours_of,
    legend,
    plain,
    whiskers,
    zero_line,
)
from simulator.report.words.phrases import CONSTANT, cell, doing, short
from simulator.spelling import option
from simulator.store.result import Result

_MOST_PANELS = 36
_OUTCOMES = {"converged": VERDICTS["holds"], "cycle": VERDICTS["fails"], "unsettled": VERDICTS["inconclusive"]}
_BOUNDARIES: dict[str, Any] = {"measured boundary": "-", "large-batch boundary": "--"}


def choose_axes(result: Result, x: str | None, y: str | None) -> tuple[str, str | None, list[str]]:
    """The keys along x and y, numbers first, and the other varied keys, which make panels."""
    axes, table = result.summary["axes"], result.tables["sweep"]
    for flag, key in ((option("x"), x), (option("y"), y)):
        require(key in (None, *axes), f"{flag}: '{key}' was not varied. {suggest(key, axes)}")
    require(x is None or x != y, f"{option('x')} and {option('y')} name the same key. Choose two different ones.")
    free = sorted((k for k in axes if k not in (x, y) and len(axes[k]) > 1), key=lambda key: not _numeric(table[key]))
    if x is None and not free:
        return y or next(iter(axes)), None, []
    x = x or free.pop(0)
    return x, y or (free.pop(0) if free else None), free


def sweep_map(
    result: Result,
    ax: Axes | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    metric: str | None = None,
    where: Mapping[str, Any] | None = None,
) -> Any:
    """One panel. `metric` is a column of sweep.csv; `where` fixes any other keys, by default at their first values."""
    ax = canvas(result, "sweep", ax)
    table = whole = result.tables["sweep"]
    x, y, others = choose_axes(result, x, y)
    metrics = [name for name in table if name not in (*result.summary["axes"], "status", "error")]
    metric = metric or metrics[0]
    require(
        metric in metrics,
        f"{option('metric')}: '{metric}' is not a measured column of sweep.csv. {suggest(metric, metrics)}",
    )
    fixed = {key: table[key].iloc[0] for key in others} | dict(where or {})
    for key, value in fixed.items():
        table = table[table[key] == value]
    require(len(table), f"No cell has {fixed}.")
    if y is None and metric.startswith("verdict_"):
        _gain_curves(ax, table, x, metric.removeprefix("verdict_"))
    elif _numeric(table[metric]) and (y is None or not _numeric(table[y])):
        _metric_curves(ax, table, x, y, metric)
    else:
        _map(ax, table, x, y, metric, whole[metric])
    ax.set_xlabel(in_words(x))
    if fixed:
        ax.set_title(
            "\n".join(f"{in_words(key)}: {plain(cell(value))}" for key, value in fixed.items()), fontsize="medium"
        )
    return ax


def _numeric(column: Any) -> bool:
    return column.dtype.kind in "iuf"


def _curve(ax: Axes, table: Any, x: str, column: str, colour: str, label: str, marker: str = ".") -> None:
    table = table.sort_values(x) if _numeric(table[x]) else table
    figures = [table.get(column + end, table[column]) for end in ("", "_low", "_high")]
    if _numeric(table[x]):
        band(ax, table[x], figures[0], figures[1], figures[2], colour, label, marker=marker, markersize=4)
        values = table[x].to_numpy(float)
        if values[0] > 0 and values[-1] >= 30 * values[0] and np.median(values) < values[-1] / 4:
            ax.set_xscale("log")
    else:
        whiskers(ax, range(len(table)), figures[0], figures[1], figures[2], colour, label)
        ax.set_xticks(
            range(len(table)),
            map(plain, table[x]),
            rotation=30 * (len(table) > 4),
            ha="right" if len(table) > 4 else "center",
        )


def _gain_curves(ax: Axes, table: Any, x: str, profile: str) -> None:
    if profile == "effort":
        moves = [c.removeprefix("gain_to_") for c in table if c.startswith("gain_to_") and f"{c}_low" in table]
        constants = [name for name in moves if name.startswith(CONSTANT)]
        if len(constants) > 3:
            best = {
                f"gain_to_best constant{end}": table[[f"gain_to_{c}{end}" for c in constants]].max(axis=1)
                for end in ("", "_low", "_high")
            }
            table, moves = table.assign(**best), [*(name for name in moves if name not in constants), "best constant"]
        for strategy, colour in colours_of(moves).items():
            _curve(ax, table, x, f"gain_to_{strategy}", colour, plain(f"to {short(strategy)}"))
    elif f"excess_gain_{profile}" in table:
        _curve(
            ax,
            table,
            x,
            f"excess_gain_{profile}",
            colours_of([profile])[profile],
            "best deviation,\nless the tolerance",
        )
    zero_line(ax)
    ax.set(ylabel="gain per label from deviating", title=f"When everyone plays {plain(short(profile))}")
    legend(ax)


def _metric_curves(ax: Axes, table: Any, x: str, y: str | None, metric: str) -> None:
    for number, (name, part) in enumerate(table.groupby(y, sort=False) if y else [(metric, table)]):
        _curve(
            ax,
            part,
            x,
            metric,
            SERIES[number % len(SERIES)],
            plain(name),
            MARKERS[number // len(SERIES) % len(MARKERS)],
        )
    ax.set_ylabel(metric.replace("_", " "))
    if y:
        legend(ax)


def _map(ax: Axes, table: Any, x: str, y: str | None, metric: str, all_values: Any) -> None:
    """Cells are evenly spaced, whatever their values."""
    table = table.assign(**{" ": ""})
    y = y or " "
    columns, rows = (
        sorted(table[key].unique()) if _numeric(table[key]) else list(table[key].unique()) for key in (x, y)
    )

    def grid(column: str) -> Any:
        return table.pivot(index=y, columns=x, values=column).reindex(index=rows, columns=columns).to_numpy()

    if _numeric(all_values):
        edges = [np.arange(len(values) + 1) - 0.5 for values in (columns, rows)]
        limits: dict[str, Any] = (
            {"vmin": all_values.min(), "vmax": all_values.max()} if all_values.notna().any() else {}
        )
        ax.figure.colorbar(
            ax.pcolormesh(*edges, grid(metric).astype(float), cmap="viridis", **limits),
            ax=ax,
            label=metric.replace("_", " "),
        )
    else:
        verdict, profile = metric.startswith("verdict_"), metric.removeprefix("verdict_")
        names = all_values.dropna().unique()
        colours = (
            VERDICTS if verdict or not len(names) else {n: _OUTCOMES.get(n, c) for n, c in colours_of(names).items()}
        )
        handles: list[Any] = coloured_cells(ax, grid(metric), colours)
        handles += [Patch(facecolor="white", edgecolor=INK, label="no result")] * bool(table[metric].isna().any())
        gains = [f"excess_gain_{profile}", "limit_excess_gain"][: verdict * (1 + (profile == "effort"))]
        for (label, dashes), column in zip(_BOUNDARIES.items(), gains, strict=False):
            if column in table and _boundary(
                ax, grid(column).astype(float), _numeric(table[x]), _numeric(table[y]), dashes
            ):
                handles.append(Line2D([], [], color="black", linestyle=dashes, linewidth=1.2, label=label))
        legend(ax, handles)
        ax.set_title(
            f"Is everyone playing {plain(short(profile))} an equilibrium?" if verdict else metric.replace("_", " ")
        )
    for axis, values in ((ax.xaxis, columns), (ax.yaxis, rows)):
        _ticks(axis, values)
    ax.set(ylabel=in_words(y), xlim=(-0.5, len(columns) - 0.5), ylim=(-0.5, len(rows) - 0.5))


def _ticks(axis: Any, values: list[Any]) -> None:
    """Round numbers where there are many evenly spaced values, and otherwise the values themselves."""
    named = isinstance(values[0], str)
    if not named and len(values) > 7 and np.allclose(np.diff(values), values[1] - values[0], rtol=1e-3):
        ticks = np.round(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]).tick_values(values[0], values[-1]), 12)
        ticks = ticks[(ticks >= values[0]) & (ticks <= values[-1])]
        axis.set_ticks(np.interp(ticks, values, range(len(values))), [f"{tick:g}" for tick in ticks])
    else:
        step = 1 if named else -(-len(values) // 8)
        axis.set_ticks(range(0, len(values), step), [plain(cell(value)) for value in values[::step]])


def _boundary(ax: Axes, gain: Any, x_numeric: bool, y_numeric: bool, dashes: str) -> bool:
    """Draw where the gain crosses zero, and say whether it does."""
    if not ((gain > 0).any() and (gain <= 0).any()):
        return False
    if x_numeric and y_numeric and min(gain.shape) > 1:
        ax.contour(np.ma.masked_invalid(gain), levels=[0], colors="black", linestyles=dashes, linewidths=1.2)
        return True
    # Nothing lies between two names, so each row or column gets a mark of its own.
    lines = gain if x_numeric and gain.shape[1] > 1 else gain.T if y_numeric else gain[:0]
    line, step = np.nonzero((lines[:, :-1] > 0) != (lines[:, 1:] > 0))
    position = step + lines[line, step] / (lines[line, step] - lines[line, step + 1])
    (ax.vlines if lines is gain else ax.hlines)(
        position, line - 0.5, line + 0.5, color="black", linestyle=dashes, linewidth=1.2
    )
    return bool(np.isfinite(position).any())


def drawings(result: Result, **view: str) -> Iterator[Drawing]:
    table = result.tables["sweep"]
    x, y, others = choose_axes(result, view.get("x"), view.get("y"))
    values = [table[key].unique().tolist() for key in others]
    fixed = [dict(zip(others, point, strict=True)) for point in islice(product(*values), _MOST_PANELS + 1)]
    cut = f" Only the first {_MOST_PANELS} panels are drawn." * (len(fixed) > _MOST_PANELS)
    metrics = [name for name in table if name.startswith("verdict_")]
    metrics = [name for name in metrics if name not in [m for m in metrics if CONSTANT in m][3:]]
    if y and table[y].dtype.kind == "O":
        metrics += ["critical_cost", "pay_spread"]
    metrics += ["label_accuracy"] * ("verdict_shortcut" in table) + ["end"] * result.summary["runs_dynamics"]
    for metric in (
        [view["metric"]] if "metric" in view else [m for m in metrics if m in table and table[m].notna().any()]
    ):
        panels = [partial(sweep_map, result, x=x, y=y, metric=metric, where=where) for where in fixed[:_MOST_PANELS]]
        about = (
            f"Whether everyone {doing(metric[8:])} is an equilibrium"
            if metric.startswith("verdict_")
            else metric.replace("_", " ").capitalize()
        )
        yield Drawing(
            "sweep_" + re.sub(r"[^\w.-]+", "_", metric),
            f"{about}, by {in_words(x)}{f' and {in_words(y)}' if y else ''}.{cut}",
            panels,
            (7.4, 4.6),
            title=plain(about, 90),
        )
