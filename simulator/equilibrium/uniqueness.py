"""The bonuses at which effort holds and every other profile seen fails.

Effort holds over some range of bonuses, and so does each rival profile. Take the rivals' ranges out of effort's, and
in what is left effort is the only equilibrium.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from simulator.arrays import Bools
from simulator.bisection import bisect
from simulator.equilibrium.bonuses import BonusRange, bonus_range
from simulator.equilibrium.dominance import effort_beats_all
from simulator.equilibrium.intervals import LOWER, UPPER
from simulator.equilibrium.mixed import candidates
from simulator.equilibrium.screen import Screen
from simulator.equilibrium.verdict import Check
from simulator.market.profile import Profile

# These are judgements that trade time against how closely the ends of the range are placed.
_SHARPENING_ROUNDS = 8  # the budget is spent in rounds, since each closer look changes which rivals set the ends
_MIDDLE_OF_WIDE_RANGE = 4  # a wide or endless range has its middle at so many times its least bonus
_GRID_SIZE = 7  # so many bonuses are tried for stable mixes, and each try solves for all the mixes again
_GRID_REACH = 100  # where the range has no end, the grid reaches this factor beyond the bonuses that are known
_GRID_INSET = 1.02  # the grid keeps this factor inside the range, at whose ends rivals and their mixes only just fail
_HALVINGS = 4  # a step of the grid is halved so often, to find where a stable mix appears

_NEAR_ZERO = 1e-99  # stands in for a bonus of 0, by which nothing can be divided


class UniqueBonuses:
    """Doubt narrows the range: a rival counts wherever it has not been shown to fail."""

    def __init__(self, screen: Screen, effort: Check) -> None:
        self.screen = screen
        self.effort = effort
        self.own_bonus = effort.game.contract.bonus
        self._effort_range = bonus_range(effort)
        self._stable_mix_ranges: list[BonusRange] = []
        self._known_ranges: dict[tuple[Profile, Profile, int, int], BonusRange | None] = {}

    @property
    def shown(self) -> BonusRange | None:
        """The bonuses at which the looks taken so far show effort to be the only equilibrium."""
        return self._left_by([self._may_hold(rival) for rival in self._rivals])

    @property
    def _hoped(self) -> BonusRange | None:
        """The most that could be shown: the range if closer looks settled every doubt in effort's favour."""
        ranges = []
        for rival in self._rivals:
            ranges.append(self._may_hold(rival) if self.screen.is_final(rival) else self._surely_holds(rival))
        return self._left_by(ranges)

    @property
    def _rivals(self) -> list[Profile]:
        return [profile for profile in self.screen.looks if profile != self.effort.profile]

    def _left_by(self, rival_ranges: list[BonusRange | None]) -> BonusRange | None:
        return left_of(self._effort_range, [*rival_ranges, *self._stable_mix_ranges], self.own_bonus)

    def _surely_holds(self, rival: Profile) -> BonusRange | None:
        return self._range(rival, self.screen.latest_look(rival), UPPER)

    def _may_hold(self, rival: Profile) -> BonusRange | None:
        """The bonuses at which neither the rival's own check nor any witness shows that it fails."""
        bonuses = self._range(rival, self.screen.latest_look(rival), LOWER)
        if bonuses is None:
            return None
        for witness in self.screen.witnesses(rival):
            allowed = self._range(rival, witness.check, LOWER, witness.moves)
            if bonuses is None or allowed is None:
                return None
            bonuses = bonuses & allowed
        return bonuses

    def _range(self, rival: Profile, check: Check, side: int, moves: Bools | None = None) -> BonusRange | None:
        """What one check says of a rival's range. It is remembered, since it is slow where workers mind risk."""
        key = (rival, check.profile, self.screen.look_count(check.profile), side)
        if key not in self._known_ranges:
            self._known_ranges[key] = bonus_range(check, side, among=moves)
        return self._known_ranges[key]

    def sharpen(self, batches: float) -> None:
        """Widen the range that is shown, by closer looks at the rivals whose doubt reaches furthest into it."""
        for _ in range(_SHARPENING_ROUNDS):
            hoped = self._hoped
            if hoped is None:
                return
            queues = [rivals for rivals in self._intruders(hoped) if rivals]
            chosen = []
            for rivals in queues:
                batches_for_this_end = batches / _SHARPENING_ROUNDS / len(queues)
                chosen += self.screen.affordable(self._with_witnesses(rivals), batches_for_this_end)
            self.screen.look_closer(chosen, "Bounding the bonus")

    def _intruders(self, hoped: BonusRange) -> tuple[list[Profile], list[Profile]]:
        """The unsettled rivals that reach into the hoped range from below, and from above, with the furthest first."""
        if hoped.low < self.own_bonus < hoped.high:
            middle = self.own_bonus
        else:
            middle = min(_MIDDLE_OF_WIDE_RANGE * hoped.low, (hoped.low + hoped.high) / 2)

        reach: dict[Profile, BonusRange] = {}
        for rival in self._rivals:
            if self.screen.is_final(rival):
                continue
            bonuses = self._may_hold(rival)
            if bonuses is not None and bonuses.high > hoped.low and bonuses.low < hoped.high:
                reach[rival] = bonuses

        from_below = [rival for rival in reach if reach[rival].low <= middle]
        from_above = [rival for rival in reach if reach[rival].low > middle]
        from_below.sort(key=lambda rival: reach[rival].high, reverse=True)
        from_above.sort(key=lambda rival: reach[rival].low)
        return from_below, from_above

    def _with_witnesses(self, rivals: Iterable[Profile]) -> Iterator[Profile]:
        """Each rival after the profiles that bear witness on it, leaving out any that have had their final look."""
        for rival in rivals:
            witnesses = [witness.check.profile for witness in self.screen.witnesses(rival)]
            for profile in [*witnesses, rival]:
                if not self.screen.is_final(profile):
                    yield profile

    def exclude_stable_mixes(self, has_one_at_own_bonus: bool, rng: np.random.Generator) -> None:
        """Take out of the range the bonuses at which there may be a stable mixed equilibrium.

        This tries a grid of bonuses on the first looks, with no new simulation. The game's own bonus has had a closer
        look, so the caller says what was found there.
        """
        shown = self.shown
        if shown is None:
            return
        has_mix = {bonus: self._has_stable_mix(bonus, rng) for bonus in self._grid(shown)}
        if shown.low < self.own_bonus < shown.high:
            has_mix[self.own_bonus] = has_one_at_own_bonus

        # What was found at each end of the grid is taken to go on beyond it.
        tried = sorted(has_mix)
        has_mix[0.0] = has_mix[tried[0]]
        has_mix[math.inf] = has_mix[tried[-1]]

        for low, high in pairwise([0.0, *tried, math.inf]):
            if has_mix[low] and has_mix[high]:
                self._stable_mix_ranges.append(BonusRange(low, high))
            elif has_mix[low]:
                self._stable_mix_ranges.append(BonusRange(low, self._where_mix_ends(low, high, rng)))
            elif has_mix[high]:
                self._stable_mix_ranges.append(BonusRange(self._where_mix_ends(high, low, rng), high))

    def _grid(self, shown: BonusRange) -> list[float]:
        """Bonuses across the range, in equal ratios. So the grid can neither start at 0 nor run to infinity."""
        low = shown.low
        if low == 0:
            typical_bonus = self.own_bonus if self.own_bonus > 0 else 1.0
            low = min(typical_bonus, shown.high) / _GRID_REACH
        high = min(shown.high / _GRID_INSET, _GRID_REACH * max(low, self.own_bonus))
        return [float(bonus) for bonus in np.geomspace(low * _GRID_INSET, high, _GRID_SIZE)]

    def _has_stable_mix(self, bonus: float, rng: np.random.Generator) -> bool:
        checks = [check.at_bonus(bonus) for check in self.screen.first_looks]
        if effort_beats_all(checks[0].game, checks):
            return False
        return any(candidate.stable for candidate in candidates(checks, rng, doubt=0))

    def _where_mix_ends(self, with_mix: float, without_mix: float, rng: np.random.Generator) -> float:
        """The nearest bonus to `with_mix` that is found to have no stable mix."""
        bracket = bisect(
            lambda bonus: self._has_stable_mix(bonus, rng),
            passing=with_mix,
            failing=without_mix,
            halvings=_HALVINGS,
            midpoint=_geometric_mean,
        )
        return bracket.failing


def left_of(whole: BonusRange | None, taken: Iterable[BonusRange | None], own: float) -> BonusRange | None:
    """Of the stretches of `whole` that none of `taken` covers, the one around the bonus `own`, or else the widest."""
    if whole is None:
        return None
    obstacles = sorted((bonuses for bonuses in taken if bonuses is not None), key=lambda bonuses: bonuses.low)
    stretches = []
    start = whole.low
    for obstacle in obstacles:
        end = min(obstacle.low, whole.high)
        if start < end:
            stretches.append(BonusRange(start, end))
        start = max(start, obstacle.high)
    if start < whole.high:
        stretches.append(BonusRange(start, whole.high))

    def preference(stretch: BonusRange) -> tuple[bool, float]:
        holds_own = stretch.low <= own <= stretch.high
        # Width is a ratio, so that it does not depend on the unit of money.
        width = stretch.high / max(stretch.low, _NEAR_ZERO)
        return holds_own, width

    return max(stretches, key=preference, default=None)


def _geometric_mean(one: float, other: float) -> float:
    return math.sqrt(one * other)
