"""Colours and small helpers that every figure shares."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap, PowerNorm, to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from simulator.errors import require, suggest
from simulator.report.words.phrases import CONSTANT, short
from simulator.store.result import Result

# Okabe and Ito's colour-blind-safe palette, which goes to the commonest strategies.
PALETTE = ("#0072B2", "#E69F00", "#CC79A7", "#009E73", "#D55E00", "#56B4E9", "#F0E442", "#000000")
_COMMON_STRATEGIES = (
    "effort",
    "shirk",
    "permuted",
    "uninformative_positive",
    "uninformative_negative",
    "shortcut",
    "shirk_permuted",
    "uninformative",
)
COLOURS = dict(zip(_COMMON_STRATEGIES, PALETTE, strict=True)) | {"mixed": "#999999"}
_FOR_OTHER_STRATEGIES = ("#882255", "#332288", "#999933", "#8C564B", "#AA4499", "#44AA99")
# Paul Tol's palette, for whatever is not a strategy.
SERIES = ("#332288", "#44AA99", "#882255", "#999933", "#88CCEE", "#AA4499", "#117733", "#CC6677")
GOOD = "#99C2E8"
BAD = "#F2A98C"
UNSURE = "#E3E3E3"
VERDICTS = {"holds": GOOD, "fails": BAD, "inconclusive": UNSURE}
INK = "#333333"
MARKERS = "osD^vP*X"

_ZERO_WIDTH_SPACE = "\u200b"

# These limits were found by eye, on a confusion matrix that fills half of a figure.
_MOST_CLASSES_WITH_NUMBERS = 12
_MOST_CLASS_TICKS = 16
_LONGEST_CLASS_NAME = 12
_MOST_LETTERS_SIDE_BY_SIDE = 28
_DARK_SHARE = 0.4  # above this, a cell is too dark for dark text


def colours_of(strategies: Iterable[str]) -> dict[str, Any]:
    """A colour of its own for each, in the order given. The constant answers of many classes are shades of green."""
    names = list(dict.fromkeys(strategies))
    colours: dict[str, Any] = dict(COLOURS)

    constants = [name for name in names if name.startswith(CONSTANT)]
    if any(name not in COLOURS for name in constants):
        greens = colormaps["YlGn"](np.linspace(0.7, 0.25, len(constants)))
        colours.update(zip(constants, greens, strict=True))

    others = [name for name in names if name not in colours]
    shortage = max(len(others) - len(_FOR_OTHER_STRATEGIES), 0)
    from_a_rainbow = colormaps["turbo"](np.linspace(0.05, 0.95, shortage))
    colours.update(zip(others, [*_FOR_OTHER_STRATEGIES, *from_a_rainbow], strict=False))
    return {name: to_hex(colours[name]).upper() for name in names}


def canvas(result: Result, command: str, ax: Axes | None, projection: str | None = None) -> Any:
    """The caller's Axes or a new one, once the result is known to be of the right command."""
    require(
        result.summary["command"] == command,
        f"This figure draws a result of {command}, not of {result.summary['command']}.",
    )
    if ax is not None:
        return ax
    from matplotlib import pyplot

    figure = pyplot.figure(figsize=(7.2, 4.2), layout="constrained")
    return figure.add_subplot(projection=projection)


def plain(text: object, most: int = 40) -> str:
    """Users' text, cut to `most` characters, and safe from being read as maths or hidden from a legend."""
    shown = str(text)
    if len(shown) > most:
        shown = shown[: most - 1] + "…"
    if shown.startswith("_"):
        # Matplotlib leaves out of a legend any label that starts with an underscore.
        shown = _ZERO_WIDTH_SPACE + shown
    return shown.replace("$", r"\$")


def of_preset(result: Result, stem: str, preset: str | None) -> tuple[Any, str]:
    """A table's rows for one preset, by default the first, and that preset's name."""
    presets = list(result.summary.get("presets") or result.summary["claims"])
    require(preset in (None, *presets), f"'{preset}' is not in this result. {suggest(preset, presets)}")
    chosen = preset or presets[0]
    table = result.tables[stem]
    return table[table["preset"] == chosen], chosen


