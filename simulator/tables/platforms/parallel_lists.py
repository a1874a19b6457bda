"""A row for each task, with a list of its workers and a list of their labels, as research data sets often have."""

import numpy as np
import pandas as pd

from simulator.arrays import Ints
from simulator.tables.platforms.plain import Platform
from simulator.tables.table import Table
from simulator.tables.ticks import plainest_separator, ticked

LABEL_LISTS = ("annotations", "labels", "answers", "responses")
_SAMPLE_ROWS = 50  # Every table is tested for lists, so the test looks at only a few rows.


class ParallelLists(Platform):
    name = "lists of workers and their labels"
    task = ("task", "task_id", "id")
    worker = ("annotators", "workers", "raters", "worker_ids", "annotator_ids")
    answer_pattern = "|".join(LABEL_LISTS)
    unfolds_itself = True

    def wrote(self, table: Table) -> bool:
        has_both_lists = super().wrote(table) and bool(table.find(*LABEL_LISTS))
        return has_both_lists and not table.find(*Platform.worker)


def are_parallel_lists(table: Table, worker_column: str, label_column: str) -> bool:
    """Whether most rows list several workers and just as many labels, whatever the two columns are called."""
    sample = table.frame.head(_SAMPLE_ROWS)
    worker_counts = _lengths(_as_lists(sample[worker_column]))
    label_counts = _lengths(_as_lists(sample[label_column]))
    side_by_side = (worker_counts == label_counts) & (worker_counts > 1)
    return bool(side_by_side.mean() > 0.5)


def row_per_listed_worker(table: Table, worker_column: str, label_column: str) -> Table:
    """The table with each row repeated for every worker that it lists, beside that worker's label."""
    worker_lists = _as_lists(table.frame[worker_column])
    label_lists = _as_lists(table.frame[label_column])
    worker_counts = _lengths(worker_lists)
    table.require_none(
        worker_counts != _lengths(label_lists),
        f"'{worker_column}' and '{label_column}' are lists of different lengths",
        "Give each worker one label, or write a row for each task, worker and label.",
    )
    source_rows = np.repeat(np.arange(len(table.frame)), worker_counts)
    workers = [worker for row in worker_lists for worker in row]
    labels = [label for row in label_lists for label in row]
    repeated = Table(table.file, table.frame.iloc[source_rows])
    return repeated.with_columns({worker_column: workers, label_column: labels})


def _as_lists(column: pd.Series) -> list[list[str]]:
    cells = column.tolist()
    separator = plainest_separator([cell for cell in cells if not cell.startswith("[")])
    return [ticked(cell, separator) for cell in cells]


def _lengths(lists: list[list[str]]) -> Ints:
    return np.array([len(members) for members in lists])
