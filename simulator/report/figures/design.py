"""The figure of `design`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from simulator.errors import require
from simulator.report.figures.rendering import Drawing
from simulator.report.figures.style import INK, SERIES, canvas, legend, plain
from simulator.report.words.amounts import amount
from simulator.store.result import Result

_MOST_FRAGILE = 4  # Many rules are fragile in the same way, and a few of them show what that would save.
_COLOURS = {"pay for labels": SERIES[0], "fees": SERIES[1], "test": SERIES[4], "gold": SERIES[3]}
_YARDSTICK_COLOUR = "#BBBBBB"
_FRAGILE_STYLE: dict[str, Any] = {"alpha": 0.45, "hatch": "///", "edgecolor": "white"}
_BAR_HEIGHT = 0.7
_ROOM_FOR_LABELS = 1.4  # The axis runs this far past the longest bar.


def designs(result: Result, ax: Axes | None = None) -> Any:
    """What the winner's money goes on, beside two yardsticks and the cheapest plans under other pay rules."""
    axes = canvas(result, "design", ax)
    plans = _plans(result)
    require(len(plans), "No plan met the demands, so there is nothing to draw.")
    yardsticks = _yardsticks(result)

    bars = axes.barh(np.arange(len(yardsticks)), list(yardsticks.values()), _BAR_HEIGHT, color=_YARDSTICK_COLOUR)
    axes.bar_label(bars, [amount(cost) for cost in yardsticks.values()], padding=3)
    key = _draw_plans(axes, plans, result.summary.get("fee", 0), first_row=len(yardsticks))

    names = [f"{plain(plan.preset)}, {plan.labels_per_task:.3g} labels a task" for plan in plans.itertuples()]
    rows = [*yardsticks, *names]
    dearest = max([plans["cost"].max(), *yardsticks.values()])
    axes.set_yticks(range(len(rows)), rows)
    axes.set(
        ylim=(len(rows) - 0.3, -0.7),
        xlim=(0, _ROOM_FOR_LABELS * dearest or 1),
        xlabel="cost of the whole job",
        title="The cheapest plans found",
    )
    axes.grid(False, axis="y")
    legend(axes, key)
    return axes


def _draw_plans(ax: Axes, plans: pd.DataFrame, fee: float, first_row: int) -> list[Patch]:
    """Draw a stacked bar for each plan, and return the entries for the legend."""
    rows = first_row + np.arange(len(plans))
    drawn_so_far = np.zeros(len(plans))
    key = []
    for name, part in _parts_of_cost(plans, fee).items():
        bars = ax.barh(rows, part, _BAR_HEIGHT, left=drawn_so_far, color=_COLOURS[name])
        drawn_so_far = drawn_so_far + part
        for bar, is_fragile in zip(bars, plans["fragile"], strict=True):
            if is_fragile:
                bar.set(**_FRAGILE_STYLE)
        if part.max() > 1e-6 * plans["cost"].max():
            key.append(Patch(color=_COLOURS[name], label=name))
    ax.bar_label(bars, list(plans["cost"].map(amount) + plans["note"]), padding=3)
    if plans["fragile"].any():
        key.append(Patch(facecolor=INK, label="fragile", **_FRAGILE_STYLE))
    return key


def _parts_of_cost(plans: pd.DataFrame, fee: float) -> dict[str, Any]:
    """The parts come from the columns that even the oldest folders have. The test has its own fees and gold."""
    tasks = (plans["cost"] / plans["cost_per_task"]).fillna(0)
    pay = (plans["pay_per_label"] * plans["labels_per_task"] * tasks).to_numpy(float)
    test = plans["test_total"].to_numpy(float) if "test_total" in plans else np.zeros(len(plans))
    gold = np.maximum(plans["cost"].to_numpy(float) - (1 + fee) * pay - test, 0)
    return {"pay for labels": pay, "fees": fee * pay, "test": test, "gold": gold}


def _yardsticks(result: Result) -> dict[str, float]:
    winner = result.summary["winner"]
    costs = {"the effort alone": winner.get("effort_cost"), "flat pay, if workers try anyway": winner.get("flat_cost")}
    return {name: cost for name, cost in costs.items() if cost is not None}


def _plans(result: Result) -> pd.DataFrame:
    """The cheapest sound plan under each preset, and some fragile plans that cost less than the winner."""
    sound = result.tables["designs"].drop_duplicates("preset")
    if sound.empty:
        return sound
    is_winner = np.arange(len(sound)) == 0
    others_are_untried = "reach" in result.summary  # the oldest folders tried every plan alike
    sound = sound.assign(
        note=np.where(is_winner, ", the winner", ", untried" if others_are_untried else ""),
        fragile=is_winner & bool(result.summary.get("fragile")),
    )

    rejected = result.tables["rejected"]
    is_fragile = rejected["reason"].astype(str).str.startswith("fragile")
    fragile = rejected[is_fragile & (rejected["cost"] < sound["cost"].iloc[0])].drop_duplicates("preset")
    if fragile.empty:
        return sound
    shown = fragile.head(_MOST_FRAGILE).assign(note="", fragile=True)
    return pd.concat([shown[sound.columns.intersection(shown.columns)], sound], ignore_index=True)


def drawings(result: Result) -> Iterator[Drawing]:
    plans = _plans(result)
    if plans.empty:
        return
    sentences = ["The winner's bar shows what its money goes on."]
    if _yardsticks(result):
        sentences.append("The nearer it is to the grey yardsticks, the less it costs to keep workers trying.")
    if plans["fragile"].any():
        sentences.append("Under a hatched plan effort holds, but a crowd may well do something else.")
    if len(plans) > 1:
        sentences.append("The search stops once nothing cheaper can remain, so a dearer rule may have better plans.")
    rows = len(plans) + len(_yardsticks(result))
    yield Drawing("designs", " ".join(sentences), [partial(designs, result)], (7.6, 1.6 + 0.28 * rows))
