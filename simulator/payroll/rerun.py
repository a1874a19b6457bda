"""The record by which a run can be repeated from its result folder."""

from dataclasses import dataclass

from simulator.payroll.ledger.book import Ledger
from simulator.payroll.money import MoneyOptions
from simulator.payroll.rule import RuleOptions
from simulator.payroll.run import PayRun
from simulator.scenario import plugins
from simulator.spelling import command_line
from simulator.summaries.common import Summary
from simulator.tables.options import CrowdOptions, Files

_SCENARIO_FILE = "scenario.yaml"


@dataclass(frozen=True)
class Rerun:
    summary: Summary  # the command, whether it would work, and the settings in force
    texts: dict[str, str]  # the scenario file that the command names


def rerun_of(
    run: PayRun,
    labels: Files,
    crowd_options: CrowdOptions,
    rule_options: RuleOptions,
    money_options: MoneyOptions,
    ledger: Ledger | None,
) -> Rerun:
    arguments, reading_options = crowd_options.for_rerun(labels)
    options = {
        **reading_options,
        "scenario": _SCENARIO_FILE,
        **rule_options.for_rerun(),
        **money_options.for_rerun(),
        "ledger": None if ledger is None else ledger.path,
        "plugin": plugins.loaded_paths(),
    }
    obstacle = _why_not_rerunnable(run, crowd_options.rerunnable(labels), ledger)
    summary: Summary = {
        "rerunnable": obstacle is None,
        "not_rerunnable": obstacle,
        "rerun": command_line("pay", arguments, options),
        "settings": rule_options.scenario.settings.model_dump(include={"seed", "mechanism"}),
    }
    return Rerun(summary, {_SCENARIO_FILE: rule_options.scenario.to_yaml(run.crowd.name)})


def _why_not_rerunnable(run: PayRun, came_from_files: bool, ledger: Ledger | None) -> str | None:
    if not came_from_files:
        return "a table came from a DataFrame, not from a file"
    if ledger is not None and len(ledger.entry):
        return "the ledger has recorded these labels, so they would not be paid again"
    mechanism = run.rule.mechanism
    return plugins.why_not_rerunnable([mechanism.score, mechanism.learner, *mechanism.references])
