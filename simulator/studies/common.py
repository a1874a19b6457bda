"""Making the Result of a study of a scenario, with the record by which anyone can run it again."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from simulator.registry import Part
from simulator.scenario import plugins
from simulator.scenario.scenario import Scenario
from simulator.spelling import command_line
from simulator.store.frames import frame
from simulator.store.result import Result, new_result
from simulator.summaries.common import ScenarioSummary
from simulator.world.tasks import TableTasks

if TYPE_CHECKING:
    import pandas as pd

Row = Mapping[str, object]  # a row of any table, from each column's name to its value

_SCENARIO_FILE = "scenario.yaml"


def result_of(
    command: str,
    scenario: Scenario,
    summary: Mapping[str, object],
    tables: Mapping[str, "Sequence[Row] | pd.DataFrame"],
    warnings: Iterable[str],
    options: Mapping[str, object] | None = None,
    texts: Mapping[str, str] | None = None,
    parts: Iterable[Part] = (),
) -> Result:
    """Add to a study's own summary, tables and texts what every study of a scenario records.

    `options` holds the keywords that a rerun needs. `parts` holds any parts of a user's own that the study used and
    the scenario does not.
    """
    game = scenario.game
    source = game.world.source
    not_rerunnable = plugins.why_not_rerunnable([*game.own_parts, *parts])
    rerun_options = _rerun_options(command, scenario)
    rerun = command_line(command, [_SCENARIO_FILE], {**(options or {}), **rerun_options})
    record: ScenarioSummary = {
        "warnings": list(dict.fromkeys(warnings)),
        "rerunnable": not_rerunnable is None,
        "rerun": None if not_rerunnable else rerun,
        "rerun_options": rerun_options,
        "not_rerunnable": not_rerunnable,
        "learner": game.mechanism.learner.description,
        "table_digest": source.digest if isinstance(source, TableTasks) else None,
        "classes": list(source.names),
        "settings": scenario.to_dict(),
    }
    if "strategies" not in summary:  # `equilibria` also lists those that only a fixed group plays
        record["strategies"] = game.deviations
    frames = {stem: frame(table) if isinstance(table, Sequence) else table for stem, table in tables.items()}
    files = {_SCENARIO_FILE: _scenario_file(scenario, not_rerunnable), **(texts or {})}
    return new_result(command, scenario.name, {**summary, **record}, frames, files)


def _rerun_options(command: str, scenario: Scenario) -> dict[str, list[str]]:
    """What a command needs besides scenario.yaml to have the same scenario."""
    overrides = []
    if command not in ("run", "sweep"):
        # The other commands may choose presets. A key in the file gives way to such a choice, and an override does not.
        overrides = [f"{key}={value}" for key, value in scenario.preset_overrides.items()]
    return {"overrides": overrides, "plugin": plugins.loaded_paths()}


def _scenario_file(scenario: Scenario, not_rerunnable: str | None) -> str:
    if not_rerunnable is None:
        return scenario.to_yaml()
    on_one_line = " ".join(not_rerunnable.split())
    return f"# Not rerunnable: {on_one_line}.\n{scenario.to_yaml()}"


def rare_fallback_warning(where: str) -> str:
    return (
        f"In {where}, only a few batches needed the fallback, which is the rule for labels that look like noise. "
        "Intervals there may be too narrow, so raise equilibrium.replications."
    )


def prefixed(prefix: str, values: Mapping[str, object]) -> Row:
    """Part of a row with a column for each name. With the prefix "share", "effort" becomes the column share_effort."""
    return {f"{prefix}_{name}": value for name, value in values.items()}
