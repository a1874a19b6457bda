"""The figures of `pay`'s answers."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from simulator.errors import require
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import INK, SERIES, canvas
from simulator.report.words.phrases import counted
from simulator.store.result import Result

# In square points. A dot grows with its tasks, but the smallest must still be seen.
_LEAST_DOT = 10
_DOT_GROWTH = 150


def calibration(result: Result, ax: Axes | None = None) -> Any:
    """The answers' probabilities against how often gold bears them out."""
    ax = canvas(result, "pay", ax)
    require("calibration" in result.tables, "Calibration needs gold, and this result had none.")
    table = result.tables["calibration"]
    if "positive" in table:
        came_true = table["positive"]
        ax.set(xlabel="stated probability that a task is positive", ylabel="gold tasks that are positive")
    else:
        came_true = table["right"]
        ax.set(xlabel="stated probability that an answer is right", ylabel="answers that match the gold")

    ax.plot([0, 1], [0, 1], color=INK, linewidth=0.8, linestyle="--")
    dot_sizes = _LEAST_DOT + _DOT_GROWTH * table["tasks"] / table["tasks"].max()
    ax.scatter(table["probability"], came_true, dot_sizes, SERIES[0])
    for probability, share, tasks in zip(table["probability"], came_true, table["tasks"], strict=True):
        text = counted(tasks, "task")
        ax.annotate(text, (probability, share), (0, -16), textcoords="offset points", ha="center", fontsize="small")

    ax.set(xlim=(-0.1, 1.1), ylim=(-0.1, 1.05), title="Do the answers' probabilities come true?")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return ax


def drawings(result: Result) -> Iterator[Drawing]:
    if "calibration" in result.tables:
        caption = (
            "Each dot gathers the gold tasks that were given about the same probability. The probabilities can be "
            "trusted where the dots lie near the dashed line. A dot of few tasks may stray by chance."
        )
        yield Drawing("calibration", caption, [partial(calibration, result)], size=(5.2, 4.0))
