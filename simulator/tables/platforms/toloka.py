"""Toloka's assignments, which have a row for each task on a page."""

from simulator.tables.platforms.plain import Platform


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
