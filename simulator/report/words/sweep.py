"""The answer of `sweep`: in how many cells a profile holds, and where that changes."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING, cast

from simulator.report.story import Story
from simulator.report.words.phrases import cell, counted, doing, series
from simulator.store.result import Result
from simulator.summaries.sweep import SweepSummary

if TYPE_CHECKING:
    import pandas as pd

# The answer should fit one screen. A larger grid is shown as a tally of verdicts for each value of one key.
_MOST_CELLS_SHOWN = 12
_MOST_TALLY_ROWS = 15
_MOST_TURNS_NAMED = 3

_MINUTE = 60
_HOUR = 60 * _MINUTE


def story(result: Result) -> Story:
    summary = cast(SweepSummary, result.summary)
    if summary.get("dry_run"):
        return Story([_work_ahead(summary)])

    cells = result.tables["sweep"]
    keys = list(summary["axes"])
    # The words follow only the first profile that the scenario checks, which is usually effort.
    verdict_column = next(column for column in cells if column.startswith("verdict_"))

    sentences = [_overall_tally(summary, cells, verdict_column)]
    if len(keys) == 1 and _is_numeric(cells[keys[0]]):
        sentences += _turns(cells, keys[0], verdict_column)[:_MOST_TURNS_NAMED]
    if summary["failed"]:
        sentences.append(_first_failure(summary, cells))
    answer = [" ".join(sentences)]

    if len(cells) <= _MOST_CELLS_SHOWN:
        shown = cells[[*keys, verdict_column, "critical_cost", "min_bonus"]]
        return Story(answer, shown.to_dict("records"))

    tally = _tally_by(_key_to_tally_by(summary, cells), cells, verdict_column)
    step = math.ceil(len(tally) / _MOST_TALLY_ROWS)
    notes = []
    if step > 1:
        notes.append(f"The table shows one value in {step}; sweep.csv has every cell.")
    return Story(answer, tally.iloc[::step].to_dict("records"), notes)


def _work_ahead(summary: SweepSummary) -> str:
    cells = counted(summary["cells"], "cell")
    work = f"{summary['to_run']:,} of their {counted(summary['simulations'], 'simulation')} still to run"
    time = _duration(summary["seconds"])
    return f"{cells}, all valid, with {work}: about {time} on this machine. Nothing was written."


def _duration(seconds: float) -> str:
    if seconds > 2 * _HOUR:
        return f"{seconds / _HOUR:.1f} hours"
    if seconds > 2 * _MINUTE:
        return f"{seconds / _MINUTE:.0f} minutes"
    return f"{seconds:.0f} seconds"


def _overall_tally(summary: SweepSummary, cells: "pd.DataFrame", verdict_column: str) -> str:
    profile = verdict_column.removeprefix("verdict_")
    counts = cells[verdict_column].value_counts()
    return (
        f"Across {counted(summary['cells'], 'cell')} of {series(summary['axes'])}, "
        f"everyone {doing(profile)} is an equilibrium in {counts.get('holds', 0):,}, "
        f"is not in {counts.get('fails', 0):,} and is too close to call in {counts.get('inconclusive', 0):,}."
    )


def _is_numeric(column: "pd.Series") -> bool:
    return column.dtype.kind in ("i", "f")


def _turns(cells: "pd.DataFrame", key: str, verdict_column: str) -> list[str]:
    """A sentence for each place where the verdict changes as the key's value rises."""
    decided = cells[cells[verdict_column].isin(["holds", "fails"])].sort_values(key)
    sentences = []
    for lower, higher in pairwise(decided.to_dict("records")):
        if lower[verdict_column] != higher[verdict_column]:
            change = "starts" if higher[verdict_column] == "holds" else "stops"
            sentences.append(f"It {change} being one between {lower[key]:g} and {higher[key]:g}.")
    return sentences


def _first_failure(summary: SweepSummary, cells: "pd.DataFrame") -> str:
    first = cells[cells["status"] == "error"].iloc[0]
    place = ", ".join(f"{key}={cell(first[key])}" for key in summary["axes"])
    return f"{counted(summary['failed'], 'cell')} failed, the first at {place}: {first['error']}"


def _key_to_tally_by(summary: SweepSummary, cells: "pd.DataFrame") -> str:
    """Prefer a key whose values are names, such as presets, and then the key with the most values."""
    axes = summary["axes"]
    keys_of_names = [key for key in axes if cells[key].dtype.kind == "O"]
    return max(keys_of_names or axes, key=lambda key: len(axes[key]))


def _tally_by(key: str, cells: "pd.DataFrame", verdict_column: str) -> "pd.DataFrame":
    """A row for each value of the key, in the grid's order, with the number of cells that have each verdict."""
    counts = cells.groupby(key, sort=False)[verdict_column].value_counts()
    tally = counts.unstack(fill_value=0).reindex(cells[key].unique())
    return tally.rename_axis(key).reset_index()
