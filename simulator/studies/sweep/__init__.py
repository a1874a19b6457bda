"""A scenario over a grid of settings. Each point of the grid is a *cell*.

The work is stored piece by piece, so that a sweep that was stopped can resume.
"""

import tempfile
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from simulator.equilibrium.verdict import fires_rarely
from simulator.runner import Progress, Runner
from simulator.scenario.grid import Grid, read_grid
from simulator.scenario.overrides import Overrides
from simulator.scenario.scenario import ScenarioSource, load
from simulator.spelling import option
from simulator.store.cells import CellStore
from simulator.store.folder import check_folder, claim
from simulator.store.lock import holding
from simulator.store.result import Result
from simulator.studies.common import rare_fallback_warning, result_of
from simulator.studies.sweep.cluster import on_cluster
from simulator.studies.sweep.pieces import Backlog, Finished, simulate
from simulator.studies.sweep.table import sweep_table
from simulator.summaries.sweep import SweepSummary

if TYPE_CHECKING:
    import pandas as pd


def sweep(
    scenario: ScenarioSource = "baseline",
    *,
    vary: Overrides | None = None,
    dynamics: bool = False,
    folder: str | PathLike[str] | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Check every cell of a grid. `vary` maps keys to lists or to texts such as "linspace(0, 1, 11)".

    Finished work is kept in `folder` and reused. `dry_run` only counts the cells and estimates the time.
    """
    scenario = load(scenario)
    runner = Runner(jobs, progress)
    grid = read_grid(scenario, vary)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch if folder is None else folder)
        check_folder(home, "sweep")
        if dry_run:
            return _dry_run(grid, dynamics, home, runner)
        with holding(home):
            return _real_run(grid, dynamics, home, runner, scheduler)


def _dry_run(grid: Grid, dynamics: bool, home: Path, runner: Runner) -> Result:
    backlog = Backlog(grid, dynamics, CellStore(home), runner.progress)
    summary: SweepSummary = {
        "axes": grid.axes,
        "cells": len(grid),
        "runs_dynamics": dynamics,
        "simulations": backlog.total,
        "to_run": backlog.pending,
        "seconds": backlog.estimated_seconds(runner.jobs),
        "dry_run": True,
    }
    return result_of("sweep", grid.as_scenario(), summary, {}, _warnings_about_settings(backlog))


def _real_run(grid: Grid, dynamics: bool, home: Path, runner: Runner, scheduler: str | None) -> Result:
    store = CellStore(home)
    backlog = Backlog(grid, dynamics, store, runner.progress)
    scenario = grid.as_scenario()
    finishing = _start(backlog, runner, scheduler)
    claim(home, "sweep")
    errors = {}
    for piece in finishing:
        if piece.error is None:
            store.put(piece.key, piece.content)
        else:
            errors[piece.key] = piece.error
    table = sweep_table(grid, dynamics, store, errors, runner.progress)

    failed = int((table["status"] == "error").sum())
    summary: SweepSummary = {"axes": grid.axes, "cells": len(grid), "runs_dynamics": dynamics, "failed": failed}
    warnings = _warnings_about_settings(backlog) + _warnings_about_figures(table)
    options = {"dynamics": bool(dynamics)}
    return result_of("sweep", scenario, summary, {"sweep": table}, warnings, options, parts=backlog.own_parts)


def _start(backlog: Backlog, runner: Runner, scheduler: str | None) -> Iterator[Finished]:
    """Simulate the missing pieces, here or on a cluster. They come back in the order in which they finish."""
    doing = f"Cells: {len(backlog.grid):,}. Simulations to run: {backlog.pending:,} of {backlog.total:,}"

    def report(done: int) -> None:
        runner.progress(doing, done, backlog.pending)

    report(0)
    if scheduler is not None:
        return on_cluster(scheduler, backlog.pieces(), report)
    calls = ((simulate, piece) for piece in backlog.pieces())
    return runner.stream(doing, calls, backlog.pending, ordered=False)


def _warnings_about_settings(backlog: Backlog) -> list[str]:
    warnings = [f"In some cells: {warning}" for warning in backlog.warnings]
    varies_dynamics = any(key.startswith("dynamics") for key in backlog.grid.axes)
    if varies_dynamics and not backlog.dynamics:
        warnings.append(f"A key of the dynamics is varied, but they run only with {option('dynamics', True)}.")
    return warnings


def _warnings_about_figures(table: "pd.DataFrame") -> list[str]:
    warnings = []
    fallback_rates = table.filter(like="fallback_rate")  # a column for each profile
    rare = int(fallback_rates.apply(fires_rarely).any(axis=1).sum())
    if rare:
        warnings.append(rare_fallback_warning(f"{rare:,} of the cells"))
    understated = int(table["risk_understated"].sum()) if "risk_understated" in table else 0
    if understated:
        warnings.append(f"In {understated:,} cells, a few worst batches decide the cost of risk, so it is understated.")
    if "negative_utility" in table:
        warnings.append(
            f"In {table['negative_utility'].count():,} of the cells, some workers have a negative utility, and the "
            "verdict assumes that they stay. Set workers.outside_option to 0 to let them leave."
        )
    return warnings
