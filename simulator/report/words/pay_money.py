"""What `pay` says of the money, the ledger and an audit."""

import math

from simulator.report.words.phrases import cell, counted, series
from simulator.spelling import option
from simulator.summaries.pay import PaySummary
from simulator.summaries.pay_money import AuditCounts, HourlyFigures, LedgerState, MoneyTotals

_HOW_TO_SEND_ON_PROLIFIC = (
    "prolific_bonuses.csv has the lines to paste into Prolific's bulk bonus payment. Prolific rejects ids that it "
    "does not know from the study, and pays twice if a file is sent twice."
)


def amount(money: float) -> str:
    """Money that is paid in whole cents."""
    return "–" if math.isnan(money) else f"{money:z,.2f}"


def money_paragraph(summary: PaySummary) -> str:
    sentences = [_what_is_paid(summary)]
    if "ledger" in summary:
        sentences += _ledger_sentences(summary["ledger"], summary["counts"]["labels"])
    hourly = summary.get("pay_per_hour")
    if hourly is not None:
        sentences.append(_hourly_sentence(hourly))
    return " ".join(sentences)


def _what_is_paid(summary: PaySummary) -> str:
    if summary["withheld"]:
        return (
            f"No money was written, for the reason in the warnings. Pass {option('force', True)} to pay by these "
            "scores anyway."
        )
    if summary["money"] is None:
        return f"No money was asked for: give {option('bonus')} or {option('budget')}."
    if "ledger" in summary and not summary["ledger"]["new_labels"]:
        return "There is nothing new to pay."
    return f"{_totals(summary['money'])} Nothing has been sent: {_how_to_send(summary)}"


def _totals(money: MoneyTotals) -> str:
    amount = f"{money['total_cents'] / 100:,.2f}"
    if money["fee"]:
        amount += f" plus {money['fee_cents'] / 100:,.2f} in fees"
    text = f"Bonuses come to {amount}, at {cell(money['bonus'])} a label for each unit of score."
    if money["budget"] is not None:
        text += " The budget set that bonus, and a different bonus is a different incentive."
    return text


def _how_to_send(summary: PaySummary) -> str:
    # The oldest folders do not say which platform the workers came from.
    platform = summary.get("platform", "unknown")
    if platform == "mturk" and "mturk_bonuses.csv" in summary["texts"]:
        return "mturk_bonuses.csv has a row for each SendBonus call to MTurk."
    if "prolific_bonuses.csv" in summary["texts"]:
        if platform == "prolific":
            return _HOW_TO_SEND_ON_PROLIFIC
        if platform is None:
            return f"payments.csv has each worker's pay. If the workers are from Prolific, {_HOW_TO_SEND_ON_PROLIFIC}"
    return "payments.csv has the amounts."


def _ledger_sentences(ledger: LedgerState, all_labels: int) -> list[str]:
    sentences = []
    new_labels = ledger["new_labels"]
    if ledger["run"] is not None:
        sentences.append(f"The ledger records {counted(new_labels, 'new label')} as its run {ledger['run']}.")
    elif new_labels:
        sentences.append(f"The ledger is unchanged, so {counted(new_labels, 'label')} can still be paid later.")

    last = ledger["last"]
    if last is not None:
        paid_labels = counted(all_labels - new_labels, "label")
        where = f", whose files went to {last['folder']}" if last["folder"] else ""
        sentences.append(f"The ledger has {paid_labels} as paid already, the latest in run {last['run']}{where}.")
    return sentences


def _hourly_sentence(hourly: HourlyFigures) -> str:
    subject = "With fixed pay, that" if hourly["fixed_pay"] else "The bonus alone"
    return f"{subject} is {hourly['median']:,.2f} an hour for the median worker, and {hourly['least']:,.2f} at least."


def audit_to_come(audit: AuditCounts) -> str:
    return (
        f"Nobody is scored or paid yet: {audit['waiting']:,} of the {counted(audit['drawn'], 'task')} drawn for the "
        "audit have no gold. Have an expert fill in the labels in a copy of audit.csv, then run the same command "
        f"with that copy as {option('gold')}. Other labels or another seed would draw other tasks."
    )


def audit_notes(summary: PaySummary) -> list[str]:
    if "audit" not in summary:
        return []
    audit = summary["audit"]
    note = f"Scores rest on the audit of {counted(audit['drawn'], 'task')}."
    if audit["unused_gold"]:
        note += f" Gold for {counted(audit['unused_gold'], 'task')} that the draw left out has no part in pay."
    return [note]


def earlier_runs_notes(summary: PaySummary) -> list[str]:
    """Every subfolder but that of the statements holds the files of an earlier run."""
    subfolders = dict.fromkeys(name.partition("/")[0] for name in summary["texts"] if "/" in name)
    earlier_runs = [subfolder for subfolder in subfolders if subfolder != "statements"]
    if not earlier_runs:
        return []
    return [f"Earlier payments from this folder are kept in {series(earlier_runs)}. Send each of them only once."]
