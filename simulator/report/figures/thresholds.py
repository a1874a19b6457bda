"""The figures of `equilibria` where workers' costs are private."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle, pairwise
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from simulator.errors import require
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import (
    COLOURS,
    INK,
    SERIES,
    band,
    canvas,
    legend,
    plain,
    round_log_ticks,
    zero_line,
)
from simulator.report.words.phrases import money
from simulator.store.result import Result
from simulator.summaries.private_costs import PrivateCostSummary

if TYPE_CHECKING:
    import pandas as pd

_STABLE = COLOURS["effort"]
_UNSTABLE = COLOURS["uninformative_negative"]


def thresholds(result: Result, ax: Axes | None = None, *, marks_bonuses: bool = True) -> Any:
    """The share of workers who make the effort in each equilibrium, against the bonus.

    `marks_bonuses` draws lines at the scenario's own bonus and at the one below which effort ends.
    """
    ax = _canvas(result, ax)
    rows = result.tables["thresholds"]
    rows = rows[rows["bonus"] > 0]  # a logarithmic axis has no place for 0
    _join_branches(ax, rows)
    for stable, part in rows.groupby("stable"):
        colour = _STABLE if stable else _UNSTABLE
        ax.vlines(part["bonus"], part["share_low"], part["share_high"], color=colour, alpha=0.3, linewidth=2.5)
        label = "stable" if stable else "unstable: a tipping point"
        face = colour if stable else "white"
        ax.scatter(part["bonus"], part["share_effort"], 16, fc=face, ec=colour, zorder=3, label=label)

    if marks_bonuses:
        _mark_bonuses(ax, result.summary["private_costs"])
    ax.set(xscale="log", ylim=(-0.03, 1.03), xlabel="bonus", ylabel="workers who make the effort")
    ax.set_title("Effort in equilibrium" if len(rows) else "No threshold equilibrium was found at any bonus")
    round_log_ticks(ax.xaxis)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    legend(ax)
    return ax


def _mark_bonuses(ax: Axes, summary: PrivateCostSummary) -> None:
    if summary["bonus"]:
        ax.axvline(summary["bonus"], color=INK, linewidth=0.8, label=f"this bonus, {money(summary['bonus'])}")
    if summary["collapse_bonus"]:
        label = f"under 5% effort below {money(summary['collapse_bonus'])}"
        ax.axvline(summary["collapse_bonus"], color=INK, linewidth=0.8, linestyle=":", label=label)


def _join_branches(ax: Axes, rows: "pd.DataFrame") -> None:
    """Join each equilibrium to the same one at the next bonus, which is the nearest that is as stable as it."""
    for (_, here), (_, there) in pairwise(rows.groupby("bonus")):
        fewer, more = sorted((here, there), key=len)
        for row in fewer.itertuples():
            alike = more[more["stable"] == row.stable]
            if alike.empty:
                continue
            nearest = alike.loc[(alike["share_effort"] - row.share_effort).abs().idxmin()]
            ax.plot(
                [row.bonus, nearest["bonus"]],
                [row.share_effort, nearest["share_effort"]],
                color=_STABLE if row.stable else _UNSTABLE,
                linestyle="-" if row.stable else "--",
                linewidth=1.2,
            )


def lead_curve(result: Result, ax: Axes | None = None) -> Any:
    """How much effort adds to a worker's score, against the share of the others who make it."""
    ax = _canvas(result, ax)
    by_group = result.tables["lead"].groupby("group", sort=False)
    for (group, rows), colour in zip(by_group, cycle(SERIES)):
        band(ax, rows["share_effort"], rows["lead"], rows["lead_low"], rows["lead_high"], colour, plain(group))
    zero_line(ax)
    ax.set(xlabel="other workers who make the effort", ylabel="what effort adds to a score", title="Effort's lead")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    if len(by_group) > 1:
        legend(ax)
    return ax


def _canvas(result: Result, ax: Axes | None) -> Any:
    require(
        "thresholds" in result.tables,
        "This figure draws a result of equilibria for a scenario with workers.private_cost, and this is not one.",
    )
    return canvas(result, "equilibria", ax)


def drawings(result: Result) -> Iterator[Drawing]:
    yield Drawing(
        "thresholds",
        "Read up from a bonus to see where the crowd can settle. A crowd that starts above a hollow point climbs to "
        "the filled point over it, and one that starts below slides down. Pale bars are intervals.",
        [partial(thresholds, result)],
        (7.8, 4.0),
    )
    yield Drawing(
        "lead",
        "Where the line is above 0, effort earns a higher score than the best way of working without it. If it is "
        "near 0 on the left, effort does not pay until enough others make it. The band is its interval.",
        [partial(lead_curve, result)],
    )
