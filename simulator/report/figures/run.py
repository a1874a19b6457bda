"""The figures of `run`."""

from collections.abc import Iterator
from functools import partial
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter

from simulator.errors import require, suggest
from simulator.report.figures.bonuses import bonus_ranges, has_ranges
from simulator.report.figures.estimates import confusion, error_rates
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import (
    COLOURS,
    INK,
    MARKERS,
    PALETTE,
    SERIES,
    band,
    canvas,
    colours_of,
    legend,
    marker_key,
    plain,
    whiskers,
    zero_line,
)
from simulator.report.words.phrases import CONSTANT, cell, classes_of, short
from simulator.store.result import Result

MOST_GROUPS = 8
_CONSTANTS_DRAWN = 3
_BEST_CONSTANT = "best constant"


def _payoffs(result: Result) -> Any:
    """payoffs.csv. Of many constant answers, only the most tempting and the one nearest to holding are kept."""
    table, profiles = result.tables["payoffs"], result.summary["profiles"]
    table = table if "plays" in table else table.assign(plays=table["profile"])
    if len(classes_of(result.summary)) <= _CONSTANTS_DRAWN:
        return table
    by_gain = sorted(profiles, key=lambda name: profiles[name]["best_gain"])
    table = table[~table["profile"].isin([name for name in by_gain if name.startswith(CONSTANT)][1:])]
    constant = table["strategy"].str.startswith(CONSTANT)
    moves = table[constant & (table["strategy"] != table["plays"])]
    best = moves.loc[moves.groupby(["profile", "group", "plays"])["gain"].idxmax()].index
    kept = ~constant | table.index.isin(best) | (table["strategy"] == table["plays"])
    renamed = table["strategy"].mask(constant, "its own answer").mask(table.index.isin(best), _BEST_CONSTANT)
    return table.assign(
        strategy=renamed, plays=table["plays"].mask(table["plays"].str.startswith(CONSTANT), "its own answer")
    )[kept]


def _colours(result: Result, table: Any) -> dict[str, str]:
    """For the strategies in a table, in their usual order. They are the same in all of a run's figures."""
    colours = colours_of(result.tables["payoffs"]["strategy"]) | {
        _BEST_CONSTANT: PALETTE[3],
        "its own answer": PALETTE[4],
    }
    return {name: colour for name, colour in colours.items() if name in set(table["strategy"])}


def _stacked(name: str) -> str:
    return fill(plain(short(name)).replace("_", " "), 12)


def gains(result: Result, ax: Axes | None = None) -> Any:
    """Each deviation's gain under each profile, with its interval."""
    ax = canvas(result, "run", ax)
    table, groups = _payoffs(result), list(result.summary["groups"])[:MOST_GROUPS]
    table = table[table["group"].isin(groups) & (table["strategy"] != table["plays"])]
    profiles, colours = list(table["profile"].unique()), _colours(result, table)
    strategies = list(colours)
    for (strategy, group), rows in table.groupby(["strategy", "group"], sort=False):
        shift = 0.8 * ((strategies.index(strategy) + 0.5) / len(strategies) - 0.5)
        x = rows["profile"].map(profiles.index).astype(float) + shift
        whiskers(
            ax,
            x,
            rows["gain"],
            rows["gain_low"],
            rows["gain_high"],
            colours[strategy],
            marker=MARKERS[groups.index(group)],
        )
    for position in range(1, len(profiles), 2):
        ax.axvspan(position - 0.5, position + 0.5, color="#888888", alpha=0.08, linewidth=0)
    zero_line(ax)
    ax.set_xticks(
        range(len(profiles)),
        [f"{_stacked(p)}\n({result.summary['profiles'][p]['verdict']})" for p in profiles],
        size="small" if len(profiles) > 5 else None,
    )
    ax.set(
        xlim=(-0.5, len(profiles) - 0.5),
        xlabel="everyone else plays",
        ylabel="gain per label from deviating",
        title="Who gains by deviating?",
    )
    key = [
        Line2D([], [], color=c, marker="o", linestyle="none", label=plain(f"to {short(s)}")) for s, c in colours.items()
    ]
    legend(ax, key + marker_key(groups) * (len(groups) > 1))
    return ax


