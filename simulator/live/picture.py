"""The workers, their shares over time, and what each strategy would earn."""

import io
import math
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from simulator.live.crowd import Moment
from simulator.report.figures.style import INK, colours_of, plain
from simulator.report.words.phrases import cell, short

# The layout is fixed, so that nothing jumps from round to round. All these sizes were chosen by eye.
_INCHES = (3.6, 3.0)  # small enough that a phone can show one picture with readable text
# Where the axes lie in each picture: their left, bottom, width and height, as shares of the figure.
_WORKERS_AXES = (0.05, 0.05, 0.85, 0.9)
_EARNINGS_AXES = (0.35, 0.02, 0.6, 0.96)
_SHARES_AXES = (0.16, 0.16, 0.8, 0.8)
_COLUMNS_PER_ROW = 1.25  # the shape of the grid of workers
_ROW_OF_DOTS = 150  # points of width that the dots in one row of that grid share
_MOST_BARS = 10
_ROOM_FOR_LABELS = 0.35  # beyond the ends of the bars, as a share of their span
_LEAST_ROUNDS = 30  # on the time axis, which therefore stays still during the first rounds


@dataclass(frozen=True)
class Picture:
    title: str
    png: bytes


def figures(moment: Moment) -> dict[str, Figure]:
    """Each figure by its title. They are separate, so that a narrow window can put one below another."""
    workers = "The workers, one dot each" if moment.free.all() else "The workers (squares never switch)"
    earnings = "What each strategy would earn now: pay less cost, per label"
    if moment.averages_groups:
        earnings += ", as an average over the groups"
    panels = {
        workers: (_draw_workers, _WORKERS_AXES),
        earnings: (_draw_earnings, _EARNINGS_AXES),
        "The share of workers by strategy, round by round": (_draw_shares, _SHARES_AXES),
    }

    colours = colours_of(moment.game.names)
    by_title = {}
    for title, (draw, place) in panels.items():
        by_title[title] = Figure(figsize=_INCHES)
        draw(by_title[title].add_axes(place), moment, colours)
    return by_title


def pictures(moment: Moment) -> list[Picture]:
    return [Picture(title, _png(figure)) for title, figure in figures(moment).items()]


def legend(moment: Moment) -> dict[str, str]:
    """The colour of each strategy that somebody has played in the rounds shown."""
    colours = colours_of(moment.game.names)
    was_played = moment.shares.sum(axis=0) > 0
    return {short(name): colours[name] for name, played in zip(moment.game.names, was_played, strict=True) if played}


def _png(figure: Figure) -> bytes:
    """The figure is drawn every round and never leaves this computer, so it is compressed as little as possible."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=140, pil_kwargs={"compress_level": 1})
    return image.getvalue()


def _draw_workers(ax: Axes, moment: Moment, colours: dict[str, str]) -> None:
    """A dot for each worker, in the colour of their strategy."""
    plays = moment.latest.plays
    columns = math.ceil(math.sqrt(_COLUMNS_PER_ROW * len(plays)))
    row, column = np.divmod(np.arange(len(plays)), columns)
    worker_colours = np.array(list(colours.values()))[plays]
    dot_area = (_ROW_OF_DOTS / columns) ** 2
    for members, marker in ((moment.free, "o"), (~moment.free, "s")):
        ax.scatter(column[members], row[members], s=dot_area, c=worker_colours[members], marker=marker, linewidths=0)
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(row.max() + 0.5, -0.5))
    ax.set_axis_off()


def _draw_earnings(ax: Axes, moment: Moment, colours: dict[str, str]) -> None:
    """A bar for what each strategy would earn."""
    earnings = _worth_showing(moment.earnings)
    amounts = list(earnings.values())
    positions = range(len(earnings))
    bars = ax.barh(positions, amounts, color=[colours[strategy] for strategy in earnings])
    ax.bar_label(bars, [cell(amount) for amount in amounts], padding=3)
    ax.set_yticks(positions, [plain(short(strategy)) for strategy in earnings])
    ax.set(xlim=_limits_around(amounts), ylim=(len(earnings) - 0.5, -0.5), xticks=[])
    ax.axvline(0, color=INK, linewidth=0.8)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def _worth_showing(earnings: dict[str, float]) -> dict[str, float]:
    """Effort and the best of the other strategies. They keep their order, so that bars do not change places."""
    others = [strategy for strategy in earnings if strategy != "effort"]
    others.sort(key=lambda strategy: earnings[strategy], reverse=True)
    shown = {"effort", *others[: _MOST_BARS - 1]}
    return {strategy: amount for strategy, amount in earnings.items() if strategy in shown}


def _limits_around(amounts: list[float]) -> tuple[float, float]:
    """Limits of an axis that hold 0, every bar and the bars' labels."""
    lowest = min(0, *amounts)
    highest = max(0, *amounts)
    room = _ROOM_FOR_LABELS * (highest - lowest) if highest > lowest else 1
    left = lowest - room if lowest < 0 else 0
    return left, highest + room


def _draw_shares(ax: Axes, moment: Moment, colours: dict[str, str]) -> None:
    """The share of workers who played each strategy, stacked, round by round."""
    shares = moment.shares
    played = np.flatnonzero(shares.any(axis=0))
    strategies = [moment.game.names[index] for index in played]
    # A round is drawn as a step from its number to the next, so the latest round needs a point at which to end.
    end = moment.number + 1
    start = end - len(shares)
    steps = np.vstack([shares, shares[-1]])
    ax.stackplot(
        np.arange(start, end + 1),
        steps[:, played].T,
        colors=[colours[strategy] for strategy in strategies],
        step="post",
    )
    ax.set(xlim=(start, max(end, _LEAST_ROUNDS)), ylim=(0, 1), xlabel="round")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.spines[["top", "right"]].set_visible(False)
