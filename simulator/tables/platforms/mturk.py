"""Mechanical Turk's batch results."""

import pandas as pd

from simulator.arrays import Bools
from simulator.tables.platforms.plain import Platform, column_says
from simulator.tables.table import Table


class MTurk(Platform):
    key = "mturk"
    name = "MTurk"
    task = ("HITId", "task")
    worker = ("WorkerId",)
    answer_pattern = r"Answer\..+|label"
    gold = "Input.gold"
    assignment_pattern = "Assignment[ _]?Id"
    status = ("AssignmentStatus", "Status")
    started = ("AcceptTime",)
    finished = ("SubmitTime",)

    def wrote(self, table: Table) -> bool:
        """Plain tables have a worker_id too, so it takes one more of MTurk's columns to tell."""
        return super().wrote(table) and bool(table.matching(r"HIT[ _]?Id|Assignment ?(Id|Status)|Answer\..+"))

    def rejected(self, table: Table) -> Bools:
        """A requester rejects work by writing a reason under Reject, before the status says so."""
        by_status = super().rejected(table)
        if not table.find("Reject"):
            return by_status
        has_reason = ~column_says(table, ("Reject",), ("", "false", "0", "no"))
        return by_status | has_reason


def write_mturk(answers: pd.DataFrame, question: str) -> pd.DataFrame:
    export = pd.DataFrame({"HITId": answers["task"]})
    export["AssignmentId"] = [f"assignment_{number:04}" for number in range(len(answers))]
    export["WorkerId"] = answers["worker"]
    export["AssignmentStatus"] = "Approved"
    if "seconds" in answers:
        export["WorkTimeInSeconds"] = answers["seconds"]
    export[f"Answer.{question}"] = answers["label"]
    return export
