"""Whom a plan hires: anyone from the scenario's pool of workers, or only those who pass a test."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Bools, Floats, Ints, shares_of
from simulator.market.game import Game
from simulator.market.profile import whole_workers
from simulator.planning.design.qualification import SMALL_SHARE, Qualification, class_accuracies, tests_worth_trying
from simulator.scenario.scenario import Scenario

# Fewer workers are nearly always cheaper, but then the job's accuracy rests on who happens to come. This floor is a
# judgement. It is also the smallest crowd in which one worker is no more than a small share.
FEWEST_WORKERS = 20
_NEGLIGIBLE_WORKERS = 0.1  # A group that is expected to supply less than this is not rounded up to a whole worker.


@dataclass(frozen=True, eq=False)
class Workforce:
    """The mix of those who are hired. Arrays [G] have an entry for each group of the pool."""

    pool: Scenario  # its groups stand for everyone who might apply
    skill: Floats  # [G]: each group's mean accuracy over the classes
    test: Qualification | None = None

    @cached_property
    def shares(self) -> Floats:
        return _pool_shares(self.pool.game) if self.test is None else self.test.shares

    @property
    def mean_skill(self) -> float:
        return float(self.shares @ self.skill)

    @cached_property
    def costs(self) -> Floats:
        return np.array([group.cost for group in self.pool.game.groups])

    @cached_property
    def guessing(self) -> Bools:
        """The free groups that are too small to set the price, and are weaker or dearer than those that do set it."""
        free = self.pool.game.free
        large = free & (self.shares > SMALL_SHARE)
        if not large.any():
            return large
        would_raise_the_price = (self.skill < self.skill[large].min()) | (self.costs > self.costs[large].max())
        return np.asarray(free & ~large & would_raise_the_price)

    @property
    def trying(self) -> Bools:
        """The groups whose effort a plan must buy."""
        return self.pool.game.free & ~self.guessing

    @property
    def thinned(self) -> Bools:
        """The groups that are rarer among those hired than in the pool."""
        return self.shares < _pool_shares(self.pool.game)

    @property
    def left_out(self) -> Bools:
        """The groups that the test keeps down to a small share."""
        return self.thinned & (self.shares <= SMALL_SHARE)

    @property
    def effort_cost(self) -> float:
        """The mean cost of the effort that goes into a label. A plan's bonus can hardly be less."""
        return float((self.shares * self.costs)[self.trying].sum())

    @property
    def fewest_workers(self) -> int:
        if self.test is None:
            return min(FEWEST_WORKERS, self.pool.game.worker_count)
        return FEWEST_WORKERS

    def names(self, groups: Bools) -> list[str]:
        return [self.pool.game.groups[index].name for index in np.flatnonzero(groups)]

    def counts(self, workers: int) -> Ints:
        """Divide this many workers among the groups. Guessers are rounded up, as far as they stay a small share."""
        counts = np.zeros(len(self.shares), dtype=int)
        guessers = math.ceil(workers * self.shares[self.guessing].sum() - _NEGLIGIBLE_WORKERS)
        if guessers > 0:
            by_group = whole_workers(self.shares[self.guessing], guessers)
            counts[self.guessing] = np.minimum(by_group, math.floor(SMALL_SHARE * workers))
        counts[~self.guessing] = whole_workers(self.shares[~self.guessing], workers - counts.sum())
        if not counts[self.trying].any():  # a game needs somebody who has a choice
            counts[counts.argmax()] -= 1
            counts[np.argmax(self.shares * self.trying)] += 1
        return counts

    def scenario(self, counts: Ints, changes: Mapping[str, object] | None = None) -> Scenario:
        """The pool's scenario with so many workers [G] of each group, who share the work evenly."""
        written = self.pool.written
        settings = self.pool.settings
        written_groups = written.get("workers") or {}
        if isinstance(written_groups, Mapping):
            written_groups = [written_groups]

        groups = []
        for index in np.flatnonzero(counts):
            group = {**(written_groups[index] or {}), "count": int(counts[index])}
            if self.guessing[index]:
                group["plays"] = "shirk"
            groups.append(group)

        hiring = {"workers": groups, "assignment.copies": min(settings.assignment.copies, int(counts.sum()))}
        if settings.assignment.load_spread > 0:
            hiring["assignment.load_spread"] = 0.0
        if "profiles" in (written.get("equilibrium") or {}):
            profiles = [play for play in settings.equilibrium.profiles if not _names_groups(play, self.pool.game)]
            hiring["equilibrium.profiles"] = profiles or ["effort"]
        return self.pool.changed({**hiring, **(changes or {})})


def workforces_of(pool: Scenario) -> list[Workforce]:
    """First the workforce that needs no test, and then one for each test that is worth trying."""
    game = pool.game
    if len(game.groups) == 1:
        return [Workforce(pool, skill=np.ones(1))]
    accuracies = class_accuracies(game)
    tests = tests_worth_trying(accuracies, _pool_shares(game))
    return [Workforce(pool, accuracies.mean(axis=1), test) for test in [None, *tests]]


def _pool_shares(game: Game) -> Floats:
    return shares_of(np.array([group.count for group in game.groups], dtype=float))


def _names_groups(profile: object, game: Game) -> bool:
    """Whether a profile is given group by group, in which case it may name groups that are not hired."""
    return isinstance(profile, Mapping) and not set(profile) <= set(game.names)
