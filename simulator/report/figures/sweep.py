"""The figures of `sweep`: curves for one key, and maps for two. Any further keys make panels."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice, product
from typing import Any

from matplotlib.axes import Axes

from simulator.errors import require, suggest
from simulator.report.figures.key_names import in_words
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import canvas, plain
from simulator.report.figures.sweep_curves import MOST_CONSTANTS_DRAWN, gain_curves, is_numeric, metric_curves
from simulator.report.figures.sweep_maps import paint_map
from simulator.report.words.keys import column_in_words, key_in_words
from simulator.report.words.phrases import CONSTANT, cell, doing, series
from simulator.spelling import option
from simulator.store.result import Result

_MOST_PANELS = 36  # any more would be too small to read


def choose_axes(result: Result, x: str | None, y: str | None) -> tuple[str, str | None, list[str]]:
    """The keys along x and y, numbers first, and the other varied keys, which make panels."""
    axes = result.summary["axes"]
    table = result.tables["sweep"]
    for keyword, key in (("x", x), ("y", y)):
        require(key in (None, *axes), f"{option(keyword)}: '{key}' was not varied. {suggest(key, axes)}")
    require(x is None or x != y, f"{option('x')} and {option('y')} name the same key. Choose two different ones.")

    unplaced = [key for key in axes if key not in (x, y) and len(axes[key]) > 1]
    unplaced.sort(key=lambda key: not is_numeric(table[key]))
    if x is None and not unplaced:
        return y or next(iter(axes)), None, []
    if x is None:
        x = unplaced.pop(0)
    if y is None and unplaced:
        y = unplaced.pop(0)
    return x, y, unplaced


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
    every_cell = result.tables["sweep"]
    x, y, others = choose_axes(result, x, y)
    metric = _chosen_metric(result, metric)
    fixed = {key: every_cell[key].iloc[0] for key in others}
    fixed.update(where or {})
    cells = every_cell
    for key, value in fixed.items():
        cells = cells[cells[key] == value]
    require(len(cells), f"No cell has {fixed}.")

    y_is_a_scale = y is not None and is_numeric(cells[y])
    if y is None and metric.startswith("verdict_"):
        gain_curves(ax, cells, x, metric.removeprefix("verdict_"))
    elif is_numeric(cells[metric]) and not y_is_a_scale:
        metric_curves(ax, cells, x, y, metric)
    else:
        paint_map(ax, cells, x, y, metric, every_cell[metric])
    ax.set_xlabel(in_words(x))
    if fixed:
        lines = [f"{in_words(key)}: {plain(cell(value))}" for key, value in fixed.items()]
        ax.set_title("\n".join(lines), fontsize="medium")
    return ax


def _chosen_metric(result: Result, metric: str | None) -> str:
    not_measured = (*result.summary["axes"], "status", "error")
    measured: list[str] = [column for column in result.tables["sweep"] if column not in not_measured]
    if not metric:
        return measured[0]
    require(
        metric in measured,
        f"{option('metric')}: '{metric}' is not a measured column of sweep.csv. {suggest(metric, measured)}",
    )
    return metric


def drawings(result: Result, **view: str) -> Iterator[Drawing]:
    table = result.tables["sweep"]
    x, y, others = choose_axes(result, view.get("x"), view.get("y"))
    values = [table[key].unique().tolist() for key in others]
    # One more is taken than is drawn, to learn whether any are left out.
    points = list(islice(product(*values), _MOST_PANELS + 1))
    fixed = [dict(zip(others, point, strict=True)) for point in points[:_MOST_PANELS]]
    keys = series(f"the {key_in_words(key)}" for key in (x, y) if key)

    metrics = [view["metric"]] if "metric" in view else _usual_metrics(result, y)
    for metric in metrics:
        subject = _subject(metric)
        caption = f"{subject}, by {keys}. {_how_to_read(result, metric, is_map=y is not None)}"
        if len(points) > _MOST_PANELS:
            caption += f" Only the first {_MOST_PANELS} panels are drawn."
        stem = "sweep_" + re.sub(r"[^\w.-]+", "_", metric)
        panels = [partial(sweep_map, result, x=x, y=y, metric=metric, where=where) for where in fixed]
        yield Drawing(stem, caption.strip(), panels, (7.4, 4.6), title=plain(subject, 90))


def _usual_metrics(result: Result, y: str | None) -> list[str]:
    """Each profile's verdict, and the other columns that matter in a sweep of this kind."""
    table = result.tables["sweep"]
    verdicts = [column for column in table if column.startswith("verdict_")]
    constants = [column for column in verdicts if CONSTANT in column]
    metrics = ["share_effort"]
    metrics += [column for column in verdicts if column not in constants[MOST_CONSTANTS_DRAWN:]]
    if y and not is_numeric(table[y]):
        metrics += ["critical_cost", "pay_spread"]
    if "verdict_shortcut" in table:
        metrics.append("label_accuracy")
    if result.summary["runs_dynamics"]:
        metrics.append("end")
    return [metric for metric in metrics if metric in table and table[metric].notna().any()]


def _subject(metric: str) -> str:
    if metric.startswith("verdict_"):
        return f"Whether everyone {doing(metric.removeprefix('verdict_'))} is an equilibrium"
    return f"The {column_in_words(metric)}"


def _how_to_read(result: Result, metric: str, *, is_map: bool) -> str:
    if metric.startswith("verdict_"):
        words = _how_to_read_verdicts(metric, is_map=is_map)
        if "share_effort" in result.tables["sweep"]:
            words += " Where costs are private, this verdict is for a worker of the mean cost."
        return words
    return {
        "share_effort": "A sudden fall shows where effort collapses.",
        "critical_cost": "The higher it is, the dearer the effort that the same bonus can buy.",
        "pay_spread": "The lower it is, the steadier the pay at the least bonus that buys effort.",
        "label_accuracy": "Everyone has made their best reply to effort, so it moves where effort fails.",
        "end": "The crowd starts from the scenario's own mix, and its workers revise their strategies round by round.",
    }.get(metric, "")


def _how_to_read_verdicts(metric: str, *, is_map: bool) -> str:
    if not is_map:
        return "It stops being one where a curve rises above zero, because a worker then gains by switching."
    words = "It is one in the blue cells, and is not in the orange ones. A solid line marks where that changes."
    if metric == "verdict_effort":
        words += " A dashed line, if there is one, shows where theory puts the change in a very large batch."
    return words
