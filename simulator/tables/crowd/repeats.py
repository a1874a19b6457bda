"""Finding the rows to drop where a worker answered one task more than once.

A pair is one number for a task and a worker together. A row that gives the same answer as another of its pair is a
harmless repeat. Rows that give different answers are a conflict, which the user's rule must settle.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NoReturn

import numpy as np
import pandas as pd

from simulator.arrays import Bools, Floats, Ints
from simulator.errors import InputError
from simulator.spelling import option
from simulator.tables.canonical import canonical
from simulator.tables.table import Table
from simulator.tables.ticks import separator_of, ticked
from simulator.tables.times import moments

End = Literal["first", "last"]
_TIME_COLUMNS = ["finished", "dated"]  # The second breaks the ties of the first.
_MANY_CONFLICTS = 0.2  # Workers who change their minds do so on a smaller share of the rows than this.
_FEWEST_OF_MANY = 10  # In a tiny file, one change of mind is a large share.
_EARLIEST_MOMENT = 1e8  # This many seconds reach 1973. A column called time that has less holds durations.


@dataclass(frozen=True)
class Repeats:
    says_the_same: Bools  # which rows repeat the answer of another row
    loses_conflict: Bools  # which rows the rule for conflicts drops
    warnings: list[str]


def find_repeats(table: Table, pair_of_row: Ints, conflicts: str, task_advice: Callable[[], str | None]) -> Repeats:
    """Apply a rule for conflicts: error, drop, first or last. The last two go by time, or else by the order of rows.

    `task_advice` says which columns would identify the tasks better, if any would. It is asked only if many conflict.
    """
    rows = _rows_sharing_a_pair(table, pair_of_row)
    keep: End = "last" if conflicts == "last" else "first"
    warnings = []
    if conflicts in ("first", "last"):
        rows_by_time = _in_order_of_time(table, rows, day_first=False)
        warnings += _tie_warnings(rows_by_time, keep)
        warnings += _date_order_warnings(table, rows_by_time, _in_order_of_time(table, rows, day_first=True), keep)
        rows = rows_by_time

    is_repeat = rows.duplicated(["pair", "answer"], keep=keep)
    different = rows[~is_repeat]
    is_loser = different.duplicated("pair", keep=False if conflicts == "drop" else keep)
    losing_rows = different.index[is_loser]
    conflict_count = int(rows["pair"].isin(different["pair"][is_loser]).sum())
    if conflict_count >= max(_MANY_CONFLICTS * len(pair_of_row), _FEWEST_OF_MANY):
        finding = (
            f"{conflict_count:,} of {len(pair_of_row):,} answers conflict with the same worker's on the same task, so "
            "the task is probably not yet identified."
        )
        advice = task_advice()
        if conflicts == "error":
            raise InputError(f"{table.file}: {finding} {advice or _advice_without_columns()}")
        if advice:
            warnings.insert(0, f"{finding} {advice}")
    if conflicts == "error" and len(losing_rows):
        _refuse_conflict(table, pair_of_row, int(losing_rows[0]))

    every_row = np.arange(len(pair_of_row))
    return Repeats(np.isin(every_row, rows.index[is_repeat]), np.isin(every_row, losing_rows), warnings)


def _advice_without_columns() -> str:
    return (
        f"No other column tells those rows apart. Add one, and give {option('task')} for each column of a task. Only "
        f"if the workers really did their tasks again is {option('conflicts')} the remedy."
    )


def _rows_sharing_a_pair(table: Table, pair_of_row: Ints) -> pd.DataFrame:
    """The pair and the answer of each row that shares its pair with another, indexed by position in the table."""
    positions = np.flatnonzero(pd.Series(pair_of_row).duplicated(keep=False))
    answers = table.frame["label"].iloc[positions]
    separator = separator_of(table.frame["label"].unique().tolist())

    # Two answers are the same if they tick the same options, in any order and any spelling.
    comparable = {}
    for answer in answers.unique():
        options = sorted(map(canonical, ticked(answer, separator)))
        comparable[answer] = "|".join(options)
    return pd.DataFrame({"pair": pair_of_row[positions], "answer": answers.map(comparable).array}, index=positions)


def _refuse_conflict(table: Table, pair_of_row: Ints, later: int) -> NoReturn:
    earlier = int(np.argmax(pair_of_row == pair_of_row[later]))
    row = table.frame.iloc[later]
    raise InputError(
        f"{table.place(later)}: worker '{row['worker']}' answers '{row['label']}' to task '{row['task']}', but "
        f"'{table.frame['label'].iloc[earlier]}' in {table.place(earlier)}. "
        f"If it is one task, pass {option('conflicts', 'first')}, last or drop; if not, check {option('task')}."
    )


def _in_order_of_time(table: Table, rows: pd.DataFrame, *, day_first: bool) -> pd.DataFrame:
    """The rows with their times, earliest first. Rows that tie keep the order that they have in the table."""
    timed = rows.copy()
    for column in _TIME_COLUMNS:
        times = pd.Series(_times(table, column, day_first)[rows.index], rows.index)
        # If one row of a pair has no time, the column cannot order that pair, so all its rows are made to tie.
        pair_has_gap = times.isna().groupby(rows["pair"]).transform("any")
        timed[column] = times.mask(pair_has_gap, 0)
    return timed.sort_values(_TIME_COLUMNS, kind="stable")


def _times(table: Table, column: str, day_first: bool) -> Floats:
    unknown = np.full(len(table.frame), np.nan)
    if column not in table.frame:
        return unknown
    times = moments(table.frame[column], day_first=day_first)
    holds_durations = column == "dated" and (times < _EARLIEST_MOMENT).any()
    return unknown if holds_durations else times


def _winners(rows_by_time: pd.DataFrame, keep: End) -> pd.DataFrame:
    """The row that is kept of each pair, in order of pair."""
    return rows_by_time.drop_duplicates("pair", keep=keep).sort_values("pair")


def _tie_warnings(rows_by_time: pd.DataFrame, keep: End) -> list[str]:
    """Warn where a row with another answer has the same time as the row that is kept."""
    ties = rows_by_time.merge(_winners(rows_by_time, keep), on=["pair", *_TIME_COLUMNS], suffixes=("", "_kept"))
    tied_pairs = ties["pair"][ties["answer"] != ties["answer_kept"]].nunique()
    if not tied_pairs:
        return []
    return [
        f"The order of rows settled {tied_pairs:,} of the conflicts, as no time tells their answers apart: the {keep} "
        "row is kept."
    ]


def _date_order_warnings(table: Table, month_first: pd.DataFrame, day_first: pd.DataFrame, keep: End) -> list[str]:
    """Warn where other answers would be kept if dates such as 02/03/2026 were read the other way round."""
    answers_kept = _winners(month_first, keep)["answer"].to_numpy()
    answers_otherwise = _winners(day_first, keep)["answer"].to_numpy()
    changed = np.sum(answers_kept != answers_otherwise)
    if not changed:
        return []
    return [
        f"{table.file}: its dates are read month first, but may be day first, which would change {changed:,} of the "
        "answers kept. If they are, write them year first, as in 2026-03-31 14:00."
    ]
