"""The summary of `pay`. The scores, the money and the answers each have their part in a file beside this one."""

from typing import Any, NotRequired, TypedDict

from simulator.summaries.common import Summary
from simulator.summaries.pay_answers import AnswersPart
from simulator.summaries.pay_money import AuditCounts, LedgerPart, MoneyPart
from simulator.summaries.pay_scores import PriorPart, ScoresPart
from simulator.summaries.reading import ReadingSummary


class CrowdPart(TypedDict):
    """What was read from the files."""

    positive: str | None  # the name of the positive class; None beyond two classes
    classes: NotRequired[list[str]]
    class_counts: NotRequired[dict[str, int]]  # how many labels each class has
    counts: dict[str, int]  # of labels, tasks, workers, features and gold
    platform: NotRequired[str | None]  # where the workers are to be paid; None if the files do not show it
    labels_digest: NotRequired[str]  # of who labelled what
    answers_digest: NotRequired[str]  # of what they answered; the two tell one batch from another
    dropped: dict[str, int]  # how many answers were left out, by the reason
    notes: list[str]
    reading: NotRequired[ReadingSummary]


class Invocation(TypedDict):
    """The command in parts, from which the next one is made. Options go by keyword, and the scenario is left out."""

    labels: list[str]
    reading: dict[str, Any]  # the options that `fit` takes too
    options: dict[str, Any]


class RerunPart(Summary):
    invocation: NotRequired[Invocation | None]  # None if a table came from a DataFrame
    dry_run: NotRequired[bool]


class EveryRun(RerunPart, CrowdPart, PriorPart):
    """The keys that are there whether or not anyone could be scored."""


class AuditDrawSummary(EveryRun, LedgerPart):
    """A run that only drew tasks for an audit. Its one table is audit.csv."""

    money: None
    withheld: bool  # whether money was asked for
    audit: AuditCounts


class PaySummary(EveryRun, AnswersPart, ScoresPart, MoneyPart):
    """A run that scored the workers."""
