"""The figures of `fit`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from simulator.errors import require
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import SERIES, band, canvas, class_matrix, legend
from simulator.store.result import Result

_BAR_HEIGHT = 0.4  # of the space between two statistics, which holds two bars


def agreement(result: Result, ax: Axes | None = None) -> Any:
    """The real crowd's agreement beside its imitation's."""
    ax = canvas(result, "fit", ax)
    table = result.tables["agreement"]
    shares = table[table["statistic"] != "labels per task"]  # the only statistic that is not between 0 and 1
    rows = np.arange(len(shares))

    real_bars = ax.barh(rows - _BAR_HEIGHT / 2, shares["real"], _BAR_HEIGHT, color=SERIES[0], label="real")
    imitated_bars = ax.barh(rows + _BAR_HEIGHT / 2, shares["imitated"], _BAR_HEIGHT, color=SERIES[1], label="imitated")
    for bars in (real_bars, imitated_bars):
        ax.bar_label(bars, fmt="%.2f", padding=3)

    ax.set_yticks(rows, shares["statistic"])
    ax.invert_yaxis()
    ax.set(xlim=(0, 1.05), title="The real crowd and its imitation")
    legend(ax)
    return ax


def accuracy(result: Result, ax: Axes | None = None) -> Any:
    """How often the best answers would be right, by labels a task, under the crowd's ceiling."""
    ax = canvas(result, "fit", ax)
    require("accuracy" in result.tables, "This fit has no accuracy curve. Run crowdeq fit again.")
    table = result.tables["accuracy"]
    ceiling = result.summary["ceiling"]

    curve_name = "forecast" if _had_gold(result) else "upper bound"
    interval = (table["accuracy_low"], table["accuracy_high"])
    band(ax, table["copies"], table["accuracy"], *interval, SERIES[0], curve_name, marker="o")
    if _had_gold(result):
        ax.axhline(ceiling, color=SERIES[2], linestyle="--", linewidth=1.2, label=f"ceiling, {ceiling:.1%}")

    ax.set(xlabel="labels a task", ylabel="answers that are right", title="What more labels buy")
    ax.set_xticks(table["copies"])
    ax.set_ylim(top=1.01)
    ax.yaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10]))  # A tick at 97.5% would be shown as 98%.
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    legend(ax)
    return ax


def confusion(result: Result, ax: Axes | None = None) -> Any:
    """What the fitted crowd says for each true class."""
    ax = canvas(result, "fit", ax)
    require("confusion" in result.tables, "This fit has no confusion matrix. Run crowdeq fit again.")
    names = result.summary["classes"]
    shares = result.tables["confusion"]["share"].to_numpy().reshape(len(names), len(names))
    class_matrix(ax, shares, names)
    ax.set_title("What is taken for what, in %")
    return ax


def drawings(result: Result) -> Iterator[Drawing]:
    if "accuracy" in result.tables:
        yield Drawing("accuracy", _accuracy_caption(result), [partial(accuracy, result)], size=(7.2, 3.8))

    caption = (
        "Each pair of bars is one statistic of the labels. The more alike the two bars are, the better the scenario "
        "imitates the real crowd."
    )
    yield Drawing("agreement", caption, [partial(agreement, result)], size=(7.2, 3.6))

    if len(result.summary.get("classes", ())) > 2:
        caption = (
            "Each row shows the labels that the fitted crowd gives to tasks of one true class. A dark cell off the "
            "diagonal marks two classes that workers confuse."
        )
        yield Drawing("confusion", caption, [partial(confusion, result)], size=(6.4, 5.4))


def _had_gold(result: Result) -> bool:
    return bool(result.summary["settings"]["tasks"]["fitted_on_gold"] != 0)


def _accuracy_caption(result: Result) -> str:
    if _had_gold(result):
        return (
            "Where the curve flattens, more labels buy little. The band is the forecast's interval, and the dashed "
            "line is the accuracy that endless labels would reach."
        )
    return (
        "Without gold, mistakes that all workers share cannot be seen. The curve is therefore the best that could "
        "happen, and the real accuracy may lie anywhere in the band."
    )
