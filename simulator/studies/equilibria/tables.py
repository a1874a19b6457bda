"""The tables equilibria.csv and mixed.csv. A row says who plays what, and then what comes of it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING

import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.equilibrium.bonuses import bonus_range
from simulator.equilibrium.intervals import LOWER, UPPER
from simulator.equilibrium.mixed import MixedEquilibrium
from simulator.equilibrium.pure import PureEquilibrium
from simulator.equilibrium.space import Space
from simulator.equilibrium.verdict import Check
from simulator.market.game import Game
from simulator.store.frames import frame
from simulator.studies.common import Row
from simulator.studies.payoffs import bonus_bounds

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class _Figures:
    """The columns that both tables have, after those that say who plays what."""

    verdict: str  # holds or inconclusive
    max_gain: float  # by the most tempting deviation
    label_accuracy: float
    pay: float  # per label
    utility: float  # what is left of the pay to a free worker, after costs
    stable: bool
    ties: str | None  # the other strategies that a worker is not shown to lose by


@dataclass(frozen=True)
class _PureFigures(_Figures):
    family: int  # equilibria that differ by one worker's move share a number
    bonus_from: float | None
    bonus_to: float | None
    replications: int


@dataclass(frozen=True)
class _MixedFigures(_Figures):
    continuum: bool  # whether the mix is one of a stretch of mixes that are all equilibria
    share_margin: float  # half the width of the widest share's interval


def pure_table(game: Game, equilibria: Sequence[PureEquilibrium]) -> "pd.DataFrame":
    columns = _play_columns(game, "count")
    rows = []
    for equilibrium in equilibria:
        group_counts = np.array(equilibrium.check.profile.counts)
        who_plays = _who_plays(columns, group_counts.sum(axis=0), group_counts)
        rows.append({**who_plays, **asdict(_pure_figures(equilibrium))})
    return frame(rows, _headings(columns, _PureFigures))


def mixed_table(game: Game, equilibria: Sequence[MixedEquilibrium]) -> "pd.DataFrame":
    columns = _play_columns(game, "share")
    group_sizes = Space.of(game).sizes
    rows = []
    for equilibrium in equilibria:
        crowd_shares = group_sizes @ equilibrium.shares / game.worker_count
        who_plays = _who_plays(columns, crowd_shares, equilibrium.shares)
        rows.append({**who_plays, **asdict(_mixed_figures(game, equilibrium))})
    return frame(rows, _headings(columns, _MixedFigures))


def strategy_names(game: Game, chosen: Bools) -> list[str]:
    return [name for name, is_chosen in zip(game.names, chosen, strict=True) if is_chosen]


@dataclass(frozen=True)
class _PlayColumn:
    """A column that says how many workers play one strategy, such as count_effort or share_experts.shirk."""

    heading: str
    strategy: int
    group: int | None = None  # None for the whole crowd


def _play_columns(game: Game, prefix: str) -> list[_PlayColumn]:
    """The whole crowd's columns and then, if there are several groups, each group's."""
    is_open = Space.of(game).open  # [group, strategy]
    open_to_someone = np.flatnonzero(is_open.any(axis=0)).tolist()
    columns = [_PlayColumn(f"{prefix}_{game.names[strategy]}", strategy) for strategy in open_to_someone]
    if len(game.groups) > 1:
        for group, strategy in np.argwhere(is_open).tolist():
            heading = f"{prefix}_{game.groups[group].name}.{game.names[strategy]}"
            columns.append(_PlayColumn(heading, strategy, group))
    return columns


def _who_plays(columns: list[_PlayColumn], of_crowd: Floats | Ints, of_groups: Floats | Ints) -> Row:
    """Fill these columns from the counts or shares of the crowd [strategy] and of its groups [group, strategy]."""
    row = {}
    for column in columns:
        amounts = of_crowd if column.group is None else of_groups[column.group]
        row[column.heading] = amounts[column.strategy]
    return row


def _headings(columns: list[_PlayColumn], figures: type[_Figures]) -> list[str]:
    """A table needs its headings spelled out, because it may have no rows."""
    return [column.heading for column in columns] + [field.name for field in fields(figures)]


def _pure_figures(equilibrium: PureEquilibrium) -> _PureFigures:
    check = equilibrium.check
    # One that holds is given the bonuses at which it holds. An inconclusive one gets those at which it does not fail.
    side = UPPER if equilibrium.verdict == "holds" else LOWER
    bounds = bonus_bounds(bonus_range(check, side))
    return _PureFigures(
        verdict=equilibrium.verdict,
        max_gain=check.best_gain,
        label_accuracy=check.measurement.label_accuracy,
        pay=_pay(check),
        utility=_utility(check),
        stable=equilibrium.stable,
        ties=_ties_in_words(check.game, equilibrium.ties),
        family=equilibrium.family,
        bonus_from=bounds.get("bonus_from"),
        bonus_to=bounds.get("bonus_to"),
        replications=check.measurement.replications,
    )


def _mixed_figures(game: Game, equilibrium: MixedEquilibrium) -> _MixedFigures:
    """A mix is not simulated itself. Its figures are weighted means over the pure profiles that stand for it."""
    checks = equilibrium.checks
    weights = equilibrium.weights
    unplayed = Space.of(game).open & (equilibrium.shares == 0)  # [group, strategy]
    ties = (equilibrium.best & unplayed).any(axis=0)
    return _MixedFigures(
        verdict=equilibrium.verdict,
        max_gain=round(equilibrium.max_gain, 6),  # smaller gains are only the solver's rounding
        label_accuracy=float(weights @ [check.measurement.label_accuracy for check in checks]),
        pay=float(weights @ [_pay(check) for check in checks]),
        utility=float(weights @ [_utility(check) for check in checks]),
        stable=equilibrium.stable,
        ties=_ties_in_words(game, ties),
        continuum=equilibrium.continuum,
        share_margin=equilibrium.share_margin,
    )


def _pay(check: Check) -> float:
    """What the requester pays per label."""
    return float(check.game.contract.pay(np.array(check.measurement.score_per_label)))


def _utility(check: Check) -> float:
    """The mean utility per label of the workers who are free to choose."""
    groups, strategies, sizes = check.profile.roles
    utility_by_role = check.utility[np.arange(len(strategies)), strategies]
    free_workers_by_role = np.where(check.game.free[groups], sizes, 0)
    return float(np.average(utility_by_role, weights=free_workers_by_role))


def _ties_in_words(game: Game, ties: Bools) -> str | None:
    if not ties.any():
        return None
    return " + ".join(strategy_names(game, ties))
