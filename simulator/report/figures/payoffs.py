"""The figures of a run's payoffs: what each deviation gains, and what each strategy earns."""

from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from simulator.errors import require, suggest
from simulator.report.figures.style import (
    MARKERS,
    PALETTE,
    canvas,
    colours_of,
    legend,
    marker_key,
    plain,
    whiskers,
    zero_line,
)
from simulator.report.words.phrases import CONSTANT, classes_of, short
from simulator.store.result import Result

# There is a constant answer for every class. With more classes than this, they are folded into two entries.
_MOST_CONSTANTS_DRAWN = 3
_BEST_CONSTANT = "best constant"
_OWN_CONSTANT = "its own answer"

_WIDTH_OF_A_PROFILE = 0.8  # of the distance between two profiles
_LETTERS_IN_A_TICK = 12
_TIE = 1e-7  # the tables keep eight digits, so closer utilities cannot be told apart
# The darkest cell goes this far from white to black, so that black text can be read on it.
_DARKEST_GREY = 1 / 2.6


def groups_drawn(result: Result) -> list[str]:
    """The free groups, or as many of them as there are markers to tell apart."""
    return list(result.summary["groups"])[: len(MARKERS)]


def folds_constants(result: Result) -> bool:
    return len(classes_of(result.summary)) > _MOST_CONSTANTS_DRAWN


def payoffs_drawn(result: Result) -> Any:
    """The rows of payoffs.csv that the figures show."""
    table = result.tables["payoffs"]
    if "plays" not in table:
        # The oldest folders checked only profiles in which everyone plays one strategy.
        table = table.assign(plays=table["profile"])
    if folds_constants(result):
        table = _with_one_constant_profile(table, result.summary["profiles"])
        table = _with_constants_folded(table)
    return table


def _with_one_constant_profile(table: Any, profiles: dict[str, Any]) -> Any:
    """Of the profiles in which everyone gives one answer, keep the one that is nearest to holding."""
    constants = [name for name in profiles if name.startswith(CONSTANT)]
    constants.sort(key=lambda name: profiles[name]["best_gain"])
    return table[~table["profile"].isin(constants[1:])]


def _with_constants_folded(table: Any) -> Any:
    """Of a worker's constant answers, keep the one that they play and the one that tempts them most."""
    is_constant = table["strategy"].str.startswith(CONSTANT)
    is_played = table["strategy"] == table["plays"]
    moves = table[is_constant & ~is_played]
    is_best = table.index.isin(moves.groupby(["profile", "group", "plays"])["gain"].idxmax())

    strategy = table["strategy"].mask(is_constant, _OWN_CONSTANT).mask(is_best, _BEST_CONSTANT)
    plays = table["plays"].mask(table["plays"].str.startswith(CONSTANT), _OWN_CONSTANT)
    renamed = table.assign(strategy=strategy, plays=plays)
    return renamed[~is_constant | is_best | is_played]


def _colours(result: Result, table: Any) -> dict[str, str]:
    """For the strategies in a table, in their usual order. They are the same in all of a run's figures."""
    colours = colours_of(result.tables["payoffs"]["strategy"])
    colours[_BEST_CONSTANT] = PALETTE[3]
    colours[_OWN_CONSTANT] = PALETTE[4]
    present = set(table["strategy"])
    return {name: colour for name, colour in colours.items() if name in present}


def _on_short_lines(name: str) -> str:
    return fill(plain(short(name)).replace("_", " "), _LETTERS_IN_A_TICK)


