"""What the summary of `pay` says about the best answers."""

from typing import NotRequired, TypedDict


class Calibration(TypedDict):
    """How the best answers do on gold."""

    accuracy: float
    brier: float
    error: float  # the mean gap between the answers' probabilities and how often they come true


class Queue(TypedDict):
    """The least sure tasks, which are the ones to send for more labels."""

    tasks: int
    share_of_errors: float  # the share of all wrong answers that is expected among them


class More(TypedDict):
    """The next wave of a job whose tasks are labelled until one answer has a `lead`, or up to `copies` times."""

    tasks: int
    labels: int  # the fewest that could settle those tasks
    lead: int
    copies: int


class AnswersPart(TypedDict):
    machine_skill: float | None  # from 0 at chance to 1; None without features
    calibration: Calibration | None  # None without gold
    mean_confidence: NotRequired[float]
    queue: NotRequired[Queue]
    more: NotRequired[More]  # only if the scenario sets assignment.lead
