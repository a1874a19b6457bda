"""Zooniverse's classifications, whose answers are JSON in one cell."""

from simulator.arrays import Bools
from simulator.errors import require
from simulator.tables.options import CrowdOptions
from simulator.tables.platforms.plain import TRUE, Platform, column_says
from simulator.tables.table import Table


class Zooniverse(Platform):
    key = "zooniverse"
    name = "Zooniverse"
    task = ("subject_ids",)
    worker = ("user_name",)
    answer_pattern = r"annotations(\..+)?"

    def wrote(self, table: Table) -> bool:
        return super().wrote(table) and bool(table.find(*self.task))

    def prepared(self, table: Table, options: CrowdOptions) -> Table:
        """The times of the work are inside the JSON of the metadata column, so each is given a column of its own."""
        if workflow := table.find("workflow_id"):
            require(
                table.frame[workflow].nunique() == 1,
                f"{table.file} has several workflows, whose questions differ. Export one workflow's classifications.",
            )
        metadata = table.find("metadata")
        if not metadata:
            return table
        times = {}
        for name in ("started_at", "finished_at"):
            times[name] = table.frame[metadata].str.extract(rf'"{name}":\s*"([^"]*)"', expand=False).fillna("")
        return table.with_columns(times)

    def marked_as_truth(self, table: Table) -> Bools:
        return column_says(table, ("gold_standard",), TRUE)
