"""Crowds in which some workers, the *deviators*, play one other strategy and the rest make an effort.

Two questions are asked of each such crowd. Does effort *pull* the deviators back, one at a time? And do they gain
jointly, as a *coalition*, over what they had when all made an effort? Groups are never averaged: effort must pull every
deviator, and a coalition must pay every member.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, product

import numpy as np

from simulator.arrays import TIE, Floats, Ints
from simulator.equilibrium.intervals import critical_value, standard_error
from simulator.equilibrium.table import PayoffTable
from simulator.equilibrium.verdict import Check
from simulator.market.game import Game
from simulator.market.profile import Profile, whole_workers

# These are judgements that keep a game with many workers, groups or strategies about as quick as a plain one.
_MOST_SIZES = 20  # every number of deviators is tried, or so many evenly spaced numbers in a larger crowd
_FULL_CURVES = 4  # so many curves get the full replications, and more than that share the same total
_FEWEST_REPLICATIONS = 10  # but no curve is cut below this


@dataclass(frozen=True)
class Point:
    """What happens when so many workers play `strategy`. The fields are the columns of tipping.csv."""

    strategy: str
    deviators: int
    effort_share: float  # among free workers
    pull: float  # effort's lead over the best other choice, for the deviators who are hardest to win back
    pull_low: float
    pull_high: float
    joint_gain: float  # the gain over all-effort, for the least keen member of the best coalition
    joint_gain_low: float
    joint_gain_high: float
    tolerance: float  # the gain that this member would not trouble to take
    hardest_group: str  # the group of the deviators who are hardest to win back
    members: str  # how many workers of each group the best coalition has


@dataclass(frozen=True)
class _Interval:
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class _Deviators:
    """The deviators of one group in one profile."""

    group: str
    count: int
    pull: _Interval
    joint_gain: _Interval
    tolerance: float

    @property
    def keenness(self) -> float:
        """How much they surely gain by the coalition, beyond the tolerance."""
        return self.joint_gain.low - self.tolerance


def free_workers(game: Game) -> int:
    return sum(group.count for group in game.groups if not group.plays)


def curves(table: PayoffTable, strategies: Sequence[str], replications: int) -> dict[str, list[Point]]:
    """For each strategy, a point for each number of deviators, from one to all."""
    game = table.game
    sizes = sorted({round(size) for size in np.linspace(1, free_workers(game), _MOST_SIZES)})
    parties_by_size = {size: _parties(game, size) for size in sizes}
    profiles: dict[tuple[str, int], list[Profile]] = {}
    for strategy, size in product(strategies, sizes):
        profiles[strategy, size] = [_deviating(game, strategy, party) for party in parties_by_size[size]]

    curve_count = len(strategies) * max(len(parties) for parties in parties_by_size.values())
    shared_replications = max(replications * _FULL_CURVES // curve_count, _FEWEST_REPLICATIONS)
    deviating = list(chain.from_iterable(profiles.values()))
    all_effort, *checks = table.checks(
        [game.profile("effort"), *deviating], min(replications, shared_replications), "Finding tipping points"
    )
    check_of = dict(zip(deviating, checks, strict=True))

    points: dict[str, list[Point]] = {strategy: [] for strategy in strategies}
    for (strategy, _), same_size in profiles.items():
        # Any one of these profiles could show a coalition by luck, so their intervals must all hold together.
        parties = [_deviators(check_of[profile], strategy, all_effort, len(deviating)) for profile in same_size]
        points[strategy].append(_point(game, strategy, parties))
    return points


def _parties(game: Game, size: int) -> list[Ints]:
    """Ways to pick so many deviators, as counts [G]: from all groups in proportion, or from one before the others."""
    available = np.array([group.count for group in game.groups]) * game.free
    parties = [whole_workers(available, size)]
    for group in np.flatnonzero(game.free):
        party = np.zeros_like(available)
        party[group] = min(available[group], size)
        still_needed = size - party[group]
        if still_needed > 0:
            party += whole_workers(available - party, still_needed)
        parties.append(party)
    return list(np.unique(parties, axis=0))


def _deviating(game: Game, strategy: str, party: Ints) -> Profile:
    """The profile in which this party plays the strategy, and all other free workers make an effort."""
    counts = np.array(game.profile("effort").counts)
    counts[:, game.names.index("effort")] -= party
    counts[:, game.names.index(strategy)] += party
    return Profile.of(counts)


def _deviators(check: Check, strategy: str, all_effort: Check, together: int) -> list[_Deviators]:
    """How the deviators of each group fare in one profile."""
    game = check.game
    confidence = game.precision.confidence
    effort = game.names.index("effort")
    played = game.names.index(strategy)
    other_choices = [game.names.index(name) for name in game.deviations if name != "effort"]

    party = []
    for role, (group, role_strategy, count) in enumerate(zip(*check.profile.roles, strict=True)):
        if role_strategy != played or not game.free[group]:
            continue
        utility = check.utility_samples[:, role]  # [replication, S]
        tolerance = float(game.tolerances[group])
        # To draw a worker from their strategy, effort must lead it by the tolerance. It need only lead the others.
        lead_needed = np.where(np.equal(other_choices, played), tolerance, 0)
        leads = utility[:, [effort]] - utility[:, other_choices] - lead_needed
        # Under all-effort each group is one role, so the roles are numbered as the groups are.
        joint_gains = utility[:, played] - all_effort.utility_samples[:, group, effort]
        party.append(
            _Deviators(
                group=game.groups[group].name,
                count=int(count),
                pull=_least([_interval(lead, confidence) for lead in leads.T]),
                joint_gain=_interval(joint_gains, confidence, together),
                tolerance=tolerance,
            )
        )
    return party


def _point(game: Game, strategy: str, parties: Sequence[list[_Deviators]]) -> Point:
    """Sum up the parties of one size, by the worst case for effort."""
    everyone = list(chain.from_iterable(parties))
    pull = _least([deviators.pull for deviators in everyone])
    hardest = min(everyone, key=lambda deviators: deviators.pull.mean)
    coalition = max(parties, key=lambda party: _least_keen(party).keenness)
    least_keen = _least_keen(coalition)
    size = sum(deviators.count for deviators in coalition)
    return Point(
        strategy=strategy,
        deviators=size,
        effort_share=1 - size / free_workers(game),
        pull=pull.mean,
        pull_low=pull.low,
        pull_high=pull.high,
        joint_gain=least_keen.joint_gain.mean,
        joint_gain_low=least_keen.joint_gain.low,
        joint_gain_high=least_keen.joint_gain.high,
        tolerance=least_keen.tolerance,
        hardest_group=hardest.group,
        members=" + ".join(f"{deviators.count} {deviators.group}" for deviators in coalition),
    )


def _least_keen(party: list[_Deviators]) -> _Deviators:
    return min(party, key=lambda deviators: deviators.keenness)


def _interval(samples: Floats, confidence: float, together: int = 1) -> _Interval:
    mean = float(samples.mean())
    margin = critical_value(confidence, len(samples), together) * float(standard_error(samples))
    return _Interval(mean, mean - margin, mean + margin)


def _least(intervals: Sequence[_Interval]) -> _Interval:
    """An interval for the least of several figures."""
    return _Interval(
        mean=min(interval.mean for interval in intervals),
        low=min(interval.low for interval in intervals),
        high=min(interval.high for interval in intervals),
    )


def tipping_share(curve: Sequence[Point], pull: str = "pull") -> float | None:
    """The least share of effort at and above which the rest are pulled in, or None if even one deviator is not.

    `pull` names the field to go by, which may also be `pull_low` or `pull_high`.
    """
    share = None
    for point in curve:
        if getattr(point, pull) <= TIE:
            break
        share = point.effort_share
    return share


def smallest_coalition(points: Sequence[Point]) -> Point | None:
    """The fewest workers who all surely gain by leaving effort together. Of equally few, those who gain most."""
    gaining = [point for point in points if point.joint_gain_low > point.tolerance + TIE]
    return min(gaining, key=lambda point: (point.deviators, -point.joint_gain), default=None)
