"""Does anyone gain by deviating from a profile? docs/explanation/equilibrium.md has the method."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from simulator.arrays import TIE, Bools, Floats, Ints, likeliest, ratio
from simulator.equilibrium.intervals import LOWER, MEASURED, UPPER, standard_error
from simulator.equilibrium.measurement import Measurement
from simulator.equilibrium.moves import LEAVE as LEAVE
from simulator.equilibrium.moves import Moves
from simulator.market.game import Game
from simulator.market.profile import Profile

ROUNDING = 1e-12  # a gain this small is an error of floating point
_RARE = 0.05  # a judgement: at a lower rate, a hundred replications hold too few events to estimate a variance
_SPARE_REPLICATIONS = 1.5  # advice on replications is padded by this factor, since it rests on noisy gains
_MOST_ADVISED = 1e9  # keeps that advice finite where a gain lies exactly at the tolerance


@dataclass(frozen=True)
class Check:
    """The measured scores of one profile, at one game's bonus and costs.

    Arrays are [role, S] unless they say otherwise: the entry is for one worker of that role who plays that strategy,
    while all other workers keep to the profile. Money is per label.

    The verdict covers all the `moves`, which may be more than the S strategies. In the arrays, a searched strategy
    stands for the option that gains most at these prices, and leaving has no column.
    """

    game: Game
    profile: Profile
    measurement: Measurement
    together: int = 1  # how many profiles' intervals must hold at once

    def __post_init__(self) -> None:
        if self.measurement.searched is not None:
            # The measurement must show the same option as the other arrays do, and only the prices can choose it.
            object.__setattr__(self, "measurement", self.measurement.showing(self.move_of_strategy))

    def at_bonus(self, bonus: float) -> "Check":
        """The same scores at another bonus, which needs no new simulation."""
        return replace(self, game=self.game.at_bonus(bonus))

    # Who may deviate, and to what.

    @cached_property
    def group(self) -> Ints:
        """The group that each role belongs to."""
        group, _, _ = self.profile.roles
        return group

    @cached_property
    def moves(self) -> Moves:
        """The price of everything that a worker could do instead."""
        return Moves.of(self.game, self.group, self.measurement, self.together)

    @cached_property
    def deviations(self) -> Bools:
        """The strategies that count: for a free worker, any pure strategy but their own."""
        is_deviation = np.outer(self.game.free[self.group], self.game.choices)
        is_deviation[np.arange(len(is_deviation)), self.measurement.own] = False
        return is_deviation

    @cached_property
    def move_of_strategy(self) -> Ints:
        """The move that each strategy stands for, which is the strategy itself unless it is searched."""
        columns = np.tile(np.arange(len(self.game.strategies)), (len(self.group), 1))
        if self.game.searched is None or self.measurement.searched is None:
            return columns
        searched = self.game.strategy_indices[self.game.searched]
        options = self.moves.is_open & self.moves.named(self.game.searched)
        best_option = likeliest(np.where(options, self.moves.gain, -np.inf))
        columns[:, searched] = np.where(self.deviations[:, searched], best_option, searched)
        return columns

    def _by_strategy(self, values: Any) -> Any:
        """Narrow an array [..., role, M] of the moves to the strategies."""
        return values[..., np.arange(len(self.group))[:, None], self.move_of_strategy]

    def _highest_by_strategy(self, bounds: Floats) -> Floats:
        """The same for bounds. The best option's gain is bounded by the highest of all the options' bounds."""
        by_strategy: Floats = self._by_strategy(bounds)
        if self.game.searched is not None:
            searched = self.game.strategy_indices[self.game.searched]
            options = self.moves.is_open & self.moves.named(self.game.searched)
            deviates = self.deviations[:, searched]
            by_strategy[deviates, searched] = np.where(options, bounds, -np.inf).max(axis=1)[deviates]
        return by_strategy

    # What each strategy is worth, what it gains, and how sure that is. `Moves` defines these.

    @cached_property
    def costs(self) -> Floats:
        return np.asarray(self._by_strategy(self.moves.costs))

    @property
    def utility_samples(self) -> Floats:
        """The worth of pay less the costs, in each replication: [replication, role, S]."""
        return np.asarray(self._by_strategy(self.moves.worths) - self.costs)

    @cached_property
    def utility(self) -> Floats:
        return np.asarray(self._by_strategy(self.moves.worths.mean(axis=0)) - self.costs)

    @cached_property
    def saving(self) -> Floats:
        return np.asarray(self._by_strategy(self.moves.saving))

    @cached_property
    def gain(self) -> Floats:
        return np.asarray(self._by_strategy(self.moves.gain))

    @cached_property
    def margin(self) -> Floats:
        return np.asarray(self._by_strategy(self.moves.margin))

    @property
    def strained(self) -> Bools:
        return np.asarray(self._by_strategy(self.moves.strained))

    @property
    def critical(self) -> float:
        return self.moves.critical

    @property
    def tolerance(self) -> Floats:
        return self.moves.tolerance

    def gain_bound(self, side: int) -> Floats:
        """The lower or upper end of each gain's interval."""
        return self._highest_by_strategy(self.moves.gain + side * self.moves.margin)

    def bound(self, side: int) -> Floats:
        """The same, but infinite where the interval cannot be trusted. The verdict rests on these."""
        return self._highest_by_strategy(self.moves.bound(side))

    # The verdict.

    @property
    def verdict(self) -> str:
        """`holds` if surely nobody gains beyond the tolerance, `fails` if somebody surely does, or `inconclusive`."""
        moves = self.moves
        possible_excess = moves.bound(UPPER) - moves.tolerance
        if possible_excess[moves.is_open].max() <= ROUNDING:
            return "holds"
        sure_excess = moves.bound(LOWER) - moves.tolerance
        if sure_excess[moves.is_open].max() > ROUNDING:
            return "fails"
        return "inconclusive"

    def excess(self, side: int = MEASURED, to: str | None = None) -> float:
        """The gain beyond the tolerance of the best move, or of the one named. `side` picks a bound on it."""
        moves = self.moves
        counted = moves.is_open if to is None else moves.is_open & moves.named(to)
        excess = moves.gain + side * moves.margin - moves.tolerance
        return float(excess[counted].max())

    @property
    def best_gain(self) -> float:
        return float(self.moves.gain[self.moves.is_open].max())

    @property
    def best_response(self) -> str:
        """The name of the move that gains most, which may be LEAVE, or the profile's own name if none gains."""
        gain_by_move = np.where(self.moves.is_open, self.moves.gain, -np.inf).max(axis=0)
        if gain_by_move.max() > ROUNDING:
            return self.moves.names[int(gain_by_move.argmax())]
        return self.profile.name

    def gain_to(self, strategy: str) -> tuple[float, float, float]:
        """The gain with its lower and upper bounds, for the free role that this strategy tempts most."""
        column = self.game.names.index(strategy)
        is_free = self.game.free[self.group]
        gain, low, high = (self.gain_bound(side)[is_free, column].max() for side in (MEASURED, LOWER, UPPER))
        return float(gain), float(low), float(high)

    @property
    def replications_needed(self) -> int | None:
        """Roughly how many would settle an inconclusive verdict, if the measured gains are the true ones.

        A margin shrinks as one over the root of the replications, so they must grow by (margin / excess)².
        """
        noise_is_to_blame = self.excess(UPPER) > ROUNDING >= self.excess(LOWER)
        if self.verdict != "inconclusive" or not noise_is_to_blame:
            return None
        moves = self.moves
        excess = (moves.gain - moves.tolerance)[moves.is_open]
        growth = ratio(moves.margin[moves.is_open], np.maximum(np.abs(excess), ROUNDING)) ** 2
        # One clear gain shows that a profile fails, but every deviation must be cleared to show that it holds.
        gains = excess > 0
        growth_needed = growth[gains].min() if gains.any() else growth.max()
        needed = self.measurement.replications * growth_needed
        advised = min(_SPARE_REPLICATIONS * needed, _MOST_ADVISED)
        return 100 * math.ceil(advised / 100)


