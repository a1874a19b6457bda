"""Toloka's assignments, which have a row for each task on a page."""

from simulator.tables.platforms.plain import Platform
from simulator.tables.table import Table


class Toloka(Platform):
    key = "toloka"
    name = "Toloka"
    task = ("ASSIGNMENT:task_id",)
    worker = ("ASSIGNMENT:worker_id",)
    answer_pattern = "OUTPUT:.+"
    gold = "GOLDEN:{}"
    status = ("ASSIGNMENT:status",)
    rejected_statuses = ("rejected", "skipped", "expired")
    started = ("ASSIGNMENT:started",)
    finished = ("ASSIGNMENT:submitted",)

    def task_columns(self, table: Table) -> list[str]:
        """Without ids, a task is all that it shows. Sorting keeps its id if a download reorders the columns."""
        return super().task_columns(table) or sorted(table.matching("INPUT:.+"))
