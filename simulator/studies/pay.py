"""The simulator's own mechanism, applied to real labels."""

from collections.abc import Sequence
from typing import Any

from simulator.parallel import on_one_thread
from simulator.payroll.ledger import LedgerSource, using_ledger
from simulator.payroll.money import MoneyOptions
from simulator.payroll.output import pay_result
from simulator.payroll.rerun import rerun_of
from simulator.payroll.rule import read_rule_options
from simulator.payroll.run import run_payroll
from simulator.scenario.overrides import Overrides
from simulator.scenario.scenario import ScenarioSource
from simulator.store.result import Result
from simulator.tables.crowd.reading import read_crowd
from simulator.tables.options import CrowdOptions, Files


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
    **reading: Any,
) -> Result:
    """Score real workers, work out their bonuses, and give each task's best answer.

    The keywords are the options of `crowdeq pay`. A `ledger` file has the payments recorded in it by the time this
    returns, whether or not the result is saved: leave it out to see what would be paid.
    """
    crowd_options = CrowdOptions(**reading)
    money_options = MoneyOptions(bonus=bonus, budget=budget, fee=fee, force=force, wage=wage, fixed_pay=fixed_pay)
    rule_options = read_rule_options(
        scenario, overrides, prior, min_labels, threshold=threshold, cap=cap, order=order, subjective=subjective
    )
    with using_ledger(ledger) as opened_ledger:
        crowd = on_one_thread(read_crowd, labels, crowd_options)
        run = on_one_thread(run_payroll, crowd, rule_options, money_options, opened_ledger)
        rerun = rerun_of(run, labels, crowd_options, rule_options, money_options, opened_ledger)
        result = pay_result(run, rerun)
        if dry_run:
            result.summary["dry_run"] = True
            if opened_ledger is not None:
                opened_ledger.entry = opened_ledger.entry[:0]
        return result
