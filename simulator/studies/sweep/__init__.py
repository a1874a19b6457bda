"""A scenario over a grid of settings, stored piece by piece so that it can resume."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any

from simulator.equilibrium.verdict import fires_rarely
from simulator.runner import Progress, Runner
from simulator.scenario.draft import Overrides
from simulator.scenario.grid import read_grid
from simulator.scenario.scenario import ScenarioSource, load
from simulator.store.cells import CellStore
from simulator.store.folder import check_folder, claim
from simulator.store.lock import holding
from simulator.store.result import Result
from simulator.studies.common import result_of
from simulator.studies.sweep.cluster import on_cluster
from simulator.studies.sweep.pieces import Backlog, Finished, work
from simulator.studies.sweep.table import sweep_table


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
    scenario, runner = load(scenario), Runner(jobs, progress)
    grid = read_grid(scenario, vary)
    summary: dict[str, Any] = {"axes": grid.axes, "cells": len(grid), "runs_dynamics": dynamics}
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as held:
        home = Path(scratch if folder is None else folder)
        check_folder(home, "sweep")
        if not dry_run:
            held.enter_context(holding(home))
        store = CellStore(home)
        backlog = Backlog(grid, dynamics, store, runner.progress)
        recorded, warnings = grid.as_scenario(), list(backlog.warnings)
        if not dynamics and any(key.startswith("dynamics") for key in grid.axes):
            warnings.append("A key of the dynamics is varied, but they run only with --dynamics.")
        if dry_run:
            summary |= {
                "simulations": backlog.total,
                "to_run": backlog.pending,
                "seconds": backlog.seconds(runner.jobs),
            }
            return result_of("sweep", recorded, summary | {"dry_run": True}, {}, warnings)
        doing = f"Cells: {len(grid):,}. Simulations to run: {backlog.pending:,} of {backlog.total:,}"
        runner.progress(doing, 0, backlog.pending)
        finished: Iterator[Finished]
        if scheduler is None:
            finished = runner.stream(
                doing, ((work, *piece) for piece in backlog.pieces()), backlog.pending, ordered=False
            )
        else:
            finished = on_cluster(
                scheduler, backlog.pieces(), lambda done: runner.progress(doing, done, backlog.pending)
            )
        claim(home, "sweep")
        errors = {}
        for key, content, error in finished:
            if error is None:
                store.put(key, content)
            else:
                errors[key] = error
        table = sweep_table(grid, dynamics, store, errors, runner.progress)
    summary["failed"] = int((table["status"] == "error").sum())
    if rare := int(table.filter(like="fallback_rate").apply(fires_rarely).any(axis=1).sum()):
        warnings.append(f"The fallback fired rarely in {rare:,} cells, so intervals there may be too narrow.")
    if strained := int(table.filter(like="risk_understated").sum().sum()):
        warnings.append(f"In {strained:,} cells, a few worst batches decide the cost of risk, so it is understated.")
    return result_of(
        "sweep", recorded, summary, {"sweep": table}, warnings, ["--dynamics"] * dynamics, parts=backlog.own_parts
    )
