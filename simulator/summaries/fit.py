"""What `fit` writes: its summary, and the rows of its tables."""

from typing import NotRequired, TypedDict

from simulator.summaries.common import Summary
from simulator.summaries.reading import ReadingSummary


class FitSummary(Summary):
    counts: dict[str, int]  # of the pilot's labels, tasks, workers, features and gold tasks
    dropped: dict[str, int]  # the answers that were left out, by reason
    notes: list[str]  # on how the files were read
    reading: NotRequired[ReadingSummary]

    # The oldest folders have none of these keys, and no accuracy.csv.
    class_counts: NotRequired[dict[str, int]]
    right_on_gold: NotRequired[int]  # the gold tasks on which the pilot's best answer is right
    ceiling: NotRequired[float]  # the accuracy that endless labels would reach
    ceiling_low: NotRequired[float]
    ceiling_high: NotRequired[float]
    caveat: NotRequired[str | None]  # what the reader must know of the accuracy


class AgreementRow(TypedDict):
    statistic: str
    real: float
    imitated: float


class GroupRow(TypedDict):
    """A group of workers. Its errors are against the truth, so they include those that all workers share."""

    name: str
    count: int
    p_plus: NotRequired[float]  # with two classes, the chance of a wrong label on a positive task
    p_minus: NotRequired[float]  # and on a negative one
    cost: float
    accuracy: float


class AccuracyRow(TypedDict):
    """How often the best answers would be right, if every task had `copies` labels."""

    copies: int
    accuracy: float
    accuracy_low: float
    accuracy_high: float
