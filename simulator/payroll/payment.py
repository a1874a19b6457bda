"""What a run pays for its new labels, and what a result says of the money and the ledger."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Floats
from simulator.payroll.audit import Audit, audit_summary
from simulator.payroll.hours import HourlyPay, hourly_columns, hourly_pay, hourly_summary
from simulator.payroll.ledger import Ledger
from simulator.payroll.money import Bonuses, MoneyOptions, bonuses_for
from simulator.payroll.new_labels import NewLabels, ledger_entry
from simulator.payroll.scores import CheckedScores
from simulator.payroll.scoring import Scoring
from simulator.payroll.uploads import Payee, payees_of, upload_files, upload_warnings
from simulator.summaries.pay_money import LedgerState, MoneyPart, MoneyTotals

MONEY_COLUMNS = ("pay", "pay_per_hour", "paid_before")  # those of payments.csv that are written with two decimals


@dataclass(frozen=True)
class Payment:
    options: MoneyOptions
    new_labels: NewLabels
    ledger: Ledger | None
    withheld: bool  # money was asked for, but the scores are in doubt
    bonuses: Bonuses | None  # None if money was withheld, or none was asked for
    payees: list[Payee]
    hourly: HourlyPay
    warnings: list[str]


def pay_for(new_labels: NewLabels, scores: CheckedScores, options: MoneyOptions, ledger: Ledger | None) -> Payment:
    """Work out the bonuses, and give the ledger its entry. The ledger's file is not touched yet."""
    settlement = scores.scoring.settlement
    withheld = options.asks_for_money and bool(scores.doubts) and not options.force
    bonuses = None
    payees = []
    if options.asks_for_money and not withheld:
        bonuses = bonuses_for(new_labels.per_worker * settlement.points, options)
        payees = payees_of(new_labels, settlement.score, bonuses.pay)
        # A run that pays nobody records nothing, so that its labels can still be paid later.
        if ledger is not None and payees:
            ledger.entry = ledger_entry(new_labels, bonuses.cents)

    hourly = hourly_pay(new_labels, bonuses, _fixed_pay(scores.scoring, options), options.wage)
    warnings = upload_warnings(payees, new_labels.crowd) + hourly.warnings
    return Payment(options, new_labels, ledger, withheld, bonuses, payees, hourly, warnings)


def _fixed_pay(scoring: Scoring, options: MoneyOptions) -> Floats:
    """What each worker [W] gets for a label besides the bonus: as given, or else as the contract promises."""
    threshold = scoring.settlement.threshold
    if options.fixed_pay is not None:
        return np.full_like(threshold, options.fixed_pay)
    return np.maximum(scoring.rule.contract.pay(threshold), 0)


def payment_summary(payment: Payment, audit: Audit | None) -> MoneyPart:
    summary: MoneyPart = {
        "money": _totals(payment),
        "withheld": payment.withheld,
        "pay_per_hour": hourly_summary(payment.hourly),
    }
    if payment.ledger is not None:
        summary["ledger"] = _ledger_state(payment.ledger, payment.new_labels)
    if audit is not None:
        summary["audit"] = audit_summary(audit)
    return summary


def _totals(payment: Payment) -> MoneyTotals | None:
    if payment.bonuses is None:
        return None
    return {
        "bonus": payment.bonuses.per_point,
        "budget": payment.options.budget,
        "fee": payment.options.fee,
        "total_cents": int(payment.bonuses.cents.sum()),
        "fee_cents": int(payment.bonuses.fee_cents.sum()),
    }


def _ledger_state(ledger: Ledger, new_labels: NewLabels) -> LedgerState:
    state: LedgerState = {
        "file": str(ledger.path),
        "run": ledger.next_run if len(ledger.entry) else None,
        "new_labels": int(new_labels.is_new.sum()),
        "last": None,
    }
    if new_labels.last_run is not None:
        state["last"] = {"run": new_labels.last_run.number, "folder": new_labels.last_run.folder}
    return state


def payment_columns(payment: Payment) -> dict[str, ArrayLike]:
    """The columns of payments.csv about time and the ledger."""
    columns = hourly_columns(payment.hourly)
    if payment.ledger is not None:
        columns["new_labels"] = payment.new_labels.per_worker.astype(int)
        columns["paid_before"] = payment.new_labels.paid_before.round(2)
    return columns


def payment_texts(payment: Payment) -> dict[str, str]:
    if payment.bonuses is None:
        return {}
    return upload_files(payment.payees, payment.new_labels)
