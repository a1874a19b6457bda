"""Prodigy's `db-out`. The answer is accept or reject or, where a task has options, the list in the field accept."""

import re
from collections import Counter
from collections.abc import Collection

from simulator.arrays import Bools
from simulator.spelling import option
from simulator.tables.platforms.plain import Platform, column_says
from simulator.tables.table import Table, quoted

_UNNAMED_SESSION = re.compile(r"\d{4}-\d\d-\d\d_[\d-]+")  # Prodigy calls such a session by the time when it began.
_PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")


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


def sessions_of(worker_ids: Collection[str]) -> dict[str, str]:
    """The session in each id, which Prodigy writes as DATASET-SESSION.

    Both names may hold hyphens. An id is cut at its last, unless only an earlier cut gives a dataset that others share.
    """
    ids_in_dataset = Counter(worker.rpartition("-")[0] for worker in worker_ids)
    sessions = {}
    for worker in worker_ids:
        cuts = [position for position, mark in enumerate(worker[:-1]) if mark == "-"]
        if not cuts or _UNNAMED_SESSION.fullmatch(worker):
            sessions[worker] = worker
            continue
        shared_cuts = [cut for cut in cuts[:-1] if ids_in_dataset[worker[:cut]] > 0]
        is_alone = ids_in_dataset[worker[: cuts[-1]]] == 1
        cut = shared_cuts[-1] if is_alone and shared_cuts else cuts[-1]
        sessions[worker] = worker[cut + 1 :]
    return sessions


def session_warnings(worker_ids: Collection[str]) -> list[str]:
    """Warn where the datasets' names make one person into several workers, or hide Prolific's ids."""
    sessions = sessions_of(worker_ids)
    fix = f"To name workers by their session alone, pass {option('session_only', True)}."
    session, count = Counter(sessions.values()).most_common(1)[0]
    if count > 1:
        namesakes = [worker for worker in worker_ids if sessions[worker] == session]
        return [f"{quoted(namesakes)} count as different workers, as Prodigy puts the dataset in each id. {fix}"]
    hidden = [worker for worker, session in sessions.items() if session != worker and _PROLIFIC_ID.fullmatch(session)]
    if hidden:
        return [f"Prolific will not know ids such as {quoted(hidden[:1])}, which start with the dataset. {fix}"]
    return []
