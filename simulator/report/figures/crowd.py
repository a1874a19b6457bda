"""The figures of `pay`, `fit` and `design`."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simulator.errors import require
from simulator.report.figures.style import INK, SERIES, canvas, legend, plain
from simulator.store.result import Result

_MOST_WORKERS = 500


def worker_scores(result: Result, ax: Axes | None = None) -> Any:
    """Workers' scores in order, with intervals and what a constant answer would have earned."""
    ax = canvas(result, "pay", ax)
    table = result.tables["payments"]
    table = table[~table["few_labels"]].sort_values("score", kind="stable")
    rank = np.arange(1, len(table) + 1)[:: max(len(table) // _MOST_WORKERS, 1)]
    shown = table.iloc[rank - 1]
    ax.vlines(rank, shown["score_low"], shown["score_high"], color=SERIES[0], alpha=0.35, linewidth=1)
    ax.plot(rank, shown["score"], "o", color=SERIES[0], markersize=3.5, label="score")
    ax.plot(
        rank,
        shown[["always_positive", "always_negative"]].max(axis=1),
        "x",
        color=SERIES[2],
        markersize=3.5,
        label="best constant answer",
    )
    ax.set(xlabel="workers with enough labels, by score", ylabel="score", title="Who earned what")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend(ax)
    return ax


def calibration(result: Result, ax: Axes | None = None) -> Any:
    """The answers' probabilities against how often gold is positive."""
    ax = canvas(result, "pay", ax)
    require("calibration" in result.tables, "Calibration needs gold.")
    table = result.tables["calibration"]
    ax.plot([0, 1], [0, 1], color=INK, linewidth=0.8, linestyle="--")
    ax.scatter(table["probability"], table["positive"], 10 + 150 * table["tasks"] / table["tasks"].max(), SERIES[0])
    for row in table.itertuples():
        ax.annotate(
            f"n = {row.tasks:,}",
            (row.probability, row.positive),
            xytext=(0, -16),
            ha="center",
            textcoords="offset points",
            fontsize="small",
        )
    ax.set(
        xlim=(-0.08, 1.08),
        ylim=(-0.1, 1.05),
        xlabel="probability given",
        ylabel="share of gold that is positive",
        title="Are the probabilities right?",
    )
    return ax


def agreement(result: Result, ax: Axes | None = None) -> Any:
    """The real crowd's agreement beside its imitation's."""
    ax = canvas(result, "fit", ax)
    table = result.tables["agreement"]
    table = table[table["statistic"] != "labels per task"]
    for name, shift, colour in (("real", -0.2, SERIES[0]), ("imitated", 0.2, SERIES[1])):
        ax.bar_label(
            ax.barh(np.arange(len(table)) + shift, table[name], 0.38, color=colour, label=name), fmt="%.2f", padding=3
        )
    ax.set_yticks(range(len(table)), table["statistic"])
    ax.set(ylim=(len(table) - 0.5, -0.5), xlim=(0, 1.05), title="The real crowd and its imitation")
    legend(ax)
    return ax


def designs(result: Result, ax: Axes | None = None) -> Any:
    """The cost of the cheapest plan for each preset, split into pay and gold."""
    ax = canvas(result, "design", ax)
    table = result.tables["designs"].drop_duplicates("preset")
    require(len(table), "No plan met the demands, so there is nothing to draw.")
    rows, paid = np.arange(len(table)), table["pay_per_label"] * table["labels_per_task"]
    ax.barh(rows, paid, 0.7, color=SERIES[0], label="workers' pay")
    bars = ax.barh(rows, (table["cost_per_task"] - paid).clip(lower=0), 0.7, left=paid, color=SERIES[3], label="gold")
    ax.bar_label(bars, [f"{cost:.3g}" for cost in table["cost_per_task"]], padding=3)
    ax.set_yticks(
        rows, [f"{plain(row.preset)} ({row.labels_per_task:.3g} labels a task)" for row in table.itertuples()]
    )
    ax.set(
        ylim=(len(table) - 0.3, -0.7),
        xlim=(0, 1.15 * table["cost_per_task"].max() or 1),
        xlabel="cost per task",
        title="The cheapest plan found for each mechanism",
    )
    legend(ax)
    return ax
