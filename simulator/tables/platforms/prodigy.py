"""Prodigy's `db-out`. The answer is accept or reject or, where a task has options, the list in the field accept."""

from simulator.arrays import Bools
from simulator.tables.platforms.plain import Platform, column_says
from simulator.tables.table import Table


class Prodigy(Platform):
    key = "prodigy"
    name = "Prodigy"
    task = ("_task_hash",)
    worker = ("_annotator_id", "_session_id")
    answer_pattern = "answer"
    finished = ("_timestamp",)

    def wrote(self, table: Table) -> bool:
        return bool(table.find(*self.task, "_annotator_id"))

    def answer_columns(self, table: Table) -> list[str]:
        return table.matching("accept") or super().answer_columns(table)

    def skipped(self, table: Table) -> Bools:
        """Where a task has options, to reject it is to decline the question, and not to answer no."""
        has_options = table.find("accept")
        declining = ("ignore", "reject") if has_options else ("ignore",)
        return column_says(table, ("answer",), declining)
