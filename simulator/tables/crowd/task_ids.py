"""One id for a task that several columns identify together, as a question, a turn and two models do.

question  turn  model         id
81        1     elm     ->    81|1|elm
"""

from collections.abc import Sequence

import pandas as pd

from simulator.errors import require
from simulator.spelling import option
from simulator.tables.crowd.columns import ALONE, Family
from simulator.tables.table import Table


def joined_ids(parts: Sequence[pd.Series]) -> pd.Series:
    """Each row's parts with bars between them. A part may be blank, but if all are then so is the id."""
    # A bar within a part is escaped, so that different parts never give one id.
    escaped = [part.str.replace("\\", "\\\\").str.replace("|", "\\|") for part in parts]
    ids = escaped[0]
    for part in escaped[1:]:
        ids = ids + "|" + part.array
    return ids.mask(ids == "|" * (len(parts) - 1), "")


def with_task_ids(table: Table, parts: Sequence[Family]) -> tuple[Table, Family]:
    """The table with the ids in new columns, one for each item of a row; and those columns."""
    if len(parts) == 1:
        return table, parts[0]
    numbered_parts = [part for part in parts if ALONE not in part]
    numbers = numbered_parts[0].keys() if numbered_parts else [ALONE]
    require(
        all(part.keys() == numbers for part in numbered_parts),
        f"{table.file}: the columns that {option('task')} names are numbered differently. Match them.",
    )
    tasks = {}
    ids = {}
    for number in numbers:
        columns = [part.get(number) or part[ALONE] for part in parts]
        tasks[number] = "|".join(columns)
        ids[tasks[number]] = joined_ids([table.frame[column] for column in columns])
    return table.with_columns(ids), tasks
