"""`crowdeq pay`. It accepts --jobs like the others, but needs only one core."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import simulator
from simulator.cli.crowd_flags import reading_flags
from simulator.cli.options import LabelFiles, Prior, prior_from, with_flags
from simulator.cli.progress import progress_bar
from simulator.cli.session import Session
from simulator.cli.start_up import no_collection
from simulator.limits import MIN_LABELS
from simulator.store.result import Result
from simulator.tables.options import result_name

_MONEY = "Money"
_RULE = "The rule that scores the workers"
_LEDGER = "Paying week after week"


def _flag(heading: str, spelling: str, meaning: str) -> Any:
    """`spelling` is the flag as the help shows it: its name, and then a placeholder if it takes a value."""
    name, _, placeholder = spelling.partition(" ")
    return Option(name, metavar=placeholder or None, help=meaning, rich_help_panel=heading)


Bonus = Annotated[float | None, _flag(_MONEY, "--bonus B", "Money per label for each unit of score.")]
Budget = Annotated[float | None, _flag(_MONEY, "--budget T", "Money in all, fees included; it sets the bonus.")]
Fee = Annotated[float, _flag(_MONEY, "--fee SHARE", "The platform's fee on each payment, such as 0.33.")]
DryRun = Annotated[bool, _flag(_MONEY, "--dry-run", "Show how the files were read, and the totals. Write nothing.")]
Force = Annotated[bool, _flag(_MONEY, "--force", "Write money even when the scores are in doubt.")]
Wage = Annotated[float | None, _flag(_MONEY, "--wage W", "Warn of workers who get less than this an hour.")]
FixedPay = Annotated[
    float | None, _flag(_MONEY, "--fixed-pay F", "What the platform pays per label anyway; it counts toward --wage.")
]

RuleScenario = Annotated[str | None, _flag(_RULE, "--scenario SCENARIO", "Use its mechanism, not the preset blend.")]
Threshold = Annotated[
    str | None,
    _flag(_RULE, "--threshold SCORE", "Pay only for the score above this: a number, or guess for what guessing earns."),
]
Cap = Annotated[float | None, _flag(_RULE, "--cap SCORE", "A score above this earns no more.")]
Order = Annotated[
    str | None,
    _flag(_RULE, "--order A,B,C", "The answers lie on this scale, such as 1,2,3,4,5. It selects the preset graded."),
]
Subjective = Annotated[
    bool, _flag(_RULE, "--subjective", "Honest workers may disagree: pay for beating chance, up to a cap.")
]
MinLabels = Annotated[
    int | None,
    _flag(_RULE, "--min-labels N", f"Fewer scorable labels are too few to judge by. By default, {MIN_LABELS}."),
]

LedgerFile = Annotated[
    Path | None, _flag(_LEDGER, "--ledger FILE", "Record what is paid in this file, and pay only for new labels.")
]
TopUp = Annotated[
    bool, _flag(_LEDGER, "--top-up", "Score paid labels afresh, and pay what they now earn beyond what was paid.")
]
ReallyNew = Annotated[
    bool, _flag(_LEDGER, "--really-new", "Pay for labels that are new, though the ledger suspects it paid for them.")
]


@with_flags(reading=reading_flags, session=Session)
@no_collection()
def pay(
    labels: LabelFiles,
    bonus: Bonus = None,
    budget: Budget = None,
    fee: Fee = 0.0,
    dry_run: DryRun = False,
    force: Force = False,
    wage: Wage = None,
    fixed_pay: FixedPay = None,
    scenario: RuleScenario = None,
    threshold: Threshold = None,
    cap: Cap = None,
    order: Order = None,
    subjective: Subjective = False,
    min_labels: MinLabels = None,
    prior: Prior = None,
    ledger: LedgerFile = None,
    top_up: TopUp = False,
    really_new: ReallyNew = False,
    *,
    reading: dict[str, Any],
    session: Session,
) -> None:
    """What do I pay each worker, and what is each task's answer? Nothing is ever sent."""
    work_out = partial(
        simulator.pay,
        labels,
        bonus=bonus,
        budget=budget,
        fee=fee,
        force=force,
        wage=wage,
        fixed_pay=fixed_pay,
        scenario=scenario,
        overrides=session.sets,
        threshold=threshold,
        cap=cap,
        order=order,
        subjective=subjective,
        min_labels=min_labels,
        prior=prior_from(prior),
        top_up=top_up,
        really_new=really_new,
        **reading,
    )
    session.load_plugins()
    if dry_run:
        # A dry run saves no scenario.yaml, so the command that follows it must give the rule as it was typed.
        as_typed = {"scenario": scenario, "overrides": session.sets, "threshold": threshold, "cap": cap}
        _show_dry_run(work_out, ledger, session, as_typed)
    else:
        _pay_and_record(work_out, ledger, session.folder("pay", result_name(labels)), session)


def _show_dry_run(
    work_out: Callable[..., Result], ledger_file: Path | None, session: Session, as_typed: Mapping[str, object]
) -> None:
    from simulator.payroll.ledger.book import Ledger
    from simulator.report.terminal import show
    from simulator.studies.pay import RefusedDryRun

    ledger = Ledger(ledger_file, near=[session.out] if session.out else []) if ledger_file else None
    try:
        with progress_bar():
            result = work_out(ledger=ledger, dry_run=True)
    except RefusedDryRun as refusal:
        show(refusal.reading, None)
        raise
    result.summary["invocation"]["options"] |= {**as_typed, "folder": session.out and str(session.out)}
    show(result, None)


def _pay_and_record(work_out: Callable[..., Result], ledger_file: Path | None, folder: Path, session: Session) -> None:
    from simulator.payroll.ledger.book import open_ledger
    from simulator.payroll.ledger.folders import with_earlier_runs
    from simulator.store.lock import holding

    with open_ledger(ledger_file, near=[folder]) if ledger_file else nullcontext() as ledger:
        with progress_bar():
            result = work_out(ledger=ledger)
        with holding(folder):
            result, all_kept = with_earlier_runs(result, folder)
            if all_kept:
                # Where no record of money can be lost, a default folder needs no more protection than a chosen one.
                session = replace(session, out=folder)
            with ledger.recording_with(result, folder) if ledger else nullcontext(result) as result:
                session.deliver(result, folder)
