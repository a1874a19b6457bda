"""The command to suggest after a study of a scenario."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from simulator.report.story import NextStep


def on_same_scenario(
    summary: Mapping[str, Any], purpose: str, command: str, overrides: Sequence[str] = ()
) -> NextStep | None:
    """A command on the result folder's scenario.yaml, or None if that file alone does not give the scenario."""
    if not summary["rerunnable"]:
        return None
    needed = summary.get("rerun_options", {})
    options = {"overrides": [*needed.get("overrides", []), *overrides], "plugin": needed.get("plugin")}
    return NextStep(purpose, command, [Path("scenario.yaml")], options)
