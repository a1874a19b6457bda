"""The command that someone would run after `pay`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import cast

from simulator.report.story import NextStep
from simulator.summaries.pay import AuditDrawSummary, Invocation, PaySummary

_TRIAL_BONUS = 0.01  # Any amount would do, since a dry run's total is in proportion to it.
_FILLED_AUDIT = "audited.csv"


def next_step(summary: PaySummary | AuditDrawSummary) -> NextStep | None:
    """There is none for an older folder, or for labels that came from a DataFrame."""
    invocation = summary.get("invocation")
    if invocation is None:
        return None
    purpose, changes = _how_to_pay_again(summary)
    if purpose:
        options = {**invocation["reading"], **invocation["options"]}
        if not summary.get("dry_run"):
            options |= {"scenario": Path("scenario.yaml"), "folder": Path()}
        return _step(purpose, "pay", invocation, options | changes)
    ledger = summary.get("ledger")
    if ledger is not None and (ledger["run"] or ledger["last"]):
        return NextStep("see the totals of all runs", "ledger", [str(_shortened(ledger["file"]))])
    return _step("describe this crowd and plan its next batch", "fit", invocation, invocation["reading"])


def _how_to_pay_again(summary: PaySummary | AuditDrawSummary) -> tuple[str, dict[str, object]]:
    """Why to run `pay` again, and the options to change. The purpose is empty once the money has been written."""
    is_dry_run = summary.get("dry_run")
    if "audit" in summary and summary["audit"]["waiting"]:
        if is_dry_run:
            return "write the list of tasks for the expert", {}
        return f"pay, once that copy is saved as {_FILLED_AUDIT}", {"gold": _FILLED_AUDIT}
    check = cast(PaySummary, summary).get("rule_check")
    if check is not None and check["use_instead"] is not None and summary["money"] is None:
        # A threshold or a cap means something only under the rule that it was chosen for.
        rule = {
            "scenario": None,
            "threshold": None,
            "cap": None,
            "overrides": [f"mechanism.preset={check['use_instead']}"],
        }
        return "try a rule that passes the check", {**rule, "dry_run": True}
    if summary["withheld"]:
        return "see what these scores would pay", {"force": True, "dry_run": True}
    if summary["money"] is None and "more" in summary:
        # Waves come from a plan, whose scenario has the bonus that the workers were promised.
        planned = {"bonus": summary["settings"]["mechanism"]["bonus"], "dry_run": True}
        return "see what the plan's bonus would cost so far", planned
    if summary["money"] is None:
        return f"see what a bonus of {_TRIAL_BONUS} would cost", {"bonus": _TRIAL_BONUS, "dry_run": True}
    if is_dry_run and summary["money"]["total_cents"]:
        return "write these payments", {}
    return "", {}


def _step(purpose: str, command: str, invocation: Invocation, options: Mapping[str, object]) -> NextStep:
    arguments = [str(_shortened(file)) for file in invocation["labels"]]
    return NextStep(purpose, command, arguments, {keyword: _shortened(value) for keyword, value in options.items()})


def _shortened(value: object) -> object:
    """A summary has whole paths. One that lies below the working folder is quicker to read from there."""
    if isinstance(value, str) and os.path.isabs(value) and Path(value).is_relative_to(Path.cwd()):
        return os.path.relpath(value)
    return value
