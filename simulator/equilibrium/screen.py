"""Spending simulation where a profile is close: a few batches for each, and more for those that have not failed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from simulator.arrays import Bools
from simulator.equilibrium.space import moved
from simulator.equilibrium.table import PayoffTable, fill
from simulator.equilibrium.verdict import Check
from simulator.market.profile import Profile

_FEWEST, _GROWTH = 8, 4  # batches at the first look, and the factor from one look to the next
_FIRST_LOOKS = 4000  # batches in all: a game with few profiles can afford more than the fewest
_SMALL = 3  # a role is small if its group's largest is so many times its size


class Screen:
    """The last look takes the game's own replications, on random numbers that played no part in the choosing."""

    def __init__(self, table: PayoffTable, profiles: int) -> None:
        self.table, self.fresh, full = table, table.fresh(), table.game.precision.replications
        self.ladder = [min(max(_FEWEST, min(_FIRST_LOOKS // profiles, full // 2)), full)]
        while self.ladder[-1] * _GROWTH <= full // 2:
            self.ladder.append(self.ladder[-1] * _GROWTH)
        self.ladder.append(full)
        self.looks: dict[Profile, list[Check]] = {}

    @property
    def first(self) -> list[Check]:
        """Every profile seen, on the same jobs."""
        return [looks[0] for looks in self.looks.values()]

    @property
    def latest(self) -> list[Check]:
        return [looks[-1] for looks in self.looks.values()]

    def is_final(self, profile: Profile) -> bool:
        return len(self.looks[profile]) == len(self.ladder)

    def price(self, profile: Profile) -> int:
        """Of its next look, in batches."""
        return self.ladder[len(self.looks.get(profile, ()))]

    def see(self, profiles: Sequence[Profile], doing: str) -> list[Check]:
        """The latest look at each, or a first one."""
        self.look_closer([profile for profile in profiles if profile not in self.looks], doing)
        return [self.looks[profile][-1] for profile in profiles]

    def look_closer(self, profiles: Iterable[Profile], doing: str) -> None:
        last = len(self.ladder) - 1
        wanted = [
            (self.fresh if len(self.looks.get(profile, ())) == last else self.table, profile, self.price(profile))
            for profile in dict.fromkeys(profiles)
        ]
        for check in fill(doing, wanted, self.table.run)[0]:
            # An equilibrium can be dismissed by mistake at any look, so the looks share the chance of that.
            self.looks.setdefault(check.profile, []).append(replace(check, together=len(self.ladder)))

    def witnesses(self, profile: Profile) -> list[tuple[Check, Bools]]:
        """Steadier evidence on this profile's small roles: checks of other profiles, and the moves in each that count.

        A worker faces the same others as in the profile where they have joined their group's largest role, and there
        the choice is measured on many workers.
        """
        found = []
        for group, own, size in zip(*profile.roles, strict=True):
            largest = int(np.argmax(profile.counts[group]))
            joined = moved(profile, group, own, largest)
            if _SMALL * size <= profile.counts[group][largest] and joined in self.looks:
                check = self.looks[joined][-1]
                role = (check.group == group) & (check.measurement.own == largest)
                as_before = replace(check.measurement, own=np.where(role, own, check.measurement.own))
                check = replace(check, measurement=as_before)
                found.append((check, check.deviations & role[:, None]))
        return found

    def affordable(self, profiles: Iterable[Profile], batches: float) -> list[Profile]:
        """The first of these, for as long as the batches last."""
        chosen = []
        for profile in profiles:
            if batches <= 0:
                break
            chosen.append(profile)
            batches -= self.price(profile)
        return chosen
