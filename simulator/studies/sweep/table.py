"""The table sweep.csv. It has a row for each cell, which puts the cell's prices on the stored simulations."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, cast

from simulator.equilibrium.choices import leaving, searched_choice
from simulator.equilibrium.closed_form import limit_critical_cost
from simulator.equilibrium.intervals import LOWER, UPPER
from simulator.equilibrium.lead_curve import LeadCurve
from simulator.equilibrium.measurement import Measurement
from simulator.equilibrium.moves import LEAVE
from simulator.equilibrium.prices import effort_price
from simulator.equilibrium.verdict import Check, stays_at_a_loss
from simulator.market.profile import Profile
from simulator.runner import Progress
from simulator.scenario.grid import Grid
from simulator.scenario.scenario import Scenario
from simulator.scenario.template import spelled
from simulator.store.cells import CellStore
from simulator.studies.common import Row, prefixed
from simulator.studies.payoffs import effect_if_it_beats_effort
from simulator.studies.private_costs import private_cost_summary
from simulator.studies.sweep.pieces import pieces_of
from simulator.summaries.run import DynamicsSummary

if TYPE_CHECKING:
    import pandas as pd


def sweep_table(
    grid: Grid, dynamics: bool, store: CellStore, errors: dict[str, str], progress: Progress
) -> "pd.DataFrame":
    """`errors` says, by its key, why each piece failed that the store lacks."""
    import pandas as pd

    numeric_keys = {key for key, values in grid.axes.items() if all(map(_is_number, values))}
    # A large grid takes far less memory as columns than as rows. Cells need not all have the same columns.
    columns: dict[str, list[object]] = {}
    for number, point in enumerate(grid.points()):
        row = {**_settings(point, numeric_keys), **_figures(grid.cell(point), dynamics, store, errors)}
        for name, value in row.items():
            if name not in columns:
                columns[name] = [math.nan] * len(grid)
            if value is not None:
                columns[name][number] = value
        progress("Pricing every cell", number + 1, len(grid))
    return pd.DataFrame(columns)


def _is_number(value: object) -> bool:
    return type(value) in (int, float)  # isinstance would count True and False as numbers


def _settings(point: Mapping[str, object], numeric_keys: set[str]) -> Row:
    """The cell's varied values. A column holds either numbers or text, so lists and the like are written as YAML."""
    return {
        key: value if key in numeric_keys or isinstance(value, str) else spelled(value) for key, value in point.items()
    }


def _figures(cell: Scenario, dynamics: bool, store: CellStore, errors: dict[str, str]) -> Row:
    checks = {}
    last_columns: dict[str, object] = {}
    for piece in pieces_of(cell, dynamics):
        content = store.get(piece.key)
        if content is None:
            return _leading_columns(cell, error=errors.get(piece.key, "its inputs changed during the sweep"))
        if isinstance(piece.subject, Profile):
            checks[piece.subject.name] = Check(cell.game, piece.subject, Measurement.from_json(content))
        elif piece.subject == "curve":
            last_columns["share_effort"] = private_cost_summary(LeadCurve.from_json(content), cell.game)["share_effort"]
        else:
            last_columns |= _dynamics_columns(cast(DynamicsSummary, content))

    row = {**_leading_columns(cell, error=None), **_price_columns(cell, checks)}
    for profile in cell.profiles:
        row |= _profile_columns(checks[profile.name])
    row["label_accuracy"] = _accuracy_after_best_response(checks)
    return {**row, **_gain_columns(checks["effort"]), **last_columns}


def _leading_columns(cell: Scenario, error: str | None) -> Row:
    """The columns that every row begins with, even that of a failed cell. Their figures are filled in afterwards."""
    return {
        "status": "ok" if error is None else "error",
        **{f"verdict_{profile.name}": None for profile in cell.profiles},
        "critical_cost": None,
        "min_bonus": None,
        "machine_accuracy": None,
        "error": error,
    }


def _price_columns(cell: Scenario, checks: dict[str, Check]) -> Row:
    effort = checks["effort"]
    machine_accuracy, _standard_error = effort.measurement.machine_accuracy
    row = {**asdict(effort_price(effort)), "machine_accuracy": machine_accuracy}
    if cell.game.minds_risk:
        row["risk_understated"] = float(any(check.strained.any() for check in checks.values()))
    if any(stays_at_a_loss(check) for check in checks.values()):
        row["negative_utility"] = 1.0
    row["limit_excess_gain"] = _limit_excess_gain(cell)
    return row


def _limit_excess_gain(cell: Scenario) -> float | None:
    """What theory says that shirking gains beyond the tolerance, with very many tasks. It is zero on the boundary."""
    critical_cost = limit_critical_cost(cell.game)
    if critical_cost is None:
        return None
    cost = cell.settings.workers[0].cost
    return cost * (1 - cell.settings.equilibrium.tolerance) - critical_cost


def _profile_columns(check: Check) -> Row:
    profile = check.profile.name
    return {
        f"verdict_{profile}": check.verdict,
        f"best_response_{profile}": check.best_response,
        f"excess_gain_{profile}": check.excess(),
        f"excess_gain_{profile}_low": check.excess(LOWER),
        f"excess_gain_{profile}_high": check.excess(UPPER),
        f"label_accuracy_{profile}": check.measurement.label_accuracy,
        f"fallback_rate_{profile}": check.measurement.fallback_rate,
    }


def _accuracy_after_best_response(checks: dict[str, Check]) -> float | None:
    """How good the labels are once everyone has made the best response to effort, if that profile was measured."""
    effort = checks["effort"]
    played = "effort" if effort.verdict == "holds" else effort.best_response
    searched = searched_choice(effort)
    if searched is not None and played == searched.strategy:
        return searched.label_accuracy
    if played not in checks:
        return None
    return checks[played].measurement.label_accuracy


def _gain_columns(effort: Check) -> Row:
    """What a worker gains by each deviation from all-effort."""
    gains = {strategy: effort.gain_to(strategy) for strategy in effort.game.deviations if strategy != "effort"}
    if options := leaving(effort):
        gains[LEAVE] = max((option.gain, option.gain_low, option.gain_high) for option in options)

    row: dict[str, object] = {}
    for move, (gain, low, high) in gains.items():
        row[f"gain_to_{move}"] = gain
        row[f"gain_to_{move}_low"] = low
        row[f"gain_to_{move}_high"] = high
    if searched := searched_choice(effort):
        row["searched_share"] = searched.share
        row["searched_label_accuracy"] = searched.label_accuracy
        row["searched_effect"] = effect_if_it_beats_effort(effort)
    return row


def _dynamics_columns(dynamics: DynamicsSummary) -> Row:
    return {"outcome": dynamics["outcome"], "end": dynamics["end"], **prefixed("final", dynamics["final"])}
