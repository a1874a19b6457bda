"""The simulator's own mechanism, applied to real labels."""

import shlex
from collections.abc import Sequence
from contextlib import nullcontext
from os import PathLike
from typing import Unpack

import numpy as np

from simulator.errors import require
from simulator.mechanism.assess import Mechanism
from simulator.parallel import on_one_thread
from simulator.payroll.ledger import Ledger, open_ledger
from simulator.payroll.money import Purse
from simulator.payroll.papers import papers_for
from simulator.payroll.rule import check_prior, read_settings, rule_for
from simulator.scenario import plugins
from simulator.scenario.draft import Overrides
from simulator.scenario.scenario import ScenarioSource
from simulator.scenario.yaml_text import dump
from simulator.store.result import Result, new_result
from simulator.tables.crowd.reading import read_crowd
from simulator.tables.options import CrowdKeywords, CrowdOptions, Files


def pay(
    labels: Files,
    *,
    prior: float | Sequence[float] | None = None,
    bonus: float | None = None,
    budget: float | None = None,
    fee: float = 0.0,
    min_labels: int | None = None,
    force: bool = False,
    ledger: str | PathLike[str] | Ledger | None = None,
    wage: float | None = None,
    fixed_pay: float | None = None,
    scenario: ScenarioSource | None = None,
    overrides: Overrides | None = None,
    **reading: Unpack[CrowdKeywords],
) -> Result:
    """Score real workers, work out their bonuses, and give each task's best answer.

    The keywords are the options of `crowdeq pay`. A `ledger` file has the payments recorded in it by the time this
    returns, whether or not the result is saved: leave it out to see what would be paid.
    """
    options, purse = CrowdOptions(**reading), Purse(bonus, budget, fee, force, wage, fixed_pay)
    check_prior(prior)
    require(min_labels is None or min_labels >= 1, f"--min-labels must be 1 or more, not {min_labels}.")
    require(isinstance(ledger, str | PathLike | Ledger | None), "ledger: give a file's path.")
    draft, settings = read_settings(scenario, overrides)
    with open_ledger(ledger) if isinstance(ledger, str | PathLike) else nullcontext(ledger) as book:
        crowd = on_one_thread(read_crowd, labels, options)
        rule = on_one_thread(rule_for, crowd, settings, prior, min_labels)
        papers = on_one_thread(papers_for, crowd, rule, settings, purse, book)
        if book is not None and book is not ledger:  # whoever opened a ledger records its entry
            book.record()
    shares = None if prior is None else ",".join(map(str, np.atleast_1d(prior)))
    flags = {"--prior": shares} | purse.flags() | {"--min-labels": min_labels, "--ledger": book and book.path}
    rerun = ["crowdeq", "pay", *options.arguments(labels), "--scenario", "scenario.yaml"]
    rerun += [word for flag, value in flags.items() if value is not None for word in (flag, str(value))]
    reason = _why_not_rerunnable(rule.mechanism, options.rerunnable(labels), book)
    summary = papers.summary | {
        "warnings": papers.warnings,
        "rerunnable": reason is None,
        "not_rerunnable": reason,
        "rerun": shlex.join(rerun + ["--force"] * force + plugins.flags()),
        "settings": settings.model_dump(include={"seed", "mechanism"}),
    }
    own = {key: draft.data[key] for key in ("seed", "mechanism", "presets", "equilibrium") if key in draft.data}
    texts = {"scenario.yaml": dump({"name": crowd.name} | own)} | papers.texts
    return new_result("pay", crowd.name, summary, papers.tables, texts)


def _why_not_rerunnable(mechanism: Mechanism, from_files: bool, ledger: Ledger | None) -> str | None:
    if not from_files:
        return "a table came from a DataFrame, not from a file"
    if ledger is not None and len(ledger.entry):
        return "the ledger has recorded these labels, so they would not be paid again"
    return plugins.why_not_rerunnable([mechanism.score, mechanism.learner, *mechanism.references])
