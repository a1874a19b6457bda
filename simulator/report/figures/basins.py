"""The figures of `basins`."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import mpltern  # noqa: F401  (registers the ternary projection)
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from simulator.arrays import Floats
from simulator.errors import require
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import (
    COLOURS,
    INK,
    band,
    canvas,
    colours_of,
    legend,
    of_preset,
    plain,
    whiskers,
    zero_line,
)
from simulator.report.words.phrases import CONSTANT, classes_of, short
from simulator.store.result import Result

if TYPE_CHECKING:
    import pandas as pd

# These were found by eye.
_MOST_BARS = 8  # beyond this, the empty bars of rare strategies are left out
_LONGEST_UPRIGHT_WORD = 9  # letters; a longer word under a bar makes all the names slant
_MOST_CLASSES = 4  # beyond this, the constant answers are all drawn alike
_WHITENESS = 0.55  # of a basin's colour, so that arrows show on it
_BASIN_EDGE = 0.34  # where three basins meet, each has a third, so an edge just above that leaves almost no gap
_ARROWS_ALONG_A_SIDE = 10
_ARROW_LENGTH = 0.06
_ROUNDING = 1e-6


def _colours(result: Result) -> dict[str, str]:
    return colours_of([*result.tables["ends"]["end"], *result.summary["simplex"]])


def basin_shares(result: Result, ax: Axes | None = None, *, preset: str | None = None) -> Any:
    """The share of random starts that ends at each strategy. Of many, only those reached under some preset."""
    ax = canvas(result, "basins", ax)
    rows, preset = of_preset(result, "ends", preset)
    if len(rows) > _MOST_BARS:
        reached = result.tables["ends"].query("starts > 0")["end"]
        rows = rows[rows["end"].isin(["effort", "shirk", "permuted", "mixed", *reached])]
    places = range(len(rows))
    ax.bar(places, rows["share"], color=rows["end"].map(_colours(result)))
    whiskers(ax, places, rows["share"], rows["share_low"], rows["share_high"], INK, marker="none")

    names = [plain(short(end)) for end in rows["end"]]
    longest_word = max(len(word) for name in names for word in name.split())
    if len(names) > _MOST_BARS or longest_word > _LONGEST_UPRIGHT_WORD:
        ax.set_xticks(places, names, fontsize="small", rotation=45, ha="right", rotation_mode="anchor")
    else:
        ax.set_xticks(places, [name.replace(" ", "\n") for name in names], fontsize="small")
    ax.set(ylim=(0, 1.02), ylabel="share of random starts", title=f"Where crowds end: {plain(preset)}")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


def simplex(result: Result, ax: Axes | None = None, *, preset: str | None = None) -> Any:
    """Best-response flow, basins and rest points among three strategies. `ax` must be ternary."""
    ternary = canvas(result, "basins", ax, "ternary")
    require(
        ternary.name == "ternary", 'The simplex needs an Axes made with projection="ternary" (import mpltern first).'
    )
    corners = result.summary["simplex"]
    rows, preset = of_preset(result, "simplex", preset)
    rest_points, _ = of_preset(result, "rest_points", preset)
    mixes = _by_corner(rows, "share", corners)
    basin_keys = _paint_basins(ternary, mixes, rows["end"], _colours(result))
    _draw_arrows(ternary, mixes, _by_corner(rows, "flow", corners))
    _draw_rest_points(ternary, rest_points, corners)

    for axis, strategy in zip((ternary.taxis, ternary.laxis, ternary.raxis), corners, strict=True):
        axis.set_label_text(f"all {plain(short(strategy))}")
        axis.set_ticks([])
        axis.set_label_rotation_mode("horizontal")
    for spine in ternary.spines.values():
        spine.set_visible(spine.spine_type.endswith("side"))
    ternary.set_title(plain(preset), pad=26)
    legend(ternary, basin_keys)
    return ternary


def _by_corner(rows: "pd.DataFrame", prefix: str, corners: list[str]) -> Floats:
    """The columns [row, 3] that have this prefix."""
    return np.asarray(rows[[f"{prefix}_{strategy}" for strategy in corners]], dtype=float)


def _paint_basins(ternary: Any, mixes: Floats, ends: "pd.Series", colours: dict[str, str]) -> list[Patch]:
    """Colour each mix by where the flow from it ends, and return the entries for a legend."""
    keys = []
    for end, colour in colours.items():
        in_basin = (ends == end).to_numpy(float)
        if not in_basin.any():
            continue
        pale = tuple(_WHITENESS + (1 - _WHITENESS) * np.array(to_rgb(colour)))
        ternary.tricontourf(*mixes.T, in_basin, levels=[_BASIN_EDGE, 1.1], colors=[pale])
        name = "a mix" if end == "mixed" else plain(short(end))
        keys.append(Patch(facecolor=pale, label=f"ends in {name}"))
    return keys


def _draw_arrows(ternary: Any, mixes: Floats, flow: Floats) -> None:
    """Arrows of one length, on a coarser grid than that of the table."""
    speed = np.linalg.norm(flow, axis=1)
    steps = mixes * _ARROWS_ALONG_A_SIDE
    on_coarse_grid = np.abs(steps - steps.round()).max(axis=1) < _ROUNDING
    shown = on_coarse_grid & (speed > _ROUNDING)
    if not shown.any():
        return
    arrows = _ARROW_LENGTH * flow[shown] / speed[shown, None]
    ternary.quiver(
        *mixes[shown].T,
        *arrows.T,
        color=INK,
        width=0.004,
        angles="xy",
        scale_units="xy",
        scale=1,
        clip_on=False,
        in_layout=False,
    )


def _draw_rest_points(ternary: Any, rest_points: "pd.DataFrame", corners: list[str]) -> None:
    for stable, rows in rest_points.groupby("stable"):
        ternary.scatter(
            *_by_corner(rows, "share", corners).T,
            s=60,
            facecolor="black" if stable else "white",
            edgecolor="black",
            zorder=5,
            clip_on=False,
            label="stable rest point" if stable else "unstable rest point",
        )


def tipping(result: Result, ax: Axes | None = None, *, preset: str | None = None) -> Any:
    """Effort's pull on the other workers, against the share who make an effort."""
    ax = canvas(result, "basins", ax)
    rows, preset = of_preset(result, "tipping", preset)
    _curve_for_each_strategy(result, ax, rows, x="effort_share", y="pull", label_prefix="the rest: ")
    ax.set(xlabel="share of workers making an effort", ylabel="effort's lead for the rest")
    ax.set_title(f"Tipping: {plain(preset)}")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax


