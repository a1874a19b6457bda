"""The cells of a sweep: every combination of some keys' values."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from simulator import limits
from simulator.errors import InputError, require
from simulator.scenario.axis import TOO_MANY_CELLS, axis_values
from simulator.scenario.draft import Draft
from simulator.scenario.errors import SettingError
from simulator.scenario.overrides import (
    FROM_SWEEP_BLOCK,
    Override,
    Overrides,
    key_path,
    origin_name,
    split_assignments,
)
from simulator.scenario.scenario import Scenario, build
from simulator.spelling import option


@dataclass(frozen=True)
class Grid:
    scenario: Scenario
    axes: dict[str, list[Any]]  # the values of each dotted key that is varied
    origin: str  # where the axes came from: the option "vary", or the file's sweep block

    def __len__(self) -> int:
        return _cell_count(self.axes)

    def points(self) -> Iterator[dict[str, Any]]:
        """Each cell's values, with the last key changing fastest."""
        for values in product(*self.axes.values()):
            yield dict(zip(self.axes, values, strict=True))

    def cell(self, point: Mapping[str, Any]) -> Scenario:
        """The scenario with the values of one point."""
        overrides = [Override(key_path(key, self.origin), value, self.origin) for key, value in point.items()]
        try:
            return build(self._draft_without_sweep.changed(overrides))
        except InputError as error:
            values = ", ".join(f"{key}={value}" for key, value in point.items())
            raise InputError(f"{error} (In the cell {values}.)") from error

    def as_scenario(self) -> Scenario:
        """The scenario with this grid as its `sweep:` block, in a form that reruns from any folder."""
        block = dict(self.axes)
        if "tasks.source" in block:
            block["tasks.source"] = [self._absolute_source(source) for source in block["tasks.source"]]
        if "mechanism.preset" in block:
            # In the file's mechanism section these keys would give way to each varied preset, so they become axes.
            for key, value in self.scenario.preset_overrides.items():
                block.setdefault(key, [value])
        return self.scenario.changed({"sweep": block})

    def _absolute_source(self, source: str) -> str:
        point = next(self.points()) | {"tasks.source": source}
        return self.cell(point).settings.tasks.source

    @cached_property
    def _draft_without_sweep(self) -> Draft:
        """A cell has no use for the `sweep:` block, and copying it for each would take quadratic time."""
        draft = self.scenario.draft
        content = {key: value for key, value in draft.content.items() if key != "sweep"}
        overrides = tuple(override for override in draft.overrides if override.path[0] != "sweep")
        return replace(draft, content=content, overrides=overrides)


def read_grid(scenario: Scenario, vary: Overrides | None) -> Grid:
    """The grid that `vary` gives or, without it, the scenario's `sweep:` block."""
    varied = list(vary.items()) if isinstance(vary, Mapping) else split_assignments(vary, "vary")
    if varied:
        try:
            return Grid(scenario, _read_axes(varied, "vary"), "vary")
        except SettingError as error:
            key = ".".join(key_path(error.path[-1], "vary"))
            raise InputError(f"{option('vary')} {key}: {error.problem}") from error

    block = scenario.settings.sweep
    if not block:
        example = option("vary", ["KEY=a,b,c"])
        raise InputError(f"Nothing to vary. Add {example}, or a sweep: block to the scenario.")
    with scenario.draft.locating_errors():
        return Grid(scenario, _read_axes(list(block.items()), FROM_SWEEP_BLOCK), FROM_SWEEP_BLOCK)


def _read_axes(varied: list[tuple[str, Any]], origin: str) -> dict[str, list[Any]]:
    axes: dict[str, list[Any]] = {}
    for written_key, written_values in varied:
        key = ".".join(key_path(written_key, origin))
        require(key not in axes, f"{origin_name(origin)} {key}: this key is varied twice. Give all its values at once.")
        try:
            axes[key] = axis_values(key, written_values)
            require(_cell_count(axes) <= limits.REPEATS, f"the grid is {TOO_MANY_CELLS}")
        except InputError as error:
            raise SettingError(("sweep", written_key), str(error)) from error
    return axes


def _cell_count(axes: dict[str, list[Any]]) -> int:
    return math.prod(len(values) for values in axes.values())
