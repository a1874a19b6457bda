"""The record by which a run can be repeated from its result folder."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from simulator.payroll.ledger.book import Ledger
from simulator.payroll.money import MoneyOptions
from simulator.payroll.rule import RuleOptions
from simulator.payroll.run import PayRun
from simulator.scenario import plugins
from simulator.spelling import command_line
from simulator.summaries.pay import Invocation, RerunPart
from simulator.tables.options import CrowdOptions, Files

_SCENARIO_FILE = "scenario.yaml"


@dataclass(frozen=True)
class Rerun:
    summary: RerunPart  # the command, whether it would work, and the settings in force
    texts: dict[str, str]  # the scenario file that the command names


def rerun_of(
    run: PayRun,
    labels: Files,
    crowd_options: CrowdOptions,
    rule_options: RuleOptions,
    money_options: MoneyOptions,
    ledger: Ledger | None,
) -> Rerun:
    files, reading_options = crowd_options.for_rerun(labels)
    options = {
        **rule_options.for_rerun(),
        **money_options.for_rerun(),
        "ledger": None if ledger is None else os.fspath(ledger.path),
        "plugin": [os.fspath(path) for path in plugins.loaded_paths()],
    }
    came_from_files = crowd_options.rerunnable(labels)
    invocation = Invocation(labels=files, reading=reading_options, options=_given(options))
    obstacle = _why_not_rerunnable(run, came_from_files, ledger)
    summary: RerunPart = {
        "rerunnable": obstacle is None,
        "not_rerunnable": obstacle,
        "rerun": command_line("pay", files, {**reading_options, "scenario": _SCENARIO_FILE, **options}),
        "settings": rule_options.scenario.settings.model_dump(include={"seed", "mechanism"}),
        "invocation": invocation if came_from_files else None,
    }
    return Rerun(summary, {_SCENARIO_FILE: rule_options.scenario.to_yaml(run.crowd.name)})


def _given(options: Mapping[str, object]) -> dict[str, object]:
    return {keyword: value for keyword, value in options.items() if value is not None and value is not False}


def _why_not_rerunnable(run: PayRun, came_from_files: bool, ledger: Ledger | None) -> str | None:
    if not came_from_files:
        return "a table came from a DataFrame, not from a file"
    if ledger is not None and len(ledger.entry):
        return "the ledger has recorded these labels, so they would not be paid again"
    mechanism = run.rule.mechanism
    return plugins.why_not_rerunnable([mechanism.score, mechanism.learner, *mechanism.references])
