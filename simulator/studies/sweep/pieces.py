"""The simulations that a grid needs. Each is a *piece*, and cells that differ only in prices share theirs."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean
from typing import Any, Literal

from simulator.equilibrium.dynamics import play
from simulator.equilibrium.lead_curve import measure_curve, most_batches
from simulator.equilibrium.measurement import measure, observe
from simulator.market.game import Game
from simulator.market.profile import Profile
from simulator.parallel import on_one_thread
from simulator.registry import Part
from simulator.runner import Progress
from simulator.scenario.grid import Grid
from simulator.scenario.private_costs import has_private_costs
from simulator.scenario.scenario import Scenario
from simulator.store.cells import CellStore, curve_key, dynamics_key, measurement_key
from simulator.studies.private_costs import private_cost_warnings, require_measurable
from simulator.studies.run import dynamics_summary

# A warning may quote a varied value, so a large grid could give thousands that say much the same.
_MOST_WARNINGS = 20

# A dry run must be quick, so it times about this many pieces, and only a few batches of each. A large batch takes
# long enough to be timed by itself.
_PIECES_TIMED = 12
_BATCHES_TIMED = 5
_LABELS_IN_A_LARGE_BATCH = 100_000


# A piece measures one profile, plays the dynamics, or measures the curve of effort's lead for private costs.
Subject = Profile | Literal["dynamics", "curve"]


@dataclass(frozen=True)
class Piece:
    key: str  # under which its result is stored
    game: Game
    subject: Subject


@dataclass(frozen=True)
class Finished:
    key: str
    content: dict[str, Any] = field(default_factory=dict)  # the JSON to store
    error: str | None = None

    @classmethod
    def failed(cls, key: str, error: Exception) -> "Finished":
        return cls(key, error=f"{type(error).__name__}: {error}")


def pieces_of(cell: Scenario, dynamics: bool) -> list[Piece]:
    """All-effort is always measured, because the prices in every row come from it."""
    game = cell.game
    profiles = [game.profile("effort"), *cell.profiles]
    pieces = [Piece(measurement_key(cell, profile), game, profile) for profile in profiles]
    if dynamics:
        pieces.append(Piece(dynamics_key(cell), game, "dynamics"))
    if has_private_costs(game):
        pieces.append(Piece(curve_key(cell), game, "curve"))
    return pieces


def simulate(piece: Piece) -> Finished:
    """An error is returned with the piece, because raising it would stop all the others."""
    try:
        return Finished(piece.key, _content(piece.game, piece.subject))
    except Exception as error:
        return Finished.failed(piece.key, error)


def _content(game: Game, subject: Subject) -> dict[str, Any]:
    if isinstance(subject, Profile):
        return measure(game, subject).to_json()
    if subject == "curve":
        return measure_curve(game).to_json()
    history = play(game, game.dynamics.start) if game.dynamics.rounds else None
    return dict(dynamics_summary(game, history))


class Backlog:
    """The pieces that a grid needs and the store lacks.

    Making one builds every cell, so a bad cell is refused before anything is simulated. A grid's cells may not all fit
    in memory, so only keys are kept, and the cells are built again when their pieces are wanted.
    """

    def __init__(self, grid: Grid, dynamics: bool, store: CellStore, progress: Progress) -> None:
        self.grid = grid
        self.dynamics = dynamics
        self.warnings: list[str] = []  # the cells' distinct warnings
        self.own_parts: list[Part] = []  # the parts of a user's own that any cell uses
        self._needed: set[str] = set()
        self._missing: set[str] = set()
        for done, point in enumerate(grid.points(), 1):
            self._add(grid.cell(point), store)
            progress("Checking every cell", done, len(grid))

    def _add(self, cell: Scenario, store: CellStore) -> None:
        if has_private_costs(cell.game):
            require_measurable(cell)
        if len(self.warnings) < _MOST_WARNINGS:
            self.warnings += [warning for warning in _warnings_of(cell) if warning not in self.warnings]
        self.own_parts += [part for part in cell.game.own_parts if part not in self.own_parts]
        for piece in pieces_of(cell, self.dynamics):
            if piece.key not in self._needed:
                self._needed.add(piece.key)
                if store.get(piece.key) is None:
                    self._missing.add(piece.key)

    @property
    def total(self) -> int:
        return len(self._needed)

    @property
    def pending(self) -> int:
        return len(self._missing)

    def pieces(self) -> Iterator[Piece]:
        """Each missing piece, once."""
        waiting = set(self._missing)
        for point in self.grid.points():
            if not waiting:
                return
            for piece in pieces_of(self.grid.cell(point), self.dynamics):
                if piece.key in waiting:
                    waiting.remove(piece.key)
                    yield piece

    def estimated_seconds(self, jobs: int) -> float:
        """How long the missing pieces would take, from timing a sample that is spread evenly over them."""
        stride = self.pending // _PIECES_TIMED
        # Cells often have two or four profiles, and an even stride would keep landing on the same one.
        if stride % 2 == 0:
            stride += 1
        sample = islice(self.pieces(), 0, None, stride)
        seconds = [on_one_thread(_estimated_seconds, piece) for piece in sample]
        if not seconds:
            return 0.0
        return fmean(seconds) * self.pending / min(jobs, self.pending)


def _warnings_of(cell: Scenario) -> list[str]:
    if has_private_costs(cell.game):
        return cell.warnings + private_cost_warnings(cell.game)
    return cell.warnings


def _estimated_seconds(piece: Piece) -> float:
    game = piece.game
    if isinstance(piece.subject, Profile):
        return game.precision.replications * _seconds_per_batch(game, piece.subject)
    batches_in_dynamics = (game.dynamics.rounds + 1) * game.dynamics.samples
    batches = most_batches(game) if piece.subject == "curve" else batches_in_dynamics
    return batches * _seconds_per_batch(game, game.profile("effort"))


def _seconds_per_batch(game: Game, profile: Profile) -> float:
    batches = _BATCHES_TIMED if game.label_count < _LABELS_IN_A_LARGE_BATCH else 1
    # The first batch pays for imports and caches, so it is played before the clock starts.
    observe(game, [(profile, None)], range(1))
    start = time.perf_counter()
    observe(game, [(profile, None)], range(batches))
    return (time.perf_counter() - start) / batches