def fires_rarely(rate: Any) -> Any:
    """Whether a fallback fires so seldom that a few replications carry the variance. Takes a number or an array."""
    return (rate > 0) & (rate < _RARE)


def interval_warnings(checks: list[Check]) -> list[str]:
    """A sentence for each reason to distrust these checks' verdicts."""
    warnings = []

    fallback_rates = {check.profile.name: check.measurement.fallback_rate for check in checks}
    rare = ", ".join(f"{name} ({rate:.1%})" for name, rate in fallback_rates.items() if fires_rarely(rate))
    if rare:
        warnings.append(
            f"The fallback fired rarely under {rare}, so intervals there may be too narrow. Add replications."
        )

    strained = ", ".join(check.profile.name for check in checks if check.strained.any())
    if strained:
        warnings.append(
            f"Workers are so averse to risk that their few worst batches decide the figures under {strained}. "
            "The cost of risk is understated there, so no verdict rests on it."
        )

    unsettled = ", ".join(check.profile.name for check in checks if check.measurement.better_map)
    if unsettled:
        warnings.append(f"Under {unsettled}, no map was found to be its own best reply, so it is not shown to hold.")

    restless = ", ".join(check.profile.name for check in checks if _wants_another_tactic(check))
    if restless:
        warnings.append(f"Under {restless}, no tactic was found to be its own best reply, so it is not shown to hold.")

    at_a_loss = ", ".join(dict.fromkeys(check.profile.name for check in checks if stays_at_a_loss(check)))
    if at_a_loss:
        warnings.append(
            f"Under {at_a_loss}, some workers have a negative utility, and the verdict assumes that they stay. "
            "Set workers.outside_option to 0 to let them leave."
        )
    return warnings


def _wants_another_tactic(check: Check) -> bool:
    moves = check.moves
    surely_gains = moves.gain - moves.margin > moves.tolerance + ROUNDING
    return bool(surely_gains[moves.keeps_strategy].any()) and check.verdict != "fails"


def stays_at_a_loss(check: Check) -> bool:
    """Whether a profile that may hold surely leaves a negative utility to free workers who cannot leave."""
    groups = [check.game.groups[index] for index in check.group]
    must_stay = [group.plays is None and group.outside_option is None for group in groups]
    utility = check.utility_samples[:, np.arange(len(groups)), check.measurement.own]  # [replication, role]
    highest_utility = utility.mean(axis=0) + check.critical * standard_error(utility)
    return bool((highest_utility[must_stay] < -TIE).any()) and check.verdict != "fails"