def payoff_matrix(result: Result, ax: Axes | None = None, *, group: str | None = None) -> Any:
    """One group's utility by profile and strategy, with the best responses outlined."""
    ax = canvas(result, "run", ax)
    groups, table = list(result.summary["groups"]), _payoffs(result)
    require(group in (None, *groups), f"'{group}' is no free group. {suggest(group, groups)}")
    group = group or groups[0]
    rows, colours = table[table["group"] == group], _colours(result, table)
    matrix = rows.pivot_table("utility", "profile", "strategy").reindex(rows["profile"].unique(), columns=list(colours))
    matrix = matrix.dropna(axis=1, how="all")
    values = matrix.to_numpy()
    low, high = np.nanmin(values), np.nanmax(values)
    decimals = int(np.clip(2 - np.floor(np.log10(max(abs(low), abs(high), 1e-4))), 0, 5))
    ax.imshow(values, cmap="Greys", vmin=low, vmax=low + 2.6 * (high - low) + 1e-9, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        best = value >= np.nanmax(values[row]) - 1e-7
        ax.text(
            column,
            row,
            "" if np.isnan(value) else f"{value:.{decimals}f}",
            ha="center",
            va="center",
            color="black",
            weight="bold" if best else "normal",
        )
        if best:
            ax.add_patch(
                Rectangle(
                    (column - 0.45, row - 0.43),
                    0.9,
                    0.86,
                    fill=False,
                    edgecolor=colours[matrix.columns[column]],
                    linewidth=2.5,
                )
            )
    ax.set_xticks(
        range(len(matrix.columns)),
        map(_stacked, matrix.columns),
        fontsize="small",
    )
    ax.set_yticks(range(len(matrix)), [plain(short(name)) for name in matrix.index])
    ax.grid(False)
    ax.set(
        xlabel="one worker plays",
        ylabel="everyone else plays",
        title="Utility per label" + f": {plain(group)}" * (len(groups) > 1),
    )
    return ax


def shares(result: Result, ax: Axes | None = None) -> Any:
    """The share of workers on each strategy, round by round."""
    ax = canvas(result, "run", ax)
    history = result.tables["history"]
    require(len(history), "The dynamics were skipped, so there are no shares to draw.")
    colours = colours_of(column.removeprefix("share_") for column in history if column.startswith("share_"))
    used = [name for name in colours if history[f"share_{name}"].any()]
    heights, labels = [history[f"share_{name}"] for name in used], [plain(short(name)) for name in used]
    ax.stackplot(history["round"], *heights, colors=[colours[name] for name in used], labels=labels, linewidth=0)
    rule = result.summary["settings"]["dynamics"]["rule"].replace("_", " ").capitalize()
    ax.set(
        xlim=(0, len(history) - 1),
        ylim=(0, 1),
        xlabel="round",
        ylabel="share of workers",
        title=f"{rule}: {result.summary['dynamics']['outcome']}",
    )
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    legend(ax)
    return ax


def cost_curve(result: Result, ax: Axes | None = None) -> Any:
    """Effort's gain over the best strategy without effort, against its cost."""
    ax = canvas(result, "run", ax)
    groups = dict(list(result.summary["groups"].items())[:MOST_GROUPS])
    costs = np.array([0, 1.4 * max(max(g["cost"], g["critical_cost_high"]) for g in groups.values()) or 1])
    for (name, group), colour in zip(groups.items(), SERIES if len(groups) > 1 else [COLOURS["effort"]], strict=False):
        critical, low, high = (group[f"critical_cost{end}"] for end in ("", "_low", "_high"))
        band(
            ax, costs, critical - costs, low - costs, high - costs, colour, plain(name) if len(groups) > 1 else "effort"
        )
        ax.plot(group["cost"], critical - group["cost"], "o", color=INK, label="its cost here")
        if critical >= 0:
            ax.plot(critical, 0, "D", color=INK, markerfacecolor="white", label="critical cost")
            ax.annotate(cell(critical, 2), (critical, 0), xytext=(-4, -12), textcoords="offset points", ha="right")
    zero_line(ax)
    ax.set(xlabel="cost of effort per label", ylabel="effort's gain per label", title="How much may effort cost?")
    legend(ax)
    return ax


def drawings(result: Result) -> Iterator[Drawing]:
    summary = result.summary
    confidence, groups = (summary["settings"]["equilibrium"]["confidence"], list(summary["groups"])[:MOST_GROUPS])
    cut = f" Only the first {len(groups)} groups are drawn." * (len(groups) < len(summary["groups"]))
    shown, many = _payoffs(result)["profile"].nunique(), len(classes_of(summary)) > _CONSTANTS_DRAWN
    folded = " Of the constant answers, only the profile nearest to holding and the best deviation are drawn." * many
    yield Drawing(
        "gains",
        f"Gains with joint {confidence:.0%} intervals. A profile holds when none is above the tolerance.{cut}{folded}",
        [partial(gains, result)],
        (max(7.2, 2.2 + 0.85 * shown), 4.0),
    )
    if has_ranges(result):
        caption = "Each bar covers the bonuses at which the verdict would be 'holds'."
        size = (7.2, 1.5 + 0.3 * len(summary["profiles"]))
        yield Drawing("bonuses", caption, [partial(bonus_ranges, result)], size)
    panels = [partial(payoff_matrix, result, group=group) for group in groups]
    yield Drawing(
        "payoff_matrix",
        f"Each row's best response is outlined; a strategy that is best against itself is an equilibrium.{cut}{folded}",
        panels,
        (max(6.4, 2 + 0.75 * (shown + 2 * many)), max(3.8, 1.4 + 0.42 * shown)),
    )
    if len(result.tables["history"]):
        yield Drawing("shares", "The crowd's strategies, round by round.", [partial(shares, result)], (7.2, 3.4))
    yield Drawing(
        "cost_curve",
        f"Effort against the best strategy without effort, when all others make one.{cut}",
        [partial(cost_curve, result)],
        (7.2, 3.6),
    )
    caption = (
        "Medians and 5th to 95th percentiles, for the profiles whose labels give an "
        "estimate. Pairs cannot see permuting."
    )
    if summary["settings"]["tasks"].get("joint"):
        return  # with no truth, there are no errors
    if "confusion" in result.tables:
        both = [partial(confusion, result, estimated=estimated) for estimated in (False, True)]
        about = "Under all-effort: the percentage of each truth that gets each label, and the median estimate."
        yield Drawing("confusion", about, both, whole_size=(8.4, 4.3))
    yield Drawing("error_rates", caption, [partial(error_rates, result)], (5.8, 4.0))
