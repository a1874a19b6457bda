"""The figures of `claims`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from simulator.errors import require, suggest
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import (
    BAD,
    COLOURS,
    GOOD,
    INK,
    SERIES,
    UNSURE,
    band,
    canvas,
    coloured_cells,
    colours_of,
    legend,
    of_preset,
    plain,
    whiskers,
    zero_line,
)
from simulator.report.words.phrases import short
from simulator.store.result import Result

_STRATEGIES = "one worker switches to"  # the axis of the views whose cases are strategies
_GAP_BETWEEN_SERIES = 0.16  # of the distance between two cases
_OVERLAP_TICKS = (0, 0.01, 0.05, 0.2, 1)


@dataclass(frozen=True)
class View:
    """One figure of the evidence for a claim."""

    caption: str
    x: str
    y: str
    continuous: bool = False  # whether its points lie along a scale, or else belong to named cases
    claim: str | None = None  # where the view is not named after its claim


VIEWS = {
    "unbiased_classifier": View(
        "A model is trained on labels that miss 40% of positive tasks and 10% of negative ones. Its bias is how much "
        "too often it says positive. The claim is supported if the points for estimated rates lie close to those for "
        "clean labels.",
        x="trained with",
        y="share of tasks",
    ),
    "effort_is_equilibrium": View(
        "Everyone makes an effort, and each point is what one worker would gain by switching. The claim is supported "
        "if none lies above zero by more than the tolerance.",
        x=_STRATEGIES,
        y="gain per label",
    ),
    "less_redundancy": View(
        "Each curve shows how much a worker's pay varies at the least bonus that buys effort, and has no point where "
        "no bonus does. The claim is supported if this mechanism gets under the dashed line furthest to the left.",
        x="share of tasks labelled more than once",
        y="spread of pay per label",
        continuous=True,
    ),
    "uninformative_is_not_equilibrium": View(
        "Everyone guesses. One curve is what a worker gains by effort, and the other is the lead of always saying "
        "positive over always saying negative. Where that lead crosses zero and effort does not gain, guessing is an "
        "equilibrium, which refutes the claim.",
        x="how often all guess positive",
        y="gain per label",
        continuous=True,
    ),
    "permutation_is_not_equilibrium": View(
        "Everyone flips their answers, and each point is what one worker would gain by switching. The claim is "
        "supported if one lies clearly above zero.",
        x=_STRATEGIES,
        y="gain per label",
    ),
    "no_distribution_knowledge": View(
        "One pay rule is tried on crowds with different error rates, and effort holds below zero. The claim is "
        "supported if it holds with estimated rates wherever it does with known ones. The last two crowds are so "
        "noisy that they are not judged.",
        x="the crowd's error rates on positive / negative tasks",
        y="best gain beyond the tolerance",
    ),
    "wrong_prior": View(
        "The requester believes that some share of the tasks is positive, and effort holds where the curve is below "
        "zero. The wider that stretch, the less it matters if the belief is wrong.",
        x="believed prior",
        y="best gain beyond the tolerance",
        continuous=True,
        claim="no_distribution_knowledge",
    ),
    "privacy": View(
        "Each point is how much a worker could learn of a colleague's answer from what their own was compared with. "
        "The claim is supported if this mechanism's point is the lower.",
        x="",
        y="bits",
    ),
}


def claim_verdicts(result: Result, ax: Axes | None = None) -> Any:
    """Every claim's verdict under every preset."""
    ax = canvas(result, "claims", ax)
    by_preset = result.summary["claims"]
    presets = list(by_preset)
    claims = list(by_preset[presets[0]])
    verdicts = np.array([[by_preset[preset][claim] for preset in presets] for claim in claims])

    coloured_cells(ax, verdicts, {"supported": GOOD, "refuted": BAD, "inconclusive": UNSURE})
    text_size = 9 if len(presets) < 6 else 5
    for (row, column), verdict in np.ndenumerate(verdicts):
        ax.text(column, row, verdict, ha="center", va="center", color="black", fontsize=text_size)
    ax.hlines(np.arange(len(claims)) + 0.5, -0.5, len(presets) - 0.5, color="white")
    ax.vlines(np.arange(len(presets)) + 0.5, -0.5, len(claims) - 0.5, color="white")
    ax.set_xticks(range(len(presets)), map(plain, presets), rotation=0 if len(presets) < 5 else 90)
    ax.set_yticks(range(len(claims)), [claim.replace("_", " ") for claim in claims])
    ax.set(ylim=(len(claims) - 0.5, -0.5), title="The claims, for the mechanism as rebuilt here")
    return ax


