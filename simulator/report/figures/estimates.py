"""What the principal estimates in a `run`, against the truth."""

from typing import Any

from matplotlib.axes import Axes

from simulator.errors import require, suggest
from simulator.report.figures.style import (
    INK,
    MARKERS,
    canvas,
    class_matrix,
    colours_of,
    legend,
    marker_key,
    plain,
    whiskers,
)
from simulator.report.words.phrases import classes_of, short
from simulator.store.result import Result

_RATES = (-0.03, 1.03)  # both axes reach a little beyond the rates, so that no marker is cut in half


def error_rates(result: Result, ax: Axes | None = None) -> Any:
    """The principal's estimate of how often each truth is labelled wrong, against the true rate."""
    ax = canvas(result, "run", ax)
    ax.plot([0, 1], [0, 1], color=INK, linewidth=0.8, linestyle="--", label="exact")
    colours = colours_of(result.summary["profiles"])
    for row in result.tables["rates"].dropna().itertuples():
        colour = colours[row.profile]
        marker = MARKERS[1] if row.rate == "p_minus" else MARKERS[0]
        whiskers(ax, [row.true], [row.estimated], [row.estimated_low], [row.estimated_high], colour, marker=marker)
        # An empty line gives the legend the profile's colour without either marker.
        ax.plot([], [], color=colour, linewidth=5, label=plain(f"all {short(row.profile)}"))
    ax.set(xlim=_RATES, xlabel="true error rate of the labels")
    ax.set(ylim=_RATES, ylabel="estimated error rate")
    ax.set_title("Does the requester find the error rates?")
    has_two_classes = len(classes_of(result.summary)) == 2
    legend(ax, marker_key(["missed positives", "false positives"]) if has_two_classes else [])
    return ax


def confusion(result: Result, ax: Axes | None = None, *, estimated: bool = False, profile: str = "effort") -> Any:
    """Beyond two classes: the crowd's true confusion matrix, or the median of the principal's estimates."""
    ax = canvas(result, "run", ax)
    require("confusion" in result.tables, "Two classes have no confusion table. See error_rates.")
    table = result.tables["confusion"]
    profiles = list(table["profile"].unique())
    require(profile in profiles, f"'{profile}' has no confusion matrix. {suggest(profile, profiles)}")

    classes = classes_of(result.summary)
    shares = table.loc[table["profile"] == profile, "estimated" if estimated else "true"]
    class_matrix(ax, shares.to_numpy(float).reshape(len(classes), -1), classes)
    ax.set_title("estimated by the requester" if estimated else "true")
    return ax
