"""Crowds in which some workers play one other strategy and the rest make an effort.

Groups are never averaged: effort must pull every deviator, and a coalition must pay every member.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simulator.arrays import TIE, Floats, Ints
from simulator.equilibrium.intervals import SIDES, critical_value, standard_error
from simulator.equilibrium.table import PayoffTable
from simulator.equilibrium.verdict import Check
from simulator.market.game import Game
from simulator.market.profile import Profile, whole_workers

_SIZES = 20  # of the deviating part: every size, or this many in a larger crowd
_FULL_CURVES, _FEWEST = 4, 10  # more curves than this share the replications, down to the fewest


@dataclass(frozen=True)
class Point:
    """So many workers play `strategy`. The fields are the columns of tipping.csv."""

    strategy: str
    deviators: int
    effort_share: float  # among free workers
    pull: float  # effort's lead over the best other choice, for the deviators who are hardest to win back
    pull_low: float
    pull_high: float
    joint_gain: float  # over all-effort, for the member of the best coalition who is least keen
    joint_gain_low: float
    joint_gain_high: float
    tolerance: float  # that member's
    hardest_group: str
    members: str  # of that coalition


def free_workers(game: Game) -> int:
    return sum(group.count for group in game.groups if not group.plays)


def curves(table: PayoffTable, strategies: Sequence[str], replications: int) -> dict[str, list[Point]]:
    """For each strategy, from one deviator to all."""
    game = table.game
    sizes = sorted({round(size) for size in np.linspace(1, free_workers(game), _SIZES)})
    parties = {size: _parties(game, size) for size in sizes}
    count = len(strategies) * max(map(len, parties.values()))
    replications = min(replications, max(replications * _FULL_CURVES // count, _FEWEST))
    profiles = {
        (name, size): [_deviating(game, name, party) for party in parties[size]]
        for name in strategies
        for size in sizes
    }
    wanted = [game.profile("effort"), *(profile for some in profiles.values() for profile in some)]
    checks = dict(zip(wanted, table.checks(wanted, replications, "Finding tipping points"), strict=True))
    together = len(wanted) - 1
    return {
        name: [_point(name, checks[wanted[0]], [checks[p] for p in profiles[name, n]], together) for n in sizes]
        for name in strategies
    }


def _parties(game: Game, size: int) -> list[Ints]:
    """Who deviates [G]: all groups in proportion, or one group before the others."""
    counts = np.array([group.count for group in game.groups]) * game.free
    found = [whole_workers(counts, size)]
    for index in np.flatnonzero(game.free):
        first = np.minimum(counts, size) * (np.arange(len(counts)) == index)
        found.append(first + (whole_workers(counts - first, size - first.sum()) if size > first.sum() else 0))
    return list(np.unique(found, axis=0))


def _deviating(game: Game, strategy: str, party: Ints) -> Profile:
    counts = np.array(game.profile("effort").counts)
    counts[:, game.names.index("effort")] -= party
    counts[:, game.names.index(strategy)] += party
    return Profile.of(counts)


def _bounds(samples: Floats, confidence: float, together: int = 1) -> Floats:
    """[3, ...]: the mean, and its lower and upper bounds."""
    margin = critical_value(confidence, len(samples), together) * standard_error(samples)
    return np.array([samples.mean(axis=0) + side * margin for side in SIDES.values()])


def _point(strategy: str, start: Check, checks: Sequence[Check], together: int) -> Point:
    """`checks` has one profile for each party of this size, and `start` is all-effort."""
    game, confidence = start.game, start.game.precision.confidence
    effort, own = game.names.index("effort"), game.names.index(strategy)
    rivals = [game.names.index(name) for name in game.deviations if name != "effort"]
    pulls, coalitions = list[tuple[Floats, int]](), []
    for check in checks:
        roles = np.flatnonzero((check.measurement.own == own) & game.free[check.group])
        groups, utility, tolerance = check.group[roles], (check.worths - check.costs)[:, roles], check.tolerance[roles]
        # Leaving takes a lead beyond the tolerance; beating any other choice takes only a lead.
        lead = utility[..., [effort]] - utility[..., rivals] - tolerance * np.equal(rivals, own)
        pulls += zip(_bounds(lead, confidence).min(axis=2).T, groups, strict=True)
        gain = _bounds(utility[..., own] - (start.worths - start.costs)[:, groups, effort], confidence, together)
        least = int((gain[1] - tolerance[:, 0]).argmin())
        party = {game.groups[g].name: int(n) for g, n in zip(groups, check.profile.roles[2][roles], strict=True)}
        coalitions.append((gain[:, least], float(tolerance[least, 0]), party))
    pull, pull_low, pull_high = np.min([bounds for bounds, _ in pulls], axis=0)
    hardest = game.groups[min(pulls, key=lambda found: found[0][0])[1]].name
    (joint, low, high), allowed, party = max(coalitions, key=lambda found: found[0][1] - found[1])
    size, members = sum(party.values()), " + ".join(f"{count} {name}" for name, count in party.items())
    share = 1 - size / free_workers(game)
    return Point(strategy, size, share, pull, pull_low, pull_high, joint, low, high, allowed, hardest, members)


def tipping_share(curve: Sequence[Point], pull: str = "pull") -> float | None:
    """The least share of effort at and above which the rest are pulled in, by the pull or one of its bounds."""
    share = None
    for point in curve:
        if getattr(point, pull) <= TIE:
            break
        share = point.effort_share
    return share


def smallest_coalition(points: Sequence[Point]) -> Point | None:
    gaining = [point for point in points if point.joint_gain_low > point.tolerance + TIE]
    return min(gaining, key=lambda point: (point.deviators, -point.joint_gain), default=None)
