"""How a job's files were understood, as `pay` and `fit` keep it in summary.json."""

from collections.abc import Sequence
from typing import TypedDict

from simulator.tables.crowd.reading import Crowd

_SAMPLES = 3  # So few fit on a line, and are enough to show that workers and tasks have changed places.


class FileSummary(TypedDict):
    file: str
    layout: str
    task_origin: str
    worker_origin: str
    label_origin: str


class ReadingSummary(TypedDict):
    files: list[FileSummary]
    labels: int
    workers: int
    tasks: int
    sample_workers: list[str]
    sample_tasks: list[str]
    sample_answers: list[str]
    class_counts: dict[str, int]
    dropped: dict[str, int]
    unpaid_questions: list[str]
    notes: list[str]


def reading_summary(crowd: Crowd) -> ReadingSummary:
    files = [
        FileSummary(
            file=account.file,
            layout=account.layout,
            task_origin=account.task_origin,
            worker_origin=account.worker_origin,
            label_origin=account.label_origin,
        )
        for account in crowd.accounts
    ]
    unpaid_questions = [question for account in crowd.accounts for question in account.unpaid_questions]
    return ReadingSummary(
        files=files,
        labels=len(crowd.labels.task),
        workers=crowd.labels.workers,
        tasks=crowd.labels.tasks,
        sample_workers=_samples(crowd.worker_ids),
        sample_tasks=_samples(crowd.task_ids),
        sample_answers=crowd.answers_as_written[:_SAMPLES],
        class_counts=crowd.class_counts,
        dropped={reason: count for reason, count in crowd.dropped.items() if count},
        unpaid_questions=list(dict.fromkeys(unpaid_questions)),
        notes=crowd.notes,
    )


def _samples(ids: Sequence[str]) -> list[str]:
    """The first, middle and last of the sorted ids, since a stray id usually sorts to one end."""
    positions = sorted({0, len(ids) // 2, len(ids) - 1})
    return [ids[position] for position in positions]
