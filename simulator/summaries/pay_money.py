"""What the summary of `pay` says about the money, the ledger and an audit."""

from typing import NotRequired, TypedDict


class MoneyTotals(TypedDict):
    bonus: float  # for each label and unit of score
    budget: float | None
    fee: float  # the platform's, as a share of each payment
    total_cents: int  # what the workers get, without fees
    fee_cents: int


class HourlyFigures(TypedDict):
    """Pay per hour, over the workers who have times."""

    median: float
    least: float
    wage: float | None
    below_wage: int  # how many workers get less than the wage
    fixed_pay: float  # the mean for a label, which the rates include


class LastRun(TypedDict):
    run: int
    folder: str  # empty if the ledger recorded none


class LateRejections(TypedDict):
    """Labels that the files mark as rejected, though the ledger has paid for them."""

    labels: int
    cents: int


class TopUpTotals(TypedDict):
    owed_cents: int  # what all the labels in the files earn now
    paid_cents: int  # what earlier runs paid for them
    overpaid_cents: int  # what some workers have had beyond what they earn now, and keep


class LedgerState(TypedDict):
    file: str
    run: int | None  # this run's number; None if it recorded nothing
    runs_before: NotRequired[int]  # by which a later run can tell that the ledger has been emptied
    new_labels: int
    last: LastRun | None  # the latest earlier run that paid for any of these labels
    late_rejections: NotRequired[LateRejections]
    top_up: NotRequired[TopUpTotals]
    file_from_folder: NotRequired[str]  # the ledger's path from the result folder, which survives moving both
    void: NotRequired[bool]  # there once this run has been voided


class AuditCounts(TypedDict):
    drawn: int
    waiting: int  # how many of the drawn tasks have no gold yet
    unused_gold: int  # how many gold tasks were not drawn, and so have no part in pay


class LedgerPart(TypedDict):
    ledger: NotRequired[LedgerState]  # only for a run with a ledger


class MoneyPart(LedgerPart):
    money: MoneyTotals | None  # None if it was withheld, or none was asked for
    withheld: bool
    pay_per_hour: NotRequired[HourlyFigures | None]
    audit: NotRequired[AuditCounts]  # only under a rule that audits
    ledger_receipt: NotRequired[str]  # shows the ledger that this folder was saved
