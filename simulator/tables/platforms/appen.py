"""Appen's full report, which CrowdFlower and Figure Eight wrote before it."""

from simulator.tables.platforms.plain import TRUE, Platform


class Appen(Platform):
    key = "appen"
    name = "Appen"
    task = ("_unit_id",)
    worker = ("_worker_id",)
    answer_pattern = r"(?!_|orig__|.*_gold(_reason)?$).+"  # This fits all but Appen's own columns and gold's.
    gold = "{}_gold"
    mixes_inputs_with_answers = True
    status = ("_tainted",)
    rejected_statuses = TRUE
    seconds = ()
    started = ("_started_at",)
    finished = ("_created_at",)
