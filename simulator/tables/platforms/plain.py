"""A plain table of task, worker and label. Each platform is a subclass that says how its exports differ."""

import numpy as np

from simulator.arrays import Bools
from simulator.tables.canonical import is_among
from simulator.tables.options import CrowdOptions
from simulator.tables.table import Table

Names = tuple[str, ...]  # A column may go by any of these names, and the first that a table has is used.
TRUE = ("true", "1")


class Platform:
    key: str | None = None  # how results name the platform; None for a layout that is no platform's own
    name = "a plain table"  # how messages name it

    task: Names = ("task", "task_id")
    worker: Names = ("worker", "worker_id", "annotator", "annotator_id", "rater", "rater_id")
    answer_pattern = r"label([ _.-]?\d+)?|label[._].+"  # Columns whose names fit this may hold the answer.
    gold = "gold"  # A {} in this name stands for the name of the answer's column.
    assignment_pattern = "AssignmentId"

    mixes_inputs_with_answers = False  # whether the task's own data has columns that fit `answer_pattern` too
    unfolds_itself = False  # whether a row holds several workers' answers, which the platform knows how to separate

    status: Names = ("status",)
    rejected_statuses: tuple[str, ...] = ("rejected",)

    seconds: Names = (
        "seconds", "WorkTimeInSeconds", "lead_time", "time_spent", "time_taken", "duration_seconds",
        "Duration (in seconds)", "timeSpentInSeconds", "performance_details.seconds_to_create",
    )  # fmt: skip
    started: Names = ("started_at", "started", "start_time", "StartDate")
    finished: Names = (
        "submitted_at", "submitted", "finished_at", "completed_at", "end_time", "EndDate", "created_at", "timestamp",
    )  # fmt: skip
    # These columns put answers in order, but do not say when the work ended.
    dated: Names = (
        "updated_at", "updated", "modified_at", "modified", "last_modified", "answered_at", "created", "datetime",
        "time", "date", "submissionTime", "label_details.created_at",
    )  # fmt: skip

    @property
    def layout(self) -> str:
        return f"an export from {self.name}" if self.key else self.name

    def wrote(self, table: Table) -> bool:
        """Whether the table's columns show that it is one of this platform's exports."""
        return bool(table.find(*self.worker))

    def prepared(self, table: Table, options: CrowdOptions) -> Table:
        """The table with a row for each time that a worker answered, and a column for each thing that is read."""
        return table

    def column_for(self, path: str, table: Table) -> str:
        """The column that a dotted path into the platform's JSON has become."""
        return path

    def task_columns(self, table: Table) -> list[str]:
        """The columns that together identify a task, unless the user names others."""
        column = table.find(*self.task, *Platform.task)
        return [column] if column else []

    def questions_left_out(self, whole: Table, prepared: Table) -> list[str]:
        """The questions whose rows `prepared` dropped."""
        return []

    def notes(self, table: Table) -> list[str]:
        """What the user should know about this kind of export."""
        return []

    def answer_columns(self, table: Table) -> list[str]:
        return table.matching(self.answer_pattern)

    def rejected(self, table: Table) -> Bools:
        """Which rows hold work that the requester or the platform turned down."""
        return column_says(table, self.status, self.rejected_statuses)

    def skipped(self, table: Table) -> Bools:
        """Which rows hold a task that the worker declined to answer."""
        return no_rows(table)

    def marked_as_truth(self, table: Table) -> Bools:
        """Which rows hold the true answer, and not a worker's."""
        return no_rows(table)


def column_says(table: Table, names: Names, values: tuple[str, ...]) -> Bools:
    """Which rows have one of these values in the named column. None do if the table has no such column."""
    column = table.find(*names)
    return is_among(table.frame[column], values) if column else no_rows(table)


def no_rows(table: Table) -> Bools:
    return np.zeros(len(table.frame), dtype=bool)
