"""MTurk's assignment ids, one of which a worker's bonus must name.

MTurk calls one worker's submission of one page an assignment. That has nothing to do with the simulator's
`Assignment`, which says who is given which tasks.
"""

from dataclasses import dataclass

import pandas as pd

from simulator.tables.table import Table


@dataclass(frozen=True)
class MTurkAssignmentIds:
    """The two of a worker's assignment ids that a bonus needs. "First" means first in order of id."""

    payable: str  # the first that was not rejected
    first: str  # the first of all, which stays the same even if it is rejected later


def assignment_ids_by_worker(kept: Table, rejected: list[Table]) -> dict[str, MTurkAssignmentIds]:
    """The ids of each worker who has any among the answers that were kept."""
    if "assignment" not in kept.frame:
        return {}
    kept = _rows_with_ids(kept)
    rejected_frames = [_rows_with_ids(table).frame for table in rejected if "assignment" in table.frame]
    rejected_ids = pd.concat(rejected_frames)["assignment"]
    kept.require_none(
        kept.frame["assignment"].isin(rejected_ids).to_numpy(),
        "assignment {} stands here, but is rejected in another row",
        "Pass only the latest download of each batch.",
        "assignment",
    )
    first_payable = _first_id_by_worker(kept.frame)
    first_of_all = _first_id_by_worker(pd.concat([kept.frame, *rejected_frames]))
    return {worker: MTurkAssignmentIds(payable, first_of_all[worker]) for worker, payable in first_payable.items()}


def _rows_with_ids(table: Table) -> Table:
    return table.where(~table.blank("assignment"))


def _first_id_by_worker(frame: pd.DataFrame) -> dict[str, str]:
    first_rows = frame.sort_values("assignment").drop_duplicates("worker")
    return dict(zip(first_rows["worker"], first_rows["assignment"], strict=True))
