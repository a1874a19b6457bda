"""What `pay` says of the money, the ledger and an audit."""

from pathlib import PurePath

import pandas as pd

from simulator.report.story import Section
from simulator.report.words.amounts import amount, in_cents, rate
from simulator.report.words.phrases import counted, series
from simulator.spelling import option
from simulator.summaries.pay import AuditDrawSummary, PaySummary
from simulator.summaries.pay_money import HourlyFigures, LedgerState, MoneyTotals, TopUpTotals

_PROLIFIC = "prolific_bonuses.csv"
_MTURK = "mturk_bonuses.csv"
_WHAT_TO_SEND = {
    _PROLIFIC: f"paste {_PROLIFIC} into Prolific, which pays twice if it is sent twice",
    _MTURK: f"{_MTURK} has a row for each SendBonus call to MTurk",
    None: "payments.csv has the amounts",
}


# The answer


def money_answer(summary: PaySummary, workers: pd.DataFrame) -> list[str]:
    """`workers` comes from `workers_table`."""
    money = summary["money"]
    ledger = summary.get("ledger")
    if money is None:
        return [_why_no_money(summary)]
    if ledger is not None and ledger.get("void"):
        return [f"Run {ledger['run']} of the ledger is void. Do not send its payments of {_total(money)}."]
    if ledger is not None and ledger["run"] is None and ledger["last"] is not None and not money["total_cents"]:
        if "top_up" in ledger:
            return ["There is nothing to top up: nobody is owed more than they were paid."]
        if not ledger["new_labels"]:
            return [f"There is nothing new to pay. {_paid_already(ledger, summary)}"]
    return [" ".join([_who_gets_what(summary, money, workers), *_block_listed_pay(workers)]), _what_was_done(summary)]


def _why_no_money(summary: PaySummary) -> str:
    if not summary["withheld"]:
        return f"No money was asked for: give {option('bonus')} or {option('budget')}."
    verb = "would be" if summary.get("dry_run") else "was"
    return f"No money {verb} written, for the reason in the warning. To pay anyway, pass {option('force', True)}."


def _who_gets_what(summary: PaySummary, money: MoneyTotals, workers: pd.DataFrame) -> str:
    paid_workers = counted(int((workers["pay"] > 0).sum()), "worker")
    ledger = summary.get("ledger")
    if ledger is not None and "top_up" in ledger:
        return f"Top-ups for {paid_workers} come to {_total(money)}."
    labels = counted(summary["counts"]["labels"], "label")
    if ledger is not None:
        labels = counted(ledger["new_labels"], "new label")
    return f"Bonuses come to {_total(money)}, for {paid_workers} and {labels}."


def _total(money: MoneyTotals) -> str:
    if not money["fee"]:
        return in_cents(money["total_cents"])
    return f"{in_cents(money['total_cents'])}, or {in_cents(money['total_cents'] + money['fee_cents'])} with fees"


def _block_listed_pay(workers: pd.DataFrame) -> list[str]:
    listed = workers[workers["block_listed"] & (workers["pay"] > 0)]
    if not len(listed):
        return []
    return [f"Of the bonuses, {amount(listed['pay'].sum())} goes to {counted(len(listed), 'block-listed worker')}."]


def _what_was_done(summary: PaySummary) -> str:
    if summary.get("dry_run"):
        sentences = ["This was a dry run, so nothing was written."]
    else:
        sentences = [f"Nothing has been sent: {_WHAT_TO_SEND[_upload_file(summary)]}."]
    ledger = summary.get("ledger")
    if ledger is not None and ledger["run"] is not None and not summary.get("dry_run"):
        sentences.append(f"This is run {ledger['run']} of the ledger.")
    if ledger is not None and ledger.get("runs_before") == 0:
        # A slip in the file's name starts a second ledger, which would pay for everything again.
        sentences.append(f"The ledger {PurePath(ledger['file']).name} is new, and knows of no earlier payment.")
    return " ".join(sentences)


def _upload_file(summary: PaySummary) -> str | None:
    """The file for the workers' platform, if that is known."""
    name = {"prolific": _PROLIFIC, "mturk": _MTURK}.get(summary.get("platform") or "")
    return name if name in summary["texts"] else None


# The report


def money_section(summary: PaySummary, workers: pd.DataFrame) -> Section:
    money = summary["money"]
    paragraphs = [_why_no_money(summary)]
    if money is not None:
        paragraphs = [_total_and_fees(money), _where_it_goes(workers), _how_to_send(summary)]
    if "ledger" in summary:
        paragraphs.append(_ledger_paragraph(summary["ledger"], summary))
    if hourly := summary.get("pay_per_hour"):
        paragraphs.append(_hourly_sentence(hourly))
    paragraphs.append(_earlier_runs(summary))
    return Section("The money", [paragraph for paragraph in paragraphs if paragraph])


def bonus_paragraphs(summary: PaySummary) -> list[str]:
    """For the set-up."""
    money = summary["money"]
    if money is None:
        return []
    sentences = [f"The bonus is {rate(money['bonus'])} a label for each unit of score."]
    if money["budget"] is not None:
        sentences.append(
            f"It is the largest that fits the budget of {amount(money['budget'])}, so each worker's pay depends on "
            "what the others earned."
        )
    return [" ".join(sentences)]


