"""The figures of `compare`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from simulator.errors import require, suggest
from simulator.report.figures.bonuses import HOW_TO_READ_BONUSES, bonus_ranges, has_ranges
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import INK, SERIES, canvas, legend, plain, round_log_ticks
from simulator.report.words.phrases import money
from simulator.store.result import Result

_MEASURES = {
    "sensitivity": "score gained by effort,\nin standard deviations",
    "integrity": "correlation of score\nwith accuracy",
    "spot_check_equivalent": "share of gold that spot\nchecks need to match it",
}
_INCHES_FOR_A_PRESET = 0.24
_LEAST_ON_A_LOG_SCALE = 1e-9  # a smaller pay is 0 but for rounding


def comparison(result: Result, ax: Axes | None = None) -> Any:
    """Each preset's least pay that buys effort, with and without a threshold, beside the cost of effort."""
    ax = canvas(result, "compare", ax)
    table = _cheapest_first(result)
    pays = table[["min_pay", "min_pay_threshold"]].to_numpy(float)  # [preset, 2]
    if np.isnan(pays).all():
        ax.text(0.5, 0.5, "No bonus is shown to buy effort under any of these mechanisms.", ha="center", wrap=True)
        ax.set_axis_off()
        return ax

    rows = np.arange(len(table))
    as_given, with_threshold = pays.T
    ax.hlines(rows, as_given, with_threshold, color="#CCCCCC", linewidth=1, zorder=1)
    ax.plot(as_given, rows, "o", color=SERIES[0], markersize=5, label="on the scenario's terms")
    if not np.isnan(with_threshold).all():
        label = "with a threshold at\nwhat guessing earns"
        ax.plot(with_threshold, rows, "D", color=SERIES[1], markersize=7, fillstyle="none", mew=1.5, label=label)
    effort_cost = result.summary.get("effort_cost")
    if effort_cost:
        ax.axvline(effort_cost, color=INK, linestyle="--", linewidth=0.8, label=f"cost of effort, {money(effort_cost)}")
    for row in rows[np.isnan(pays).all(axis=1)]:
        words = "no bonus is shown to buy effort"
        ax.text(0.98, row, words, ha="right", va="center", size=8, color=INK, transform=ax.get_yaxis_transform())

    if np.nanmin(pays) > _LEAST_ON_A_LOG_SCALE:
        ax.set_xscale("log")
        left, right = ax.get_xlim()
        # An axis that spans at least a factor of 2.5 is sure to hold a round number.
        ax.set_xlim(left / 1.1, max(right, 2.5 * left))
        round_log_ticks(ax.xaxis)
    _name_rows(ax, table)
    ax.set(xlabel="least pay per label that buys effort", title="What effort costs to buy")
    legend(ax)
    return ax


def _cheapest_first(result: Result) -> Any:
    table = result.tables["comparison"]
    if "min_pay_threshold" not in table:
        table = table.assign(min_pay_threshold=np.nan)  # older folders lack it
    return table.sort_values("min_pay", kind="stable")


def _pay_spreads(result: Result, ax: Axes) -> None:
    """How much one worker's pay varies at the least bonus, in the rows of `comparison`."""
    spreads = _cheapest_first(result)["pay_spread"].astype(float)
    _labelled_bars(ax, spreads, [money(spread) for spread in spreads], SERIES[0])
    ax.set(ylim=(len(spreads) - 0.5, -0.5), yticks=[], title="How much that pay varies")
    ax.set_xlabel("standard deviation of a worker's pay\nper label, on the scenario's terms")


def measure(result: Result, ax: Axes | None = None, *, column: str = "sensitivity") -> Any:
    """One of the field's measures for every preset, in order of sensitivity."""
    ax = canvas(result, "compare", ax)
    table = result.tables["comparison"]
    known = [name for name in _MEASURES if name in table]
    require(column in known, f"'{column}' is not a measure in this result. {suggest(column, known)}")
    table = table.sort_values("sensitivity", ascending=False, kind="stable")
    values = table[column].astype(float)
    form = ".0%" if column == "spot_check_equivalent" else ".2f"
    labels = ["none" if np.isnan(value) else format(value, form) for value in values]
    _labelled_bars(ax, values, labels, SERIES[known.index(column)])
    _name_rows(ax, table)
    ax.set(title=column.replace("_", " "), xlabel=_MEASURES[column])
    return ax


def _labelled_bars(ax: Axes, values: Any, labels: list[str], colour: str) -> None:
    bars = ax.barh(range(len(values)), values.fillna(0), 0.7, color=colour)
    ax.bar_label(bars, labels, padding=3, size=8)
    ax.set_xticks([])
    ax.margins(x=0.25)


def _name_rows(ax: Axes, table: Any) -> None:
    ax.set_yticks(range(len(table)), map(plain, table["preset"]))
    ax.set_ylim(len(table) - 0.5, -0.5)


def drawings(result: Result) -> Iterator[Drawing]:
    table = _cheapest_first(result)
    height = 1.4 + _INCHES_FOR_A_PRESET * len(table)
    if table[["min_pay", "min_pay_threshold"]].notna().any(axis=None):
        caption = (
            "On the left is the least pay at which each mechanism buys effort. The nearer a point is to the cost of "
            "effort, the less money is wasted. A threshold saves what guessing would earn, and has no diamond where "
            "that cannot be announced or no bonus works. On the right, a shorter bar means steadier pay."
        )
        panels = [partial(comparison, result), partial(_pay_spreads, result)]
        yield Drawing("comparison", caption, panels, whole_size=(9.2, height + 1))
    if not has_ranges(result):
        return  # the oldest folders have no measures either
    yield _bonuses_drawing(result)

    panels = [partial(measure, result, column=column) for column in _MEASURES if table[column].notna().any()]
    if panels:
        caption = (
            "These measure how well each score tells good work from bad when everyone makes an effort, and a longer "
            "bar is better. Sensitivity is how far effort lifts a score above its noise. Integrity is how closely "
            "scores follow accuracy. The spot check equivalent is the share of tasks that would need known answers "
            "for checking against them to be as sensitive."
        )
        yield Drawing("measures", caption, panels, whole_size=(3.7 * len(panels), height))


def _bonuses_drawing(result: Result) -> Drawing:
    table = result.tables["comparison"]
    profiles = sum(column.startswith("verdict_") for column in table)
    inches_for_a_preset = min(0.1 + 0.07 * profiles, 0.9)
    height = max(1.2 + inches_for_a_preset * len(table), 3)
    caption = (
        f"Each colour shows at which bonuses one way of working is an equilibrium. {HOW_TO_READ_BONUSES} "
        "The safest bonuses are those at which effort has the only bar. Bars allow for the tolerance and for noise, "
        "so effort's may start a little away from min_bonus, at which effort exactly breaks even."
    )
    return Drawing("bonuses", caption, [partial(bonus_ranges, result)], (8.2, height))
