"""The simulations that a grid needs. Cells that differ only in prices share them."""

import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

from simulator.equilibrium.dynamics import play
from simulator.equilibrium.measurement import measure, observe
from simulator.market.game import Game
from simulator.market.profile import Profile
from simulator.parallel import on_one_thread
from simulator.registry import Part
from simulator.runner import Progress
from simulator.scenario.grid import Grid
from simulator.scenario.scenario import Scenario
from simulator.store.cells import CellStore, dynamics_key, measurement_key
from simulator.studies.run import dynamics_summary

Piece = tuple[str, Game, Profile | None]  # a key, and a profile to measure or None for the dynamics
Finished = tuple[str, dict[str, Any], str | None]  # the key, what to store, and why it failed if it did
_MOST_WARNINGS = 20


def pieces_of(cell: Scenario, dynamics: bool) -> list[Piece]:
    game = cell.game
    pieces: list[Piece] = [(measurement_key(cell, p), game, p) for p in (game.profile("effort"), *cell.profiles)]
    return [*pieces, (dynamics_key(cell), game, None)] if dynamics else pieces


def work(key: str, game: Game, profile: Profile | None) -> Finished:
    """An error is returned, since raising it would stop the other pieces."""
    try:
        if profile is None:
            return key, dynamics_summary(game, play(game, game.dynamics.start) if game.dynamics.rounds else None), None
        return key, measure(game, profile).to_json(), None
    except Exception as error:
        return key, {}, f"{type(error).__name__}: {error}"


class Backlog:
    """Checks every cell, and notes which simulations the store lacks. It keeps keys, never cells."""

    def __init__(self, grid: Grid, dynamics: bool, store: CellStore, progress: Progress) -> None:
        self.grid, self.dynamics = grid, dynamics
        self.warnings: dict[str, None] = {}
        self.own_parts: dict[Part, None] = {}
        self._missing: dict[str, bool] = {}
        for done, point in enumerate(grid.points(), 1):
            cell = grid.cell(point)
            if len(self.warnings) < _MOST_WARNINGS:
                self.warnings |= dict.fromkeys(f"In some cells: {text}" for text in cell.warnings)
            self.own_parts |= dict.fromkeys(cell.game.own_parts)
            for key, _, _ in pieces_of(cell, dynamics):
                if key not in self._missing:
                    self._missing[key] = store.get(key) is None
            progress("Checking every cell", done, len(grid))
        self.total, self.pending = len(self._missing), sum(self._missing.values())

    def pieces(self) -> Iterator[Piece]:
        waiting = {key for key, missing in self._missing.items() if missing}
        for point in self.grid.points():
            if not waiting:
                return
            for piece in pieces_of(self.grid.cell(point), self.dynamics):
                if piece[0] in waiting:
                    waiting.remove(piece[0])
                    yield piece

    def seconds(self, jobs: int) -> float:
        """From timing a few batches of up to a dozen of the simulations."""
        # An odd stride does not keep landing on the same one of two or four profiles.
        times = [on_one_thread(_time, *piece) for piece in islice(self.pieces(), 0, None, self.pending // 12 | 1)]
        return sum(times) / len(times) * self.pending / min(jobs, self.pending) if times else 0.0


def _time(key: str, game: Game, profile: Profile | None) -> float:
    played, tried = [(profile or game.profile("effort"), None)], 5 if game.label_count < 100_000 else 1
    observe(game, played, range(1))  # imports and warms up
    start = time.perf_counter()
    observe(game, played, range(tried))
    batches = game.precision.replications if profile else (game.dynamics.rounds + 1) * game.dynamics.samples
    return (time.perf_counter() - start) / tried * batches
