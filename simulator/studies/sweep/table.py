"""A row per cell, priced from the stored simulations."""

from collections import defaultdict
from typing import Any

from simulator.equilibrium.closed_form import limit_critical_cost
from simulator.equilibrium.intervals import SIDES
from simulator.equilibrium.measurement import Measurement
from simulator.equilibrium.prices import price_of_effort
from simulator.equilibrium.verdict import Check
from simulator.runner import Progress
from simulator.scenario.grid import Grid
from simulator.scenario.scenario import Scenario
from simulator.scenario.template import spelled
from simulator.store.cells import CellStore
from simulator.studies.sweep.pieces import pieces_of

_NAN = float("nan")


def sweep_table(grid: Grid, dynamics: bool, store: CellStore, errors: dict[str, str], progress: Progress) -> Any:
    import pandas as pd

    numeric = {key for key, values in grid.axes.items() if all(type(value) in (int, float) for value in values)}
    columns: dict[str, list[Any]] = defaultdict(list)
    for number, point in enumerate(grid.points()):
        row = {k: v if k in numeric or isinstance(v, str) else spelled(v) for k, v in point.items()}
        row |= _figures(grid.cell(point), dynamics, store, errors)
        for name, value in row.items():
            columns[name] += [*[_NAN] * (number - len(columns[name])), _NAN if value is None else value]
        progress("Pricing every cell", number + 1, len(grid))
    return pd.DataFrame({name: values + [_NAN] * (len(grid) - len(values)) for name, values in columns.items()})


def _figures(cell: Scenario, dynamics: bool, store: CellStore, errors: dict[str, str]) -> dict[str, Any]:
    profiles = [profile.name for profile in cell.profiles]
    row: dict[str, Any] = {"status": "ok"}
    row |= dict.fromkeys(
        [*(f"verdict_{p}" for p in profiles), "critical_cost", "min_bonus", "machine_accuracy", "error"]
    )
    stored = {}
    for key, _, profile in pieces_of(cell, dynamics):
        if (content := store.get(key)) is None:
            return row | {"status": "error", "error": errors.get(key, "its inputs changed during the sweep")}
        stored[profile and profile.name] = profile, content
    checks = {p.name: Check(cell.game, p, Measurement.from_json(content)) for p, content in stored.values() if p}
    row |= price_of_effort(checks["effort"]) | {"machine_accuracy": checks["effort"].measurement.machine_accuracy[0]}
    if cell.game.minds_risk:
        row["risk_understated"] = float(any(check.strained.any() for check in checks.values()))
    limit, cost = limit_critical_cost(cell.game), cell.settings.workers[0].cost
    row["limit_excess_gain"] = None if limit is None else cost * (1 - cell.settings.equilibrium.tolerance) - limit
    for name in profiles:
        judged = checks[name]
        row |= {f"verdict_{name}": judged.verdict, f"best_response_{name}": judged.best_response}
        row |= {f"excess_gain_{name}{end}": judged.excess(side) for end, side in SIDES.items()}
        row[f"label_accuracy_{name}"] = judged.measurement.label_accuracy
        row[f"fallback_rate_{name}"] = judged.measurement.fallback_rate
    # How good the labels are once everyone has made the best reply to effort, where that was measured.
    reply = checks.get("effort" if checks["effort"].verdict == "holds" else checks["effort"].best_response)
    row["label_accuracy"] = reply and reply.measurement.label_accuracy
    for strategy in cell.game.deviations:
        if strategy != "effort":
            row |= {
                f"gain_to_{strategy}{end}": v for end, v in zip(SIDES, checks["effort"].gain_to(strategy), strict=True)
            }
    if dynamics:
        row |= {"outcome": stored[None][1]["outcome"], "end": stored[None][1]["end"]}
        row |= {f"final_{name}": share for name, share in stored[None][1]["final"].items()}
    return row