def coalitions(result: Result, ax: Axes | None = None, *, preset: str | None = None) -> Any:
    """What a coalition's members gain by giving up effort together."""
    ax = canvas(result, "basins", ax)
    rows, preset = of_preset(result, "tipping", preset)
    _curve_for_each_strategy(result, ax, rows, x="deviators", y="joint_gain")
    ax.set(xlabel="workers in the coalition", ylabel="a member's gain per label", title=f"Coalitions: {plain(preset)}")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax


def _curve_for_each_strategy(
    result: Result, ax: Axes, rows: "pd.DataFrame", x: str, y: str, label_prefix: str = ""
) -> None:
    colours = _colours(result)
    has_many_classes = len(classes_of(result.summary)) > _MOST_CLASSES
    for strategy, curve in rows.groupby("strategy", sort=False):
        if has_many_classes and strategy.startswith(CONSTANT):
            label = f"{label_prefix}one answer (a line for each class)"
            ax.plot(curve[x], curve[y], color=COLOURS["uninformative_positive"], linewidth=0.6, alpha=0.7, label=label)
        else:
            label = label_prefix + plain(short(strategy))
            band(ax, curve[x], curve[y], curve[f"{y}_low"], curve[f"{y}_high"], colours[strategy], label)
    zero_line(ax)
    legend(ax)


def drawings(result: Result) -> Iterator[Drawing]:
    def panels(figure: Callable[..., Any]) -> list[Callable[[Any], Any]]:
        return [partial(figure, result, preset=preset) for preset in result.summary["presets"]]

    yield Drawing(
        "basins",
        "The taller a bar, the more often a crowd that starts at random ends in that strategy. The requester wants "
        "the first bar, effort, to be the only one. The thin lines are intervals.",
        panels(basin_shares),
        (6.0, 3.6),
    )
    yield Drawing(
        "simplex",
        "Each point in the triangle is a crowd that is divided among three strategies, and at a corner everyone plays "
        "the same. Follow the arrows to see where the crowd moves if no other strategy is open. The colour of a point "
        "says where it ends. A crowd comes back to a filled dot after a nudge, and drifts away from a hollow one.",
        panels(simplex),
        (7.0, 4.8),
        "ternary",
    )
    yield Drawing(
        "tipping",
        "Each line is a crowd in which some workers make an effort and the rest play one other strategy. Where the "
        "line is above 0, the rest do best by turning to effort. So a line that crosses 0 marks a tipping point.",
        panels(tipping),
    )
    yield Drawing(
        "coalitions",
        "Each line shows what some workers gain if they give up effort together for one other strategy. Where a line "
        "rises above 0, so many workers have reason to collude.",
        panels(coalitions),
    )
