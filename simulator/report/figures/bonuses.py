"""The bonuses at which each profile is an equilibrium, for `run` and `compare`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from simulator.errors import require
from simulator.report.figures.style import INK, canvas, colours_of, legend, plain, round_log_ticks
from simulator.report.words.phrases import short
from simulator.store.result import Result
from simulator.summaries.common import BonusBounds

HOW_TO_READ_BONUSES = (
    "It is one along a solid bar, and the verdict is too close to call along a pale one. "
    "An arrow means that the bar goes on: down to a bonus of 0, or up without limit."
)

_MARGIN = 3  # the axis runs this many times lower and higher than the ends of the bars
_HEIGHT_OF_A_ROW = 0.8
_PALE = 0.3


@dataclass(frozen=True)
class _Bar:
    profile: str
    holds: BonusBounds
    not_failing: BonusBounds  # empty in older folders


def has_ranges(result: Result) -> bool:
    """Folders of the first release lack them."""
    return "classes" in result.summary


def bonus_ranges(result: Result, ax: Axes | None = None) -> Any:
    """The range of bonuses in which each profile holds, for a run or for each preset of a comparison."""
    is_run = result.summary["command"] == "run"
    ax = canvas(result, "run" if is_run else "compare", ax)
    require(has_ranges(result), "This result has no ranges of bonuses. Run its command again.")
    rows = _rows_of_run(result) if is_run else _rows_of_comparison(result)
    bars = [bar for row in rows.values() for bar in row]
    own_bonus = result.summary["settings"]["mechanism"]["bonus"]
    colours = colours_of(bar.profile for bar in bars)

    ax.set(xscale="log", xlim=_limits(bars, own_bonus), ylim=(len(rows) - 0.5, -0.5))
    for position, row in enumerate(rows.values()):
        height = _HEIGHT_OF_A_ROW / len(row)
        for place, bar in enumerate(row):
            level = position - _HEIGHT_OF_A_ROW / 2 + height * (place + 0.5)
            _draw(ax, bar, level, height, colours[bar.profile], in_words=is_run)
    if own_bonus:
        ax.axvline(own_bonus, color=INK, linestyle="--", linewidth=0.8, label="the scenario's bonus")
    ax.set(xlabel="bonus", title="At which bonuses is each an equilibrium?")
    ax.set_yticks(range(len(rows)), map(plain, rows))
    round_log_ticks(ax.xaxis)

    if is_run:
        ax.set_ylabel("everyone plays")
        keys = []
    else:
        ax.hlines(np.arange(len(rows) - 1) + 0.5, *ax.get_xlim(), color="#DDDDDD", linewidth=0.6)
        keys = [Patch(color=colour, label=plain(short(name))) for name, colour in colours.items()]
    pale = Patch(color=INK, alpha=_PALE, linewidth=0, label="pale: too close to call")
    legend(ax, [*keys, pale])
    return ax


def _rows_of_run(result: Result) -> dict[str, list[_Bar]]:
    profiles = result.summary["profiles"]
    return {short(name): [_Bar(name, found, found.get("not_failing", {}))] for name, found in profiles.items()}


def _rows_of_comparison(result: Result) -> dict[str, list[_Bar]]:
    rows = {}
    for preset, found in result.summary["presets"].items():
        not_failing = found.get("not_failing", {})
        rows[preset] = [_Bar(name, holds, not_failing.get(name, {})) for name, holds in found["profiles"].items()]
    return rows


def _limits(bars: list[_Bar], own_bonus: float) -> tuple[float, float]:
    """The axis shows every end that a logarithmic scale can, which leaves out 0 and no end at all."""
    ends: list[float | None] = [own_bonus]
    for bar in bars:
        for bounds in (bar.holds, bar.not_failing):
            ends += [bounds.get("bonus_from"), bounds.get("bonus_to")]
    shown = [end for end in ends if end] or [1.0]
    return min(shown) / _MARGIN, max(shown) * _MARGIN


def _draw(ax: Axes, bar: _Bar, level: float, height: float, colour: str, *, in_words: bool) -> None:
    """If `in_words`, a profile with nothing to draw gets a few words instead."""
    if _has_length(bar.not_failing):
        _draw_range(ax, bar.not_failing, level, height, colour, opacity=_PALE)
    if _has_length(bar.holds):
        _draw_range(ax, bar.holds, level, height, colour, opacity=1)
    if in_words and not _has_length(bar.holds) and not _has_length(bar.not_failing):
        words = "only at a bonus of 0" if "bonus_to" in bar.holds else "at no bonus"
        ax.text(0.01, level, words, va="center", color=INK, transform=ax.get_yaxis_transform())


def _has_length(bounds: BonusBounds) -> bool:
    return "bonus_to" in bounds and bounds["bonus_to"] != 0


def _draw_range(ax: Axes, bounds: BonusBounds, level: float, height: float, colour: str, opacity: float) -> None:
    left, right = ax.get_xlim()
    # An open end stops a little inside the axis, which leaves room for its arrow.
    inset = (right / left) ** 0.025
    low = bounds["bonus_from"] or left * inset
    high = bounds["bonus_to"] or right / inset
    thickness = 0.85 * height
    ax.barh(level, high - low, thickness, left=low, color=colour, alpha=opacity, linewidth=0)

    def arrow(base: float, tip: float) -> None:
        edges = [level - thickness / 2, level, level + thickness / 2]
        ax.fill([base, tip, base], edges, color=colour, alpha=opacity, linewidth=0)

    if not bounds["bonus_from"]:
        arrow(low, left)
    if bounds["bonus_to"] is None:
        arrow(high, right)
