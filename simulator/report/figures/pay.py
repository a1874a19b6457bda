"""The figures of `pay`: who gets the money, and the scores behind it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from simulator.errors import require
from simulator.report.figures import answers
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import INK, PALETTE, SERIES, canvas, legend, plain
from simulator.report.words.amounts import amount
from simulator.report.words.pay_workers import workers_table
from simulator.store.result import Result

_MOST_WORKERS = 20  # More names are hard to read on a phone, and slow to draw. The report's table has everyone.
_LONGEST_NAME = 26  # characters, which hold a Prolific id
_COLOURS = {"block-listed": PALETTE[4], "may be copying": PALETTE[1], "other workers": SERIES[0]}

# Sizes in inches
_WIDTH = 8.0
_ROW_HEIGHT = 0.17
_MARGINS = 1.2
_LEAST_HEIGHT = 3.0


def worker_pay(result: Result, ax: Axes | None = None) -> Any:
    """The money that each of the best-paid workers gets, with block-listed workers and copiers marked."""
    workers = _all_workers(result)
    require(workers["pay"].notna().any(), "This result has no money to draw. Give a bonus or a budget.")
    shown = _best_paid(workers)
    axes = _axes_with_a_row_for_each(result, shown, ax)
    bars = axes.barh(np.arange(len(shown)), shown["pay"], color=_colours(shown))
    axes.bar_label(bars, [amount(pay) for pay in shown["pay"]], padding=3, fontsize="small")
    axes.margins(x=0.12)
    axes.xaxis.set_major_formatter("{x:,.2f}")
    axes.set(xlabel="pay", title=f"Who earned what{_how_many(shown, workers, 'best paid')}")
    legend(axes, _colour_key(shown))
    return axes


def worker_scores(result: Result, ax: Axes | None = None) -> Any:
    """Each of the busiest workers' scores, with its interval and what a constant answer would have scored."""
    workers = _all_workers(result)
    shown = _busiest(workers)
    axes = _axes_with_a_row_for_each(result, shown, ax)
    rows = np.arange(len(shown))
    axes.hlines(rows, shown["score_low"], shown["score_high"], color=SERIES[0], alpha=0.35, linewidth=1.2)
    axes.scatter(shown["score"], rows, s=30, c=_colours(shown), linewidths=0, zorder=3)
    best_constant = shown.filter(regex="^always_").max(axis=1)
    axes.plot(best_constant, rows, "x", color=INK, markersize=4, label="always giving one answer", zorder=4)
    for term, dashes in (("threshold", "--"), ("cap", ":")):
        if result.summary.get(term) is not None:
            axes.axvline(result.summary[term], color=INK, linestyle=dashes, linewidth=1, label=term)
    axes.set(xlabel="score", title=f"Scores{_how_many(shown, workers, 'busiest')}")
    legend(axes, _colour_key(shown))
    return axes


def drawings(result: Result) -> Iterator[Drawing]:
    if "payments" in result.tables:
        workers = _all_workers(result)
        if workers["pay"].sum():
            caption = (
                "Each bar is the money that a worker gets. Pay grows with the number of labels as well as with the "
                "score, so look for a long orange bar: it is a busy worker whose answers are in doubt."
            )
            yield Drawing("pay", caption, [partial(worker_pay, result)], _size(_best_paid(workers)))
        caption = (
            "Each dot is a worker's score, and its line shows how far luck could have moved it. The cross is what "
            "they would have scored by always giving one answer, so a dot well to the right of its cross shows "
            "real work. Workers with too few labels for a score of their own are left out."
        )
        yield Drawing("scores", caption, [partial(worker_scores, result)], _size(_busiest(workers)))
    yield from answers.drawings(result)


def _all_workers(result: Result) -> pd.DataFrame:
    command = result.summary["command"]
    require(command == "pay", f"This figure draws a result of pay, not of {command}.")
    require("payments" in result.tables, "There are no scores until the audit's gold is in.")
    return workers_table(result.tables)


def _best_paid(workers: pd.DataFrame) -> pd.DataFrame:
    """Rows are drawn from the bottom up, so the best paid comes last."""
    return workers.head(_MOST_WORKERS)[::-1]


def _busiest(workers: pd.DataFrame) -> pd.DataFrame:
    """Of the workers who have a score of their own, those with the most labels, with the highest score last."""
    # Ties go by id. In order of pay, a job with equal loads would show only its best scores.
    by_id = workers[~workers["few_labels"]].sort_values("worker")
    busiest = by_id.nlargest(_MOST_WORKERS, "labels")
    return busiest.sort_values("score", kind="stable")


def _axes_with_a_row_for_each(result: Result, shown: pd.DataFrame, given: Axes | None) -> Any:
    axes = canvas(result, "pay", given)
    if given is None:
        axes.figure.set_size_inches(_size(shown))
    labels = shown["new_labels"] if "new_labels" in shown and "owed" not in shown else shown["labels"]
    names = [f"{plain(name, _LONGEST_NAME)} ({count:,})" for name, count in zip(shown["worker"], labels, strict=True)]
    axes.set_yticks(np.arange(len(shown)), names, fontsize="small")
    axes.set(ylabel="worker (number of labels)", ylim=(-1, max(len(shown), 1)))
    return axes


def _size(shown: pd.DataFrame) -> tuple[float, float]:
    return _WIDTH, max(_MARGINS + _ROW_HEIGHT * len(shown), _LEAST_HEIGHT)


def _how_many(shown: pd.DataFrame, workers: pd.DataFrame, chosen_as: str) -> str:
    if len(shown) == len(workers):
        return ""
    return f": the {len(shown)} {chosen_as} of {len(workers):,} workers"


def _groups(shown: pd.DataFrame) -> list[str]:
    """Each worker's key in `_COLOURS`. The first that applies is taken."""
    groups = np.select(
        [shown["block_listed"], shown["flags"] != ""], ["block-listed", "may be copying"], "other workers"
    )
    return list(groups)


def _colours(shown: pd.DataFrame) -> list[str]:
    return [_COLOURS[group] for group in _groups(shown)]


def _colour_key(shown: pd.DataFrame) -> list[Patch]:
    """There is nothing to explain where nobody is marked."""
    present = set(_groups(shown))
    if present <= {"other workers"}:
        return []
    return [Patch(color=colour, label=group) for group, colour in _COLOURS.items() if group in present]
