"""The simulator's own mechanism, applied to real labels."""

from collections.abc import Sequence
from typing import Any

from simulator.errors import InputError, require
from simulator.parallel import on_one_thread
from simulator.payroll.ledger.book import LedgerSource, using_ledger
from simulator.payroll.money import MoneyOptions
from simulator.payroll.output import as_dry_run, pay_result, reading_result
from simulator.payroll.rerun import rerun_of
from simulator.payroll.rule import read_rule_options
from simulator.payroll.run import ScoredRun, run_payroll
from simulator.scenario.overrides import Overrides
from simulator.scenario.scenario import ScenarioSource
from simulator.spelling import option
from simulator.store.result import Result
from simulator.tables.crowd.reading import read_crowd
from simulator.tables.options import CrowdOptions, Files


class RefusedDryRun(InputError):
    """The files were read, but money would be refused. A wrong reading is often the cause, so `reading` shows it."""

    def __init__(self, message: str, reading: Result) -> None:
        super().__init__(message)
        self.reading = reading


def pay(
    labels: Files,
    *,
    prior: float | Sequence[float] | None = None,
    bonus: float | None = None,
    budget: float | None = None,
    fee: float = 0.0,
    min_labels: int | None = None,
    force: bool = False,
    ledger: LedgerSource | None = None,
    wage: float | None = None,
    fixed_pay: float | None = None,
    scenario: ScenarioSource | None = None,
    overrides: Overrides | None = None,
    threshold: float | str | None = None,
    cap: float | None = None,
    order: str | Sequence[str | float] | None = None,
    subjective: bool = False,
    dry_run: bool = False,
    top_up: bool = False,
    really_new: bool = False,
    **reading: Any,
) -> Result:
    """Score real workers, work out their bonuses, and give each task's best answer.

    The keywords are the options of `crowdeq pay`. A `ledger` file has the payments recorded in it by the time this
    returns, whether or not the result is saved. With `dry_run`, nothing is recorded and the result cannot be saved.
    """
    crowd_options = CrowdOptions(**reading)
    money_options = MoneyOptions(
        bonus=bonus,
        budget=budget,
        fee=fee,
        force=force,
        wage=wage,
        fixed_pay=fixed_pay,
        top_up=top_up,
        really_new=really_new,
    )
    require(
        ledger is not None or not top_up,
        f"{option('top_up', True)} pays beyond what was paid before, so it needs the {option('ledger')} that says so.",
    )
    rule_options = read_rule_options(
        scenario, overrides, prior, min_labels, threshold=threshold, cap=cap, order=order, subjective=subjective
    )
    with using_ledger(ledger, dry_run) as opened_ledger:
        ledger_file = None if opened_ledger is None else opened_ledger.path
        crowd = on_one_thread(read_crowd, labels, crowd_options, rule_options.order, ledger_file)
        try:
            run = on_one_thread(run_payroll, crowd, rule_options, money_options, opened_ledger)
        except InputError as error:
            if dry_run:
                raise RefusedDryRun(str(error), reading_result(crowd)) from error
            raise
        if opened_ledger is not None and isinstance(run, ScoredRun) and not dry_run:
            opened_ledger.entry = run.payment.entry
        rerun = rerun_of(run, labels, crowd_options, rule_options, money_options, opened_ledger)
        result = pay_result(run, rerun)
    return as_dry_run(result) if dry_run else result