def legend(ax: Axes, extra: Sequence[Any] = ()) -> None:
    """Put a legend beside the Axes, where it covers no data. A label that repeats is listed once."""
    drawn, _labels = ax.get_legend_handles_labels()
    by_label = {str(handle.get_label()): handle for handle in [*drawn, *extra]}
    if by_label:
        ax.legend(by_label.values(), by_label, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)


def zero_line(ax: Axes) -> None:
    ax.axhline(0, color=INK, linewidth=0.8, zorder=1)


def band(ax: Axes, x: Any, value: Any, low: Any, high: Any, colour: str, label: str, **style: Any) -> None:
    """A curve with its interval shaded."""
    ax.plot(x, value, color=colour, label=label, **style)
    ax.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)


def whiskers(
    ax: Axes, x: Any, value: Any, low: Any, high: Any, colour: str, label: str | None = None, marker: str = "o"
) -> None:
    """Points, each with a vertical line through its interval."""
    middle = np.asarray(value, dtype=float)
    below = middle - np.asarray(low, dtype=float)
    above = np.asarray(high, dtype=float) - middle
    lengths = np.maximum([below, above], 0)
    ax.errorbar(x, middle, lengths, color=colour, marker=marker, markersize=5, linestyle="none", capsize=3, label=label)


def cell_edges(cells: int) -> Any:
    """The edges of so many cells, of which each is centred on a whole number."""
    return np.arange(cells + 1) - 0.5


def coloured_cells(ax: Axes, cells: Any, colours: dict[str, str]) -> list[Patch]:
    """Paint a grid of names, centred on whole coordinates, and return their legend. Other cells stay blank."""
    names: Any = np.asarray(cells, dtype=object)
    codes = np.full(names.shape, np.nan)
    for code, name in enumerate(colours):
        codes[names == name] = code
    rows, columns = names.shape
    palette = ListedColormap(list(colours.values()))
    ax.pcolormesh(cell_edges(columns), cell_edges(rows), codes, cmap=palette, vmin=-0.5, vmax=len(colours) - 0.5)
    return [Patch(facecolor=colour, label=plain(short(name))) for name, colour in colours.items()]


def marker_key(names: list[str]) -> list[Line2D]:
    """Entries for a legend, which give each name the next of the `MARKERS`."""
    return [
        Line2D([], [], color=INK, marker=marker, linestyle="none", label=plain(name))
        for name, marker in zip(names, MARKERS, strict=False)
    ]


def round_log_ticks(axis: Axis) -> None:
    """Tick a logarithmic axis at round numbers. The wider its range, the fewer go between two powers of ten."""
    low, high = axis.get_view_interval()
    if high > 3000 * low:
        multiples = [1]
    elif high > 100 * low:
        multiples = [1, 3]
    else:
        multiples = [1, 2, 5]
    axis.set_major_locator(LogLocator(subs=multiples))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())


def class_matrix(ax: Axes, shares: Any, names: list[str]) -> None:
    """A confusion matrix, with its entries in percent where they fit."""
    # Shading by the square root keeps rare mistakes visible beside the diagonal.
    ax.imshow(shares, cmap="Blues", norm=PowerNorm(0.5, 0, 1), aspect="auto")
    if len(names) <= _MOST_CLASSES_WITH_NUMBERS:
        _write_percentages(ax, shares)
    if np.isnan(shares).all():
        ax.text(0.5, 0.5, "the labels gave no estimate", ha="center", transform=ax.transAxes)

    step = math.ceil(len(names) / _MOST_CLASS_TICKS)
    ticked = range(0, len(names), step)
    labels = [plain(names[index][:_LONGEST_CLASS_NAME]) for index in ticked]
    is_crowded = len("".join(labels)) > _MOST_LETTERS_SIDE_BY_SIDE
    ax.set_xticks(ticked, labels, rotation=90 if is_crowded else 0)
    ax.set_yticks(ticked, labels)
    ax.set(xlabel="label", ylabel="truth")
    ax.grid(False)


def _write_percentages(ax: Axes, shares: Any) -> None:
    for (row, column), share in np.ndenumerate(shares):
        percent = 100 * share
        if percent >= 0.5:
            colour = "white" if share > _DARK_SHARE else INK
            ax.text(column, row, f"{percent:.0f}", ha="center", va="center", size=7.5, color=colour)
