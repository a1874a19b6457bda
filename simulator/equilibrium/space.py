"""The pure profiles of a game, and the parts of them that a search covers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, product

import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.market.game import Game
from simulator.market.profile import Profile, whole_workers


@dataclass(frozen=True, eq=False)
class Space:
    """All the profiles in which each group keeps to the strategies that are open to it."""

    sizes: Ints  # [G]: the workers in each group
    open: Bools  # [G, S]: what each group may play, which for a fixed group is one strategy

    @classmethod
    def of(cls, game: Game) -> "Space":
        sizes = [group.count for group in game.groups]
        choices = [[group.plays] if group.plays else game.deviations for group in game.groups]
        is_open = [np.isin(game.names, names) for names in choices]
        return cls(np.array(sizes), np.array(is_open))

    @property
    def choice_counts(self) -> list[int]:
        """How many strategies are open to each group."""
        return [int(count) for count in self.open.sum(axis=1)]

    @property
    def size(self) -> int:
        """The number of profiles. A group of n like workers can divide among s strategies in C(n + s − 1, n) ways."""
        groups = zip(self.sizes.tolist(), self.choice_counts, strict=True)
        return math.prod(math.comb(workers + choices - 1, workers) for workers, choices in groups)

    @property
    def contested(self) -> list[int]:
        """The strategies open to a group that has a choice."""
        has_choice = self.open.sum(axis=1) > 1
        return np.flatnonzero(self.open[has_choice].any(axis=0)).tolist()

    def only(self, strategies: tuple[int, ...]) -> "Space":
        """The part of the space that uses these strategies. A group that may play none of them keeps its first."""
        columns = np.arange(self.open.shape[1])
        kept = self.open & np.isin(columns, strategies)
        first_choice = columns == self.open.argmax(axis=1)[:, None]
        keeps_any = kept.any(axis=1, keepdims=True)
        return Space(self.sizes, np.where(keeps_any, kept, first_choice))

    def every(self) -> Iterator[Profile]:
        divisions_by_group = map(_divisions, self.sizes, self.open)
        return (Profile.of(counts) for counts in product(*divisions_by_group))

    def nearest(self, weights: Floats) -> Profile:
        """The profile that divides each group among its open strategies most nearly by these weights [G, S]."""
        groups = zip(weights * self.open, self.sizes, strict=True)
        return Profile.of([whole_workers(group_weights, workers) for group_weights, workers in groups])

    def even(self) -> Profile:
        """The profile that divides each group evenly among its open strategies."""
        return self.nearest(np.ones(self.open.shape))

    def random(self, rng: np.random.Generator) -> Profile:
        """Exponential weights, once scaled to sum to 1, make every mix of a group equally likely."""
        return self.nearest(rng.exponential(size=self.open.shape))

    def alike(self) -> list[Profile]:
        """The profiles in which everyone plays the same."""
        if not self.contested:
            return [self.even()]
        return [self.only((strategy,)).even() for strategy in self.contested]

    def alike_by_group(self, most: int, rng: np.random.Generator) -> list[Profile]:
        """The profiles in which each group plays one strategy, or a sample if there are more than `most`."""
        one_worker_each = Space(np.ones_like(self.sizes), self.open)
        if one_worker_each.size <= most:
            choices = list(one_worker_each.every())
        else:
            choices = [one_worker_each.random(rng) for _ in range(most)]
        return [Profile.of(self.sizes[:, None] * choice.counts) for choice in choices]

    def divided_at_each_rank(self, strategy: int, ranking: Ints) -> list[Profile]:
        """The profiles in which the first few groups of this ranking play `strategy`, and all the rest one other."""
        rank_of_group = np.argsort(ranking)
        leading = np.array(self.only((strategy,)).even().counts)
        profiles = []
        for rest in self.alike():
            for leaders in range(1, len(ranking)):
                is_leader = rank_of_group < leaders
                profiles.append(Profile.of(np.where(is_leader[:, None], leading, rest.counts)))
        return profiles

    def pairs(self, most: int, rng: np.random.Generator) -> list[Profile]:
        """The profiles that split the crowd between two strategies, or a sample if there are more than `most`."""
        edges = [self.only(pair) for pair in combinations(self.contested, 2)]
        if sum(edge.size for edge in edges) <= most:
            return [profile for edge in edges for profile in edge.every()]
        # The pairs take turns, in a random order, so that each gets a like part of the sample.
        turns = np.resize(rng.permutation(len(edges)), most)
        return [edges[index].random(rng) for index in turns]

    def neighbours(self, profile: Profile) -> list[Profile]:
        """The profiles in which one worker plays something else."""
        neighbours = []
        for group, strategy, _ in zip(*profile.roles, strict=True):
            for other in np.flatnonzero(self.open[group]).tolist():
                if other != strategy:
                    neighbours.append(moved(profile, group, strategy, other))
        return neighbours


def moved(profile: Profile, group: int, leaving: int, joining: int, workers: int = 1) -> Profile:
    """The profile after some workers of a group have left one strategy for another."""
    counts = np.array(profile.counts)
    counts[group, leaving] -= workers
    counts[group, joining] += workers
    return Profile.of(counts)


def _divisions(workers: int, is_open: Bools) -> list[Ints]:
    """Every way to divide one group among its open strategies, as counts [S]."""
    all_plays = combinations_with_replacement(np.flatnonzero(is_open), workers)
    return [np.bincount(plays, minlength=len(is_open)) for plays in all_plays]
