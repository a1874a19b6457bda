"""The answer of `sweep`: in how many cells a profile holds, and where that changes."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING, Any, cast

from simulator.report.story import NextStep, Section, ShownRow, Story
from simulator.report.words import private_costs
from simulator.report.words.keys import key_in_words
from simulator.report.words.next_steps import on_same_scenario
from simulator.report.words.phrases import classes_of, counted, doing, first_few, money, series, short
from simulator.report.words.setup import WHAT_IS_AN_EQUILIBRIUM, setup_section, what_verdicts_cover
from simulator.report.words.strategies import effects_on_labels, strategies_section
from simulator.report.words.sweep_lines import (
    Line,
    change_in_words,
    line_as_row,
    lines_along,
    most_telling_lines,
    value_in_words,
)
from simulator.store.result import Result
from simulator.summaries.sweep import SweepSummary

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS_SHOWN = 12  # so that the answer fits one screen
_MOST_KEYS_BESIDE_PRICES = 2  # more would not fit a terminal of 80 columns
_MOST_ROWS_IN_A_SECTION = 500  # sweep.csv is on the same page, and has every cell
# Varying a key that starts or ends like this may change the strategies that a verdict covers, or the tolerance.
_CHANGES_WHAT_IS_CHECKED = (
    "opponents",
    "shortcut",
    "classes",
    "source",
    "shirk_error",
    "cap",
    "outside_option",
    "tolerance",
)

_MINUTE = 60
_HOUR = 60 * _MINUTE


def story(result: Result) -> Story:
    summary = cast(SweepSummary, result.summary)
    if summary.get("dry_run"):
        return Story([_work_ahead(summary)])

    cells = result.tables["sweep"]
    if "share_effort" in cells:
        answer, table, reason = _about_shares(summary, cells)
    else:
        answer, table, reason = _about_verdicts(summary, cells)
    if summary["failed"]:
        answer.append(_first_failure(summary, cells))

    sections = [setup_section(summary, more=[_what_was_varied(summary)]), reason, _every_profile(summary, cells)]
    if "strategies" in summary:
        sections.append(strategies_section(summary["strategies"]))
    return Story(answer, table, sections=sections, next_step=_next_step(summary, cells))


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


def _what_was_varied(summary: SweepSummary) -> str:
    varied = []
    for key, values in summary["axes"].items():
        words = [value_in_words(value) for value in values]
        are_numbers = all(isinstance(value, int | float) for value in values)
        if are_numbers and len(values) > len(first_few(words)):
            tried = f"{len(values)} values from {value_in_words(min(values))} to {value_in_words(max(values))}"
        else:
            tried = series(first_few(words))
        varied.append(f"For the {key_in_words(key)} ({key}), it tries {tried}.")
    opening = "Those are the scenario's own settings, and the sweep replaces some of them."
    return " ".join([opening, *varied, "Each combination of values is called a cell."])


# Where the verdict changes


def _main_verdict(cells: "pd.DataFrame") -> str:
    """The column that the words follow: that of effort, or else that of the first profile that was checked."""
    if "verdict_effort" in cells:
        return "verdict_effort"
    return str(next(column for column in cells if column.startswith("verdict_")))


def _about_verdicts(summary: SweepSummary, cells: "pd.DataFrame") -> tuple[list[str], list[ShownRow], Section]:
    """The answer, its table, and the section that gives the reason."""
    column = _main_verdict(cells)
    lines = most_telling_lines(list(summary["axes"]), cells, column)
    changing = [line for line in lines if line.turns]
    answer = [_tally(summary, cells, column)]
    # The first and the last such line show how far the boundary moves.
    answer += [change_in_words(line) for line in _spread_over(changing, 2)]
    answer += _effects_of_the_search(cells)
    answer.append(_what_was_checked(summary))

    if len(cells) <= _MOST_ROWS_SHOWN:
        table = [_cell_as_row(summary, row, column) for row in cells.to_dict("records")]
    else:
        table = [line_as_row(line) for line in _spread_over(lines, _MOST_ROWS_SHOWN)]
        answer.append(f"The table gives values of {lines[0].key}{_rows_left_out(len(table), len(lines))}.")

    explanation = (
        f"The table gives the values of the {key_in_words(lines[0].key)} at which everyone "
        f"{_doing(summary, column)} is an equilibrium (it holds), and those at which it is not (it fails)"
        f"{_rows_left_out(_MOST_ROWS_IN_A_SECTION, len(lines))}. Only the values that were tried are known, so the "
        "change lies somewhere between two of them."
    )
    paragraphs = [WHAT_IS_AN_EQUILIBRIUM, *_why_it_fails(summary, cells, column), explanation]
    rows = [line_as_row(line) for line in _spread_over(lines, _MOST_ROWS_IN_A_SECTION)]
    return answer, table, Section("Where the verdict changes", paragraphs, rows)


def _doing(summary: SweepSummary, verdict_column: str) -> str:
    return doing(verdict_column.removeprefix("verdict_"), len(classes_of(summary)))


def _tally(summary: SweepSummary, cells: "pd.DataFrame", column: str) -> str:
    counts = cells[column].value_counts()
    tally = (
        f"Everyone {_doing(summary, column)} is an equilibrium in {counts.get('holds', 0):,} of the "
        f"{counted(summary['cells'], 'cell')} tried"
    )
    if "inconclusive" in counts:
        return f"{tally}, and is too close to call in {counts['inconclusive']:,}."
    return f"{tally}."


def _effects_of_the_search(cells: "pd.DataFrame") -> list[str]:
    """A sentence on the labels in the cells where a searched strategy beats effort, if there are any."""
    if "searched_effect" not in cells:
        return []
    counts = cells["searched_effect"].value_counts()
    return effects_on_labels({effect: f"in {counted(count, 'cell')}" for effect, count in counts.items()})


def _what_was_checked(summary: SweepSummary) -> str:
    sentence = what_verdicts_cover(summary)
    parts_of_keys = {part for key in summary["axes"] for part in key.split(".")}
    if parts_of_keys.isdisjoint(_CHANGES_WHAT_IS_CHECKED):
        return sentence
    return f"{sentence} The varied keys may change this."


def _cell_as_row(summary: SweepSummary, row: dict[str, Any], column: str) -> ShownRow:
    shown: ShownRow = {**_place_of(summary, row), short(column.removeprefix("verdict_")): row[column]}
    if len(summary["axes"]) <= _MOST_KEYS_BESIDE_PRICES:
        shown["critical cost"] = money(row["critical_cost"])
        shown["least bonus"] = money(row["min_bonus"])
    return shown


def _place_of(summary: SweepSummary, row: Any) -> dict[str, str]:
    return {key: value_in_words(row[key]) for key in summary["axes"]}


def _why_it_fails(summary: SweepSummary, cells: "pd.DataFrame", column: str) -> list[str]:
    failing = cells[cells[column] == "fails"]
    if not len(failing):
        return []
    profile = column.removeprefix("verdict_")
    classes = len(classes_of(summary))
    counts = failing[f"best_response_{profile}"].value_counts()
    switches = [f"{doing(strategy, classes)} in {counted(count, 'cell')}" for strategy, count in counts.items()]
    gains = failing[f"excess_gain_{profile}"]
    return [
        f"Where it fails, a worker's best switch is {series(first_few(switches))}. "
        f"That gains from {money(gains.min())} to {money(gains.max())} a label beyond the tolerance."
    ]


# With private costs


def _about_shares(summary: SweepSummary, cells: "pd.DataFrame") -> tuple[list[str], list[ShownRow], Section]:
    """The same three things, about the highest stable share of workers who make the effort."""
    shares = cells["share_effort"].dropna()
    opening = f"Across {counted(summary['cells'], 'cell')}"
    if not len(shares):
        answer = [f"{opening}, no share of effort was found to be a stable equilibrium."]
    else:
        extent = f"runs from {shares.min():.0%} to {shares.max():.0%}"
        answer = [f"{opening}, the share of workers who make the effort in the best stable equilibrium {extent}."]
        answer += _largest_step(summary, cells)
    answer.append(private_costs.what_was_checked(summary))

    rows: list[ShownRow] = []
    for row in _spread_over(cells.to_dict("records"), _MOST_ROWS_IN_A_SECTION):
        share = row["share_effort"]
        rows.append({**_place_of(summary, row), "make the effort": None if math.isnan(share) else f"{share:.0%}"})
    table = _spread_over(rows, _MOST_ROWS_SHOWN)
    if len(table) < len(cells):
        answer.append(f"The table gives cells{_rows_left_out(len(table), len(cells))}.")
    explanation = (
        "Each worker has a private cost, and makes the effort if it adds more than that to their pay. A share of "
        "effort is an equilibrium if workers who expect that share bring it about, and it is stable if a crowd that "
        "strays a little comes back. The table gives the highest such share. A dash means that there is none, or that "
        "the cell's costs are not private."
    )
    return answer, table, Section("How many workers make the effort", [explanation], rows)


def _largest_step(summary: SweepSummary, cells: "pd.DataFrame") -> list[str]:
    """A sentence on the two neighbouring cells whose shares differ most, if any differ."""
    keys = list(summary["axes"])
    known = cells.dropna(subset="share_effort")
    lines = [line for key in keys for line in lines_along(key, keys, known, "share_effort")]
    largest = 0.0
    sentences = []
    for line in lines:
        for before, after in pairwise(line.cells):
            step = abs(after[1] - before[1])
            if step > largest:
                largest = step
                sentences = [_step_in_words(line, before, after)]
    return sentences


def _step_in_words(line: Line, before: tuple[Any, float], after: tuple[Any, float]) -> str:
    old_value, old_share = before
    new_value, new_share = after
    return (
        f"{line.place} changes most, from {old_share:.0%} to {new_share:.0%}, as the {key_in_words(line.key)} goes "
        f"from {value_in_words(old_value)} to {value_in_words(new_value)}."
    )


# The rest


def _every_profile(summary: SweepSummary, cells: "pd.DataFrame") -> Section:
    rows: list[ShownRow] = []
    for column in cells.filter(regex="^verdict_"):
        counts = cells[column].value_counts()
        tally = {verdict: int(counts.get(verdict, 0)) for verdict in ("holds", "inconclusive", "fails")}
        rows.append({"everyone plays": short(column.removeprefix("verdict_")), **tally})
    paragraphs = [
        "The table counts the cells in which each way of working is an equilibrium (it holds), is too close to call "
        "(inconclusive) or is none (it fails).",
        "Each cell also has a critical cost, which is the highest cost at which effort beats not trying, and a least "
        "bonus, at which effort breaks even.",
    ]
    if "share_effort" in cells:
        paragraphs.append("All of these, and every column of sweep.csv but share_effort, use each group's mean cost.")
        paragraphs.append(_what_was_checked(summary))
    return Section("Every way of working that was checked", paragraphs, rows)


def _first_failure(summary: SweepSummary, cells: "pd.DataFrame") -> str:
    first = cells[cells["status"] == "error"].iloc[0]
    place = ", ".join(f"{key}={value}" for key, value in _place_of(summary, first).items())
    return f"{counted(summary['failed'], 'cell')} failed, the first at {place}: {first['error']}"


def _next_step(summary: SweepSummary, cells: "pd.DataFrame") -> NextStep | None:
    finished = cells[cells["status"] == "ok"]
    # The path of a table may be relative to a scenario file that is elsewhere.
    if not len(finished) or "tasks.source" in summary["axes"]:
        return None
    failing = finished[finished[_main_verdict(cells)] == "fails"]
    if len(failing) and "share_effort" not in cells:
        purpose = "see why it fails in the first such cell"
        chosen = failing
    else:
        purpose = "look closely at the first cell"
        chosen = finished
    overrides = [f"{key}={_as_setting(chosen[key].iloc[0])}" for key in summary["axes"]]
    return on_same_scenario(summary, purpose, "run", overrides)


def _as_setting(value: object) -> str:
    return f"{value:.8g}" if isinstance(value, float) else str(value)


def _spread_over(items: list[Any], most: int) -> list[Any]:
    """At most so many of the items, evenly spaced from the first to the last."""
    if len(items) <= most:
        return items
    step = (len(items) - 1) / (most - 1)
    return [items[round(number * step)] for number in range(most)]


def _rows_left_out(shown: int, total: int) -> str:
    return f", in {shown} of {total:,} rows" if shown < total else ""
