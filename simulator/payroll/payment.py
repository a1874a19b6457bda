"""What a run pays for its new labels, and what a result says of the money and the ledger."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simulator.arrays import Floats
from simulator.payroll.audit import Audit, audit_summary
from simulator.payroll.hours import HourlyPay, hourly_columns, hourly_pay, hourly_summary
from simulator.payroll.ledger.book import Ledger
from simulator.payroll.ledger.rows import PAID, TOP_UP
from simulator.payroll.money import Bonuses, MoneyOptions, as_written, bonuses_for, fee_in_cents
from simulator.payroll.new_labels import NewLabels, all_new, ledger_part, ledger_rows
from simulator.payroll.scores import CheckedScores
from simulator.payroll.scoring import Scoring
from simulator.payroll.statements import statements
from simulator.payroll.top_up import TopUp, top_up_for, top_up_totals, top_up_warnings, with_top_up
from simulator.payroll.uploads import Payee, payees_of, upload_files, upload_warnings
from simulator.summaries.pay_money import MoneyPart, MoneyTotals

# The columns of payments.csv that are written with two decimals.
MONEY_COLUMNS = ("pay", "pay_per_hour", "paid_before", "owed", "paid_for_these")


@dataclass(frozen=True)
class Payment:
    options: MoneyOptions
    new_labels: NewLabels
    ledger: Ledger | None
    withheld: bool  # money was asked for, but the scores are in doubt
    bonuses: Bonuses | None  # what this run pays; None if money was withheld, or none was asked for
    top_up: TopUp | None
    payees: list[Payee]
    entry: pd.DataFrame  # the rows for the ledger, if there is one and anybody is paid
    hourly: HourlyPay
    warnings: list[str]


def pay_for(
    new_labels: NewLabels, scored: NewLabels, scores: CheckedScores, options: MoneyOptions, ledger: Ledger | None
) -> Payment:
    """Work out the bonuses. `scored` has the labels that the scores are for: the new ones, or all in a top-up."""
    scoring = scores.scoring
    fixed_pay = _fixed_pay(scoring, options)
    withheld = options.asks_for_money and bool(scores.doubts) and not options.force
    if withheld or not options.asks_for_money:
        hourly = hourly_pay(scored, None, fixed_pay, options.wage)
        return Payment(options, new_labels, ledger, withheld, None, None, [], pd.DataFrame(), hourly, hourly.warnings)

    points = scoring.settlement.points
    bonuses = bonuses_for(scored.per_worker * points, options)
    hourly = hourly_pay(scored, bonuses, fixed_pay, options.wage)
    top_up = None
    warnings = []
    if options.top_up:
        top_up = top_up_for(new_labels, points, owed=bonuses)
        cents = top_up.for_new_labels + top_up.for_earlier_labels
        bonuses = Bonuses(bonuses.per_point, cents, fee_in_cents(cents, options.fee))
        warnings += top_up_warnings(top_up, new_labels, options)

    payees = payees_of(new_labels, scoring.own_scores, bonuses.pay, is_top_up=options.top_up)
    entry = pd.DataFrame()
    # A run that pays nobody records nothing, so that its labels can still be paid later.
    if ledger is not None and payees:
        entry = _ledger_entry(new_labels, bonuses, top_up)
        entry = entry.assign(bonus=as_written(bonuses.per_point), fee=as_written(options.fee))
    warnings += upload_warnings(payees, new_labels.crowd) + hourly.warnings
    return Payment(options, new_labels, ledger, withheld, bonuses, top_up, payees, entry, hourly, warnings)


def _ledger_entry(new_labels: NewLabels, bonuses: Bonuses, top_up: TopUp | None) -> pd.DataFrame:
    crowd = new_labels.crowd
    if top_up is None:
        return ledger_rows(crowd, new_labels.is_new, bonuses.cents, PAID)
    for_new_labels = ledger_rows(crowd, new_labels.is_new, top_up.for_new_labels, PAID)
    for_earlier_labels = ledger_rows(crowd, ~new_labels.is_new, top_up.for_earlier_labels, TOP_UP)
    return pd.concat([for_new_labels, for_earlier_labels[for_earlier_labels["pay"] > 0]])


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
    part = ledger_part(payment.ledger, payment.new_labels, is_recorded=len(payment.entry) > 0)
    if "ledger" in part:
        summary["ledger"] = part["ledger"]
    if payment.top_up is not None:
        summary["ledger"]["top_up"] = top_up_totals(payment.top_up)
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


def payment_columns(payment: Payment) -> dict[str, ArrayLike]:
    """The columns of payments.csv about time and the ledger."""
    columns = hourly_columns(payment.hourly)
    if payment.ledger is not None:
        columns["new_labels"] = payment.new_labels.per_worker.astype(int)
        columns["paid_before"] = payment.new_labels.paid_before.round(2)
    if payment.top_up is not None:
        columns["owed"] = payment.top_up.owed.pay
        columns["paid_for_these"] = payment.top_up.paid / 100
    return columns


def payment_texts(payment: Payment, scoring: Scoring) -> dict[str, str]:
    """The upload files and the workers' statements."""
    if payment.bonuses is None:
        return {}
    uploads = upload_files(payment.payees, payment.new_labels)
    if payment.top_up is None:
        return uploads | statements(scoring, payment.new_labels, payment.bonuses)
    for_all_labels = statements(scoring, all_new(scoring.crowd), payment.top_up.owed)
    return uploads | with_top_up(for_all_labels, payment.top_up)
