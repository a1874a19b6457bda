"""How each file of labels was understood, kept so that the user can check it before any money is sent."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["task", "worker"]
ROW_NUMBERS = "the rows' numbers"


def other_kind(kind: Kind) -> Kind:
    return "worker" if kind == "task" else "task"


@dataclass(frozen=True)
class FileAccount:
    """Each origin says where ids or answers came from: columns, such as "'HITId'", or words, such as `ROW_NUMBERS`."""

    file: str
    layout: str  # completes "read as …", such as "an export from Toloka"
    task_origin: str
    worker_origin: str
    label_origin: str
    unpaid_questions: list[str] = field(default_factory=list)  # what else the workers seem to have answered
    columns: list[str] = field(default_factory=list)  # all that the file has, whether or not they were used

    @property
    def numbered(self) -> Kind | None:
        """Whose ids are only the numbers of a sheet's rows, and so change if the rows are sorted or replaced."""
        if self.task_origin == ROW_NUMBERS:
            return "task"
        return "worker" if self.worker_origin == ROW_NUMBERS else None
