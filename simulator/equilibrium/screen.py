"""Spending simulation where it is needed: a few batches for each profile, and more for those that have not failed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Bools
from simulator.equilibrium.space import moved
from simulator.equilibrium.table import PayoffTable, fill
from simulator.equilibrium.verdict import Check
from simulator.market.profile import Profile

# These are judgements. Smaller looks dismiss plain failures more cheaply, but a close profile then needs more looks.
_FEWEST_BATCHES = 8  # the least that a first look takes
_BATCHES_FOR_FIRST_LOOKS = 4000  # shared among the profiles, so that a game with few of them gives each more
_GROWTH = 4  # each look takes so many times the batches of the one before, which halves its standard errors
_SMALL_ROLE = 3  # a role is small if its group's largest role has so many times its workers


@dataclass(frozen=True)
class Witness:
    """The check of one profile, used as evidence on a small role in a neighbouring profile."""

    check: Check
    moves: Bools  # [role, S]: the deviations in that check that the small role has too


class Screen:
    """Every *look* that a search has taken at a profile. A look is a check, and each takes more batches than the last.

    A profile that is picked from many for seeming to hold may have been lucky. So the final look takes the game's own
    replications on random numbers that played no part in the picking.
    """

    def __init__(self, table: PayoffTable, profile_count: int) -> None:
        self.table = table
        self.final_table = table.fresh()
        self.look_sizes = look_sizes(profile_count, table.game.precision.replications)
        self.looks: dict[Profile, list[Check]] = {}

    @property
    def first_looks(self) -> list[Check]:
        """These all have the same batches of tasks, so they can be averaged replication by replication."""
        return [looks[0] for looks in self.looks.values()]

    @property
    def latest_looks(self) -> list[Check]:
        return [looks[-1] for looks in self.looks.values()]

    def latest_look(self, profile: Profile) -> Check:
        return self.looks[profile][-1]

    def look_count(self, profile: Profile) -> int:
        return len(self.looks.get(profile, ()))

    def is_final(self, profile: Profile) -> bool:
        """Whether the profile has had its final look."""
        return self.look_count(profile) == len(self.look_sizes)

    def next_look_size(self, profile: Profile) -> int:
        return self.look_sizes[self.look_count(profile)]

    def see(self, profiles: Sequence[Profile], doing: str) -> list[Check]:
        """The latest look at each profile, after a first look at those that have had none."""
        unseen = [profile for profile in profiles if profile not in self.looks]
        self.look_closer(unseen, doing)
        return [self.latest_look(profile) for profile in profiles]

    def look_closer(self, profiles: Iterable[Profile], doing: str) -> None:
        """Take the next look at each profile, once even if it is named twice."""
        wanted = []
        for profile in dict.fromkeys(profiles):
            next_is_final = self.look_count(profile) == len(self.look_sizes) - 1
            table = self.final_table if next_is_final else self.table
            wanted.append((table, profile, self.next_look_size(profile)))
        checks, _ = fill(doing, wanted, self.table.run)
        for check in checks:
            # An equilibrium can be dismissed by mistake at any look, so the looks share the chance of that.
            look = replace(check, together=len(self.look_sizes))
            self.looks.setdefault(check.profile, []).append(look)

    def affordable(self, profiles: Iterable[Profile], batches: float) -> list[Profile]:
        """The first of these profiles, for as long as the batches last to pay for their next looks."""
        chosen = []
        for profile in profiles:
            if batches <= 0:
                break
            chosen.append(profile)
            batches -= self.next_look_size(profile)
        return chosen

    def witnesses(self, profile: Profile) -> list[Witness]:
        """Steadier evidence on this profile's small roles, from other profiles that have been seen.

        Take one shirker among 19 who make an effort. That worker's payoffs are noisy, being measured on one worker.
        But under all-effort each of 20 workers faces the same 19 others, so the same payoffs are measured 20 times.
        """
        witnesses = []
        for group, strategy, size in zip(*profile.roles, strict=True):
            commonest = int(np.argmax(profile.counts[group]))
            is_small = _SMALL_ROLE * size <= profile.counts[group][commonest]
            after_joining = moved(profile, group, strategy, commonest)
            if is_small and after_joining in self.looks:
                witnesses.append(_as_if_playing(self.latest_look(after_joining), group, commonest, strategy))
        return witnesses


def look_sizes(profile_count: int, replications: int) -> list[int]:
    """The batches that each look takes. A look of over half the replications would save too little to be worth it."""
    most_before_final = replications // 2
    affordable = min(_BATCHES_FOR_FIRST_LOOKS // profile_count, most_before_final)
    first = min(max(affordable, _FEWEST_BATCHES), replications)
    sizes = [first]
    while sizes[-1] * _GROWTH <= most_before_final:
        sizes.append(sizes[-1] * _GROWTH)
    return [*sizes, replications]


def _as_if_playing(check: Check, group: int, played: int, supposed: int) -> Witness:
    """Take one role's gains against the strategy that a worker is supposed to play, instead of the one played."""
    is_role = (check.group == group) & (check.measurement.own == played)
    strategies = np.where(is_role, supposed, check.measurement.own)
    supposing = replace(check, measurement=replace(check.measurement, own=strategies))
    return Witness(supposing, supposing.deviations & is_role[:, None])