def points_of(result: Result, name: str, preset: str | None) -> tuple[Any, str]:
    """The rows of evidence.csv that a view shows for one preset, and that preset's name."""
    view = VIEWS[name]
    rows, preset = of_preset(result, "evidence", preset)
    is_of_claim = rows["claim"] == (view.claim or name)
    is_on_a_scale = rows["x"].notna()
    return rows[is_of_claim & (is_on_a_scale == view.continuous)], preset


def claim_evidence(
    result: Result, ax: Axes | None = None, *, claim: str = "effort_is_equilibrium", preset: str | None = None
) -> Any:
    """The measurements behind one claim, or behind `wrong_prior`."""
    ax = canvas(result, "claims", ax)
    require(claim in VIEWS, f"'{claim}' is not a claim. {suggest(claim, VIEWS)}")
    view = VIEWS[claim]
    rows, preset = points_of(result, claim, preset)
    if view.continuous:
        _draw_curves(ax, rows)
    else:
        _draw_cases(ax, rows, are_strategies=view.x == _STRATEGIES)

    if claim == "less_redundancy" and len(rows) and (rows["low"] > 0).all():
        # Small overlaps matter most, and this scale spreads them out while it still has a place for 0.
        ax.set_xscale("symlog", linthresh=0.01, linscale=0.3)
        ax.set(yscale="log", xlim=(0, 1.1))
        ax.set_xticks(_OVERLAP_TICKS, [f"{overlap:g}" for overlap in _OVERLAP_TICKS])
    else:
        zero_line(ax)
    verdict = result.summary["claims"][preset][view.claim or claim]
    ax.set(xlabel=view.x, ylabel=view.y, title=f"{plain(preset)}: {verdict}")
    if rows["series"].nunique() > 1:
        legend(ax)
    return ax


def _draw_curves(ax: Axes, rows: Any) -> None:
    for number, (name, points) in enumerate(rows.groupby("series", sort=False)):
        if name == "target":
            ax.axhline(points["value"].iloc[0], color=INK, linestyle="--", linewidth=0.8, label="spread to reach")
        elif name == "its fallback":
            label = f"{name}: not counted"
            ax.plot(points["x"], points["value"], "o", color=SERIES[0], fillstyle="none", label=label, clip_on=False)
        else:
            colour = _colour_of_curve(name, number)
            band(ax, points["x"], points["value"], points["low"], points["high"], colour, name, marker=".")


def _colour_of_curve(name: str, number: int) -> str:
    if name.startswith("effort"):
        return COLOURS["effort"]
    if name.startswith("always"):
        return SERIES[2]  # its own turn would give it a colour too like effort's
    return SERIES[number]


def _draw_cases(ax: Axes, rows: Any, *, are_strategies: bool) -> None:
    """A column for each case. Strategies keep their usual colours, and otherwise each series has one."""
    cases = list(rows["case"].dropna().unique())
    if are_strategies:
        colours = colours_of(cases)
        for row in rows.itertuples():
            whiskers(ax, [cases.index(row.case)], [row.value], [row.low], [row.high], colours[row.case])
    else:
        by_series = rows.groupby("series", sort=False)
        middle = (len(by_series) - 1) / 2
        for number, (name, points) in enumerate(by_series):
            x = points["case"].map(cases.index).astype(float) + _GAP_BETWEEN_SERIES * (number - middle)
            whiskers(ax, x, points["value"], points["low"], points["high"], SERIES[number], name)
    if cases:
        ax.set_xticks(range(len(cases)), [_on_two_lines(case) for case in cases])
        ax.set_xlim(-0.5, len(cases) - 0.5)


def _on_two_lines(case: str) -> str:
    return plain(short(case)).replace(" ", "\n", 1).replace("/", "/\n")


def drawings(result: Result) -> Iterator[Drawing]:
    presets = list(result.summary["claims"])
    caption = "Each row is one of the talk's claims: blue if it is supported here, and orange if it is refuted."
    width = min(3.8 + 1.3 * len(presets), 11)
    yield Drawing("claims", caption, [partial(claim_verdicts, result)], (width, 3.4))

    for name, view in VIEWS.items():
        panels = []
        for preset in presets:
            rows, _ = points_of(result, name, preset)
            if len(rows):
                panels.append(partial(claim_evidence, result, claim=name, preset=preset))
        if panels:
            heading = name.replace("_", " ").capitalize()
            yield Drawing(name, f"{heading}. {view.caption}", panels, (6.6, 3.6))