def gains(result: Result, ax: Axes | None = None) -> Any:
    """Each deviation's gain under each profile, with its interval."""
    ax = canvas(result, "run", ax)
    groups = groups_drawn(result)
    table = payoffs_drawn(result)
    table = table[table["group"].isin(groups) & (table["strategy"] != table["plays"])]
    profiles = list(table["profile"].unique())
    colours = _colours(result, table)
    strategies = list(colours)

    for (strategy, group), rows in table.groupby(["strategy", "group"], sort=False):
        # Each strategy keeps one place within every profile's column, from −0.5 at its left to 0.5 at its right.
        place = (strategies.index(strategy) + 0.5) / len(strategies) - 0.5
        x = rows["profile"].map(profiles.index).astype(float) + _WIDTH_OF_A_PROFILE * place
        marker = MARKERS[groups.index(group)]
        whiskers(ax, x, rows["gain"], rows["gain_low"], rows["gain_high"], colours[strategy], marker=marker)
    zero_line(ax)
    _mark_profiles(ax, profiles, result.summary["profiles"])
    ax.set(ylabel="gain per label from switching", title="Would one worker gain by switching?")

    key = [
        Line2D([], [], color=colour, marker="o", linestyle="none", label=plain(f"to {short(strategy)}"))
        for strategy, colour in colours.items()
    ]
    if len(groups) > 1:
        key += marker_key(groups)
    legend(ax, key)
    return ax


def _mark_profiles(ax: Axes, profiles: list[str], summaries: dict[str, Any]) -> None:
    """Shade every other profile's column, and write its name and verdict beneath each."""
    for position in range(1, len(profiles), 2):
        ax.axvspan(position - 0.5, position + 0.5, color="#888888", alpha=0.08, linewidth=0)
    labels = [f"{_on_short_lines(name)}\n({summaries[name]['verdict']})" for name in profiles]
    ax.set_xticks(range(len(profiles)), labels, size="small" if len(profiles) > 5 else None)
    ax.set(xlim=(-0.5, len(profiles) - 0.5), xlabel="everyone else plays")


def payoff_matrix(result: Result, ax: Axes | None = None, *, group: str | None = None) -> Any:
    """One group's utility by profile and strategy, with the best responses outlined."""
    ax = canvas(result, "run", ax)
    groups = list(result.summary["groups"])
    require(group in (None, *groups), f"'{group}' is no free group. {suggest(group, groups)}")
    group = group or groups[0]
    table = payoffs_drawn(result)
    colours = _colours(result, table)
    rows = table[table["group"] == group]
    matrix = rows.pivot_table("utility", "profile", "strategy")
    matrix = matrix.reindex(rows["profile"].unique(), columns=list(colours)).dropna(axis=1, how="all")

    _write_utilities(ax, matrix.to_numpy(), [colours[strategy] for strategy in matrix.columns])
    ax.set_xticks(range(len(matrix.columns)), map(_on_short_lines, matrix.columns), fontsize="small")
    if len(groups) > 1:
        ax.tick_params(axis="x", labelrotation=90)  # each group gets a narrow panel
    ax.set_yticks(range(len(matrix)), [plain(short(name)) for name in matrix.index])
    ax.grid(False)
    title = "Pay less costs, per label"
    if len(groups) > 1:
        title += f": {plain(group)}"
    ax.set(xlabel="one worker plays", ylabel="everyone else plays", title=title)
    return ax


def _write_utilities(ax: Axes, utilities: Any, column_colours: list[str]) -> None:
    lowest = np.nanmin(utilities)
    highest = np.nanmax(utilities)
    black = lowest + (highest - lowest) / _DARKEST_GREY + _TIE
    ax.imshow(utilities, cmap="Greys", vmin=lowest, vmax=black, aspect="auto")

    decimals = _decimals_for_three_digits(max(abs(lowest), abs(highest)))
    for (row, column), utility in np.ndenumerate(utilities):
        if np.isnan(utility):
            continue
        is_best = utility >= np.nanmax(utilities[row]) - _TIE
        weight = "bold" if is_best else "normal"
        ax.text(column, row, f"{utility:.{decimals}f}", ha="center", va="center", color="black", weight=weight)
        if is_best:
            corner = (column - 0.45, row - 0.43)
            ax.add_patch(Rectangle(corner, 0.9, 0.86, fill=False, edgecolor=column_colours[column], linewidth=2.5))


def _decimals_for_three_digits(largest: float) -> int:
    """A cell has room for five decimals at most."""
    magnitude = np.floor(np.log10(max(largest, 1e-3)))
    return int(max(2 - magnitude, 0))
