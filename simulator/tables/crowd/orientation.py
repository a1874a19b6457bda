"""Whether a wide table's rows are tasks or workers, as far as the ids on its two sides can tell."""

import re
from collections.abc import Sequence

from simulator.spelling import option
from simulator.tables.crowd.account import Kind
from simulator.tables.table import quoted

_SURELY_WORKER = r"(worker|annotator|rater|coder|judge|labell?er|participant)[ _.-]?\d+"
_LIKELY_WORKER = rf"{_SURELY_WORKER}|(w|a|r|ann|user|label)[ _.-]?\d+"
_LIKELY_TASK = r"(t|task|item|q|question|img|image|doc|hit)[ _.-]?\d+|.+\.(jpe?g|png|gif|wav|mp[34]|txt)"
_SAMPLES = 3


def kind_by_names(row_ids: Sequence[str], column_ids: Sequence[str]) -> Kind | None:
    """What the rows are, if the ids show it. Rows are usually tasks, so it takes more to show that they are workers."""
    if _all_fit(_LIKELY_WORKER, column_ids):
        return None if _all_fit(_SURELY_WORKER, row_ids) else "task"
    if _all_fit(_SURELY_WORKER, row_ids):
        return "worker"
    return "task" if _all_fit(_LIKELY_TASK, row_ids) and not _all_fit(_LIKELY_TASK, column_ids) else None


def orientation_warning(file: str, task_ids: Sequence[str], worker_ids: Sequence[str]) -> str:
    return (
        f"{file}: {quoted(worker_ids[:_SAMPLES])} are taken for workers, and {quoted(task_ids[:_SAMPLES])} for tasks. "
        f"If it is the other way round, pass {option('rows', 'worker')}; if not, {option('rows', 'task')}."
    )


def _all_fit(pattern: str, ids: Sequence[str]) -> bool:
    return all(re.fullmatch(pattern, one, re.IGNORECASE) for one in ids)
