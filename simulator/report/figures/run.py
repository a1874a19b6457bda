"""The figures of `run`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from simulator.errors import require
from simulator.report.figures.bonuses import HOW_TO_READ_BONUSES, bonus_ranges, has_ranges
from simulator.report.figures.estimates import confusion, error_rates
from simulator.report.figures.payoffs import folds_constants, gains, groups_drawn, payoff_matrix, payoffs_drawn
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import COLOURS, INK, SERIES, band, canvas, colours_of, legend, plain, zero_line
from simulator.report.words.phrases import money, short
from simulator.store.result import Result

__all__ = ["cost_curve", "drawings", "gains", "payoff_matrix", "shares"]

_PRICED_AT_ONE_COST = ("gains", "bonuses", "payoff_matrix", "cost_curve")
_ROOM_BEYOND_COSTS = 1.4  # the axis of costs runs to this multiple of the highest one that is marked


def shares(result: Result, ax: Axes | None = None) -> Any:
    """The share of workers on each strategy, round by round."""
    ax = canvas(result, "run", ax)
    history = result.tables["history"]
    require(len(history), "The dynamics were skipped, so there are no shares to draw.")
    colours = colours_of(column.removeprefix("share_") for column in history if column.startswith("share_"))
    played = [name for name in colours if history[f"share_{name}"].any()]
    ax.stackplot(
        history["round"],
        [history[f"share_{name}"] for name in played],
        colors=[colours[name] for name in played],
        labels=[plain(short(name)) for name in played],
        linewidth=0,
    )
    rule = result.summary["settings"]["dynamics"]["rule"].replace("_", " ").capitalize()
    outcome = result.summary["dynamics"]["outcome"]
    ax.set(xlim=(0, len(history) - 1), xlabel="round", title=plain(f"{rule}: {outcome}"))
    ax.set(ylim=(0, 1), ylabel="share of workers")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    legend(ax)
    return ax


def cost_curve(result: Result, ax: Axes | None = None) -> Any:
    """Effort's gain over the best strategy without effort, against its cost."""
    ax = canvas(result, "run", ax)
    groups = {name: result.summary["groups"][name] for name in groups_drawn(result)}
    highest = max(max(group["cost"], group["critical_cost_high"]) for group in groups.values())
    costs = np.array([0, _ROOM_BEYOND_COSTS * highest or 1])
    for number, (name, group) in enumerate(groups.items()):
        if len(groups) > 1:
            _cost_line(ax, group, costs, SERIES[number], plain(name))
        else:
            _cost_line(ax, group, costs, COLOURS["effort"], "effort")
    # The groups' figures would print over each other, so only the lowest, which is the crowd's, is written.
    lowest = min(group["critical_cost"] for group in groups.values())
    if lowest >= 0:
        ax.annotate(money(lowest), (lowest, 0), xytext=(-4, -12), textcoords="offset points", ha="right")
    zero_line(ax)
    ax.set(xlabel="cost of effort per label", ylabel="effort's gain per label", title="How much may effort cost?")
    legend(ax)
    return ax


def _cost_line(ax: Axes, group: dict[str, float], costs: Any, colour: str, label: str) -> None:
    """Effort gains what is left of the critical cost once the real cost is paid."""
    critical = group["critical_cost"]
    low = group["critical_cost_low"] - costs
    high = group["critical_cost_high"] - costs
    band(ax, costs, critical - costs, low, high, colour, label)
    ax.plot(group["cost"], critical - group["cost"], "o", color=INK, label="its cost here")
    if critical >= 0:
        ax.plot(critical, 0, "D", color=INK, markerfacecolor="white", label="critical cost")


def drawings(result: Result) -> Iterator[Drawing]:
    for drawing in _drawings(result):
        if "private_costs" in result.summary and drawing.stem in _PRICED_AT_ONE_COST:
            yield replace(drawing, caption=f"{drawing.caption} Every worker is given their group's mean cost here.")
        else:
            yield drawing


def _drawings(result: Result) -> Iterator[Drawing]:
    summary = result.summary
    yield _gains_drawing(result)
    if has_ranges(result):
        caption = f"Each row shows at which bonuses one way of working is an equilibrium. {HOW_TO_READ_BONUSES}"
        size = (7.2, 1.5 + 0.3 * len(summary["profiles"]))
        yield Drawing("bonuses", caption, [partial(bonus_ranges, result)], size)
    yield _payoff_matrix_drawing(result)
    if len(result.tables["history"]):
        caption = (
            "Workers revise their strategies round by round. Each colour is the share of the crowd that plays one "
            "strategy, so the right edge shows where the crowd ended."
        )
        yield Drawing("shares", caption, [partial(shares, result)], (7.2, 3.4))
    caption = (
        "The line shows how effort's lead over not trying shrinks as its cost rises, while everyone else makes an "
        "effort. Where it crosses zero is the critical cost, beyond which trying does not pay."
    )
    yield Drawing("cost_curve", caption + _groups_left_out(result), [partial(cost_curve, result)], (7.2, 3.6))
    has_truth = not summary["settings"]["tasks"].get("joint")
    if has_truth:
        yield from _drawings_of_estimates(result)


def _gains_drawing(result: Result) -> Drawing:
    confidence = result.summary["settings"]["equilibrium"]["confidence"]
    caption = (
        "In each column everyone works in one way, and each point is what a single worker would gain by switching to "
        f"another, with a {confidence:.0%} interval. A way of working is an equilibrium if no point in its column "
        "lies above zero by more than the tolerance."
    )
    profiles = payoffs_drawn(result)["profile"].nunique()
    width = max(7.2, 2.2 + 0.85 * profiles)
    return Drawing("gains", caption + _what_is_left_out(result), [partial(gains, result)], (width, 4.0))


def _payoff_matrix_drawing(result: Result) -> Drawing:
    caption = (
        "Each row shows what one worker earns by each strategy while everyone else plays the row's. The best entry is "
        "outlined. Where that is the row's own strategy, nobody gains by switching."
    )
    rows = payoffs_drawn(result)["profile"].nunique()
    columns = rows + 2 if folds_constants(result) else rows
    size = (max(6.4, 2 + 0.75 * columns), max(3.8, 1.4 + 0.42 * rows))
    panels = [partial(payoff_matrix, result, group=group) for group in groups_drawn(result)]
    return Drawing("payoff_matrix", caption + _what_is_left_out(result), panels, size)


def _drawings_of_estimates(result: Result) -> Iterator[Drawing]:
    if "confusion" in result.tables:
        caption = (
            "When everyone makes an effort, each row shows how the tasks of one true class are labelled, in percent. "
            "The more alike the two sides are, the better the requester has learned the crowd's mistakes."
        )
        panels = [partial(confusion, result, estimated=estimated) for estimated in (False, True)]
        yield Drawing("confusion", caption, panels, whole_size=(8.4, 4.3))
    caption = (
        "The requester estimates the crowd's error rates from its labels, and a point on the dashed line is a perfect "
        "estimate. Points are medians, and whiskers cover 90% of batches. A crowd that swaps its answers agrees with "
        "itself as an honest one does, so agreement alone makes it look accurate."
    )
    yield Drawing("error_rates", caption, [partial(error_rates, result)], (5.8, 4.0))


def _what_is_left_out(result: Result) -> str:
    words = _groups_left_out(result)
    if folds_constants(result):
        words += " Of the many ways to give one answer to every task, only the most tempting are drawn."
    return words


def _groups_left_out(result: Result) -> str:
    drawn = len(groups_drawn(result))
    if drawn < len(result.summary["groups"]):
        return f" Only the first {drawn} groups are drawn."
    return ""
