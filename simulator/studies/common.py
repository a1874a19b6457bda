"""What the studies of a scenario share: choosing presets, and recording how to rerun."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from simulator.errors import InputError, require
from simulator.registry import Part
from simulator.scenario import plugins
from simulator.scenario.draft import read_overrides
from simulator.scenario.scenario import Scenario, build
from simulator.spelling import command_line
from simulator.store.frames import frame
from simulator.store.result import Result, new_result
from simulator.world.tasks import TableTasks

Names = str | Sequence[str] | None
Rows = list[dict[str, Any]]


def listed(names: str | Sequence[str], flag: str) -> list[str]:
    found = [name.strip() for name in (names.split(",") if isinstance(names, str) else names) if name.strip()]
    require(found, f"{flag} is empty. Give names with commas between them.")
    return list(dict.fromkeys(found))


def under_presets(scenario: Scenario, names: Names) -> dict[str, Scenario]:
    """The scenario under each named preset or, with none named, as it stands."""
    if names is None:
        return {scenario.settings.mechanism.preset: scenario}
    variants = [_under(scenario, name) for name in listed(names, "--mechanisms")]
    return {variant.settings.mechanism.preset: variant for variant in variants}


def under_all_presets(scenario: Scenario, names: Names) -> tuple[dict[str, Scenario], dict[str, str]]:
    """The same, but with none named, under every preset that can apply. Also says why each other was skipped."""
    if names is not None:
        return under_presets(scenario, names), {}
    variants, skipped = {}, {}
    for name in scenario.presets:
        try:
            variants[name] = _under(scenario, name)
        except InputError as error:
            skipped[name] = str(error).split(": ", 2)[-1]
    return variants, skipped


def skipped_warnings(skipped: dict[str, str]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in skipped.items():
        by_reason.setdefault(reason, []).append(name)
    return [f"Skipped {', '.join(names)}, which cannot apply here: {reason}" for reason, names in by_reason.items()]


def _under(scenario: Scenario, preset: str) -> Scenario:
    return build(scenario.draft.changed(read_overrides({"mechanism.preset": preset}, "--mechanisms")))


def warnings_of(variants: dict[str, Scenario]) -> list[str]:
    """Each warning once, with the presets that it is about unless that is all of them."""
    about: dict[str, list[str]] = {}
    for name, scenario in variants.items():
        for warning in scenario.warnings:
            about.setdefault(warning, []).append(name)
    return [text if len(names) == len(variants) else f"{', '.join(names)}: {text}" for text, names in about.items()]


def parts_of(variants: dict[str, Scenario]) -> list[Part]:
    return [part for scenario in variants.values() for part in scenario.game.own_parts]


def joined(names: Names) -> str | None:
    """Names as one text with commas between them, which is how a command line takes them."""
    if names is None:
        return None
    return ",".join(listed(names, "--mechanisms"))


def mechanisms_option(names: Names) -> list[str]:
    return [] if names is None else ["--mechanisms", ",".join(listed(names, "--mechanisms"))]


def result_of(
    command: str,
    scenario: Scenario,
    summary: Mapping[str, object],
    tables: dict[str, Any],
    warnings: Iterable[str],
    options: Mapping[str, object] | Sequence[str] = (),
    texts: dict[str, str] | None = None,
    parts: Iterable[Part] = (),
) -> Result:
    """`tables` holds lists of rows or DataFrames, `options` the flags that a rerun needs, and `parts` those of a
    user's own that the study used beyond the scenario's."""
    import pandas as pd

    game, source = scenario.game, scenario.game.world.source
    reason = plugins.why_not_rerunnable([*game.own_parts, *parts])
    if isinstance(options, Mapping):
        rerun = shlex.split(command_line(command, ["scenario.yaml"], options))
    else:
        rerun = ["crowdeq", command, "scenario.yaml", *options]
    if command not in ("run", "sweep"):
        # In the file, these keys would give way to a preset chosen from outside.
        rerun += [
            word for key, value in scenario.draft.preset_overrides.items() for word in ("--set", f"{key}={value}")
        ]
    rerun += plugins.flags()
    record = {
        "warnings": list(dict.fromkeys(warnings)),
        "rerunnable": reason is None,
        "rerun": None if reason else shlex.join(rerun),
        "not_rerunnable": reason,
        "learner": game.mechanism.learner.description,
        "table_digest": source.digest if isinstance(source, TableTasks) else None,
        "classes": source.names,
        "settings": scenario.to_dict(),
    }
    note = f"# Not rerunnable: {' '.join(reason.split())}.\n" if reason else ""
    frames = {stem: table if isinstance(table, pd.DataFrame) else frame(table) for stem, table in tables.items()}
    return new_result(
        command,
        scenario.name,
        dict(summary) | record,
        frames,
        {"scenario.yaml": note + scenario.to_yaml()} | (texts or {}),
    )