def _total_and_fees(money: MoneyTotals) -> str:
    sentences = [f"The workers get {in_cents(money['total_cents'])} in all."]
    if money["fee"]:
        sentences.append(
            f"The platform's fee of {100 * money['fee']:.4g}% adds {in_cents(money['fee_cents'])}, so the total is "
            f"{in_cents(money['total_cents'] + money['fee_cents'])}."
        )
    else:
        sentences.append(f"No platform's fee is counted; {option('fee')} would add one.")
    return " ".join(sentences)


def _where_it_goes(workers: pd.DataFrame) -> str:
    total = workers["pay"].sum()
    if not total:
        return ""
    best_paid = workers.iloc[0]
    aside = ", who is block-listed" if best_paid["block_listed"] else ""
    sentences = [
        f"The most money goes to {best_paid['worker']}{aside}: {amount(best_paid['pay'])}, which is "
        f"{best_paid['pay'] / total:.0%} of the bonuses."
    ]
    listed = workers[workers["block_listed"]]
    if len(listed):
        sentences.append(
            f"The block list names workers whose answers are too poor to be worth buying again. It has "
            f"{counted(len(listed), 'worker')}, and {amount(listed['pay'].sum())} goes to them, which is "
            f"{listed['pay'].sum() / total:.0%} of the bonuses. Being on it takes no money away."
        )
    else:
        sentences.append("Nothing goes to block-listed workers, since nobody is listed as too poor to hire again.")
    return " ".join(sentences)


def _how_to_send(summary: PaySummary) -> str:
    sentences = []
    if _upload_file(summary) == _MTURK:
        sentences.append(f"The result folder's {_MTURK} has a row for each SendBonus call to MTurk.")
    elif _PROLIFIC in summary["texts"] and summary.get("platform") in ("prolific", None):
        sentences.append(
            f"For workers from Prolific, the result folder's {_PROLIFIC} has the lines to paste into a bulk bonus "
            "payment. Prolific rejects ids that the study does not have, and pays twice if a file is sent twice."
        )
    if any(name.startswith("statements/") for name in summary["texts"]):
        sentences.append(
            "The folder statements has an account for each worker. It lists some of the answers that theirs were "
            "compared with, and so may give known answers away."
        )
    return " ".join(sentences)


def _ledger_paragraph(ledger: LedgerState, summary: PaySummary) -> str:
    sentences = ["A ledger records each label that is paid for, so that none is paid twice."]
    new_labels = ledger["new_labels"]
    if ledger["run"] is not None:
        sentences.append(f"This is its run {ledger['run']}, with {counted(new_labels, 'new label')}.")
    elif new_labels:
        sentences.append(f"It is unchanged, so {counted(new_labels, 'label')} can still be paid later.")
    if ledger["last"] is not None:
        sentences.append(_paid_already(ledger, summary))
        if ledger["last"]["folder"]:
            sentences.append(f"That run's files went to {ledger['last']['folder']}.")
    if "top_up" in ledger:
        sentences.append(_top_up_sentence(ledger["top_up"]))
    return " ".join(sentences)


def _paid_already(ledger: LedgerState, summary: PaySummary) -> str:
    assert ledger["last"] is not None
    paid_labels = counted(summary["counts"]["labels"] - ledger["new_labels"], "label")
    return f"The ledger has {paid_labels} as paid already, the latest in run {ledger['last']['run']}."


def _top_up_sentence(top_up: TopUpTotals) -> str:
    sentence = (
        f"Scored afresh, all the labels earn {in_cents(top_up['owed_cents'])}, and {in_cents(top_up['paid_cents'])} "
        "has been paid for them."
    )
    if not top_up["overpaid_cents"]:
        return sentence
    return (
        f"{sentence} Some workers have had {in_cents(top_up['overpaid_cents'])} more than they now earn, and keep it."
    )


def _hourly_sentence(hourly: HourlyFigures) -> str:
    counting = "With fixed pay" if hourly["fixed_pay"] else "From the bonus alone"
    return (
        f"{counting}, the median worker gets {amount(hourly['median'])} an hour, and the worst paid gets "
        f"{amount(hourly['least'])}."
    )


def _earlier_runs(summary: PaySummary) -> str:
    """Every subfolder but that of the statements holds the files of an earlier run."""
    subfolders = dict.fromkeys(name.partition("/")[0] for name in summary["texts"] if "/" in name)
    earlier_runs = [subfolder for subfolder in subfolders if subfolder != "statements"]
    if not earlier_runs:
        return ""
    return f"The files of earlier runs into this folder are kept in {series(earlier_runs)}. Send none of them twice."


# An audit


def audit_to_come(summary: AuditDrawSummary) -> list[str]:
    audit = summary["audit"]
    state = (
        f"Nobody is scored or paid yet: {audit['waiting']:,} of the {counted(audit['drawn'], 'task')} drawn for the "
        "audit have no gold."
    )
    if summary.get("dry_run"):
        return [state, "This was a dry run, so their list was not written."]
    return [state, "Have an expert fill in a copy of audit.csv. Other labels or another seed would draw other tasks."]


def audit_paragraphs(summary: PaySummary) -> list[str]:
    if "audit" not in summary:
        return []
    audit = summary["audit"]
    text = f"Scores rest on the audit of {counted(audit['drawn'], 'task')}, drawn at random and answered by an expert."
    if audit["unused_gold"]:
        text += f" Gold for {counted(audit['unused_gold'], 'task')} that the draw left out has no part in pay."
    return [text]
