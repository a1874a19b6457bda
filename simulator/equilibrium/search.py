"""Every equilibrium of a game, and the bonuses at which effort is the only one.

docs/explanation/all-equilibria.md has the method.
"""

import math
from dataclasses import dataclass

import numpy as np

from simulator.equilibrium import mixed, pure
from simulator.equilibrium.dominance import effort_beats_all, undominated
from simulator.equilibrium.mixed import Candidate, MixedEquilibrium
from simulator.equilibrium.pure import PureEquilibrium
from simulator.equilibrium.screen import Screen
from simulator.equilibrium.space import Space
from simulator.equilibrium.table import PayoffTable
from simulator.equilibrium.uniqueness import UniqueBonuses
from simulator.equilibrium.verdict import Check
from simulator.market.profile import Profile
from simulator.world.randomness import Purpose, stream

# These limits are judgements that trade time against the chance of missing an equilibrium.
# benchmarks/equilibrium_search.py compares what they find with covering every profile.
FEW_PROFILES = 500  # up to so many profiles, all are covered
_RANDOM_STARTS = 60  # best response is followed from so many random profiles
_MOST_MIXES = 12  # a search that is not exhaustive confirms only so many mixed equilibria
_MOST_UNCLEAR = 20  # if effort's dominance is unclear in more profiles than this, the search stops trying to show it

# What each step may spend. One unit is the cost of checking one profile at the game's own replications.
_NEIGHBOURS_BUDGET = 12
_CONFIRMING_BUDGET = 20
_BOUNDING_BUDGET = 20
_BUDGET_FOR_EACH_MIX = 5


@dataclass(frozen=True)
class Equilibria:
    only_effort: str  # `holds`, `fails` or `inconclusive`; pure equilibria and stable mixed ones count as rivals
    unique_bonus: float | None  # the least bonus that is shown to make effort the only equilibrium, if any is
    unique_bonus_to: float | None  # the greatest such bonus, or None if there is no greatest
    coverage: str  # `exhaustive`, or else `dominant` or `searched`, which infer from the profiles that were covered
    effort: Check
    pure: list[PureEquilibrium]
    mixed: list[MixedEquilibrium]
    unconfirmed_mixes: int  # how many candidates the search had no time for
    space: Space  # the game's profiles, without the strategies that were ruled out
    profiles: int  # how many profiles the game has
    covered: int  # how many of them were simulated


def find_equilibria(table: PayoffTable, exhaustive: bool = False) -> Equilibria:
    """Search a game for its equilibria. A game with few profiles is covered exhaustively in any case."""
    search = _Search(table, exhaustive)
    search.find_pure_equilibria()
    search.find_mixed_equilibria()
    search.bound_unique_bonuses()
    dominant = search.shows_effort_dominant()
    search.exclude_bonuses_with_stable_mixes()
    return search.result(dominant)


class _Search:
    """The steps of a search, and what they have learned so far. All of them add their simulations to one screen."""

    def __init__(self, table: PayoffTable, exhaustive: bool) -> None:
        self.game = table.game
        self.rng = stream(self.game.seed, Purpose.STARTS)
        self.whole_space = Space.of(self.game)
        self.exhaustive = exhaustive or self.whole_space.size <= FEW_PROFILES
        self.screen = Screen(table, self.whole_space.size)
        self.effort = table.check("effort")

        self.undominated_space = self.whole_space
        self.mixed_equilibria: list[MixedEquilibrium] = []
        self.unconfirmed_mixes: list[Candidate] = []
        self.unique_bonuses = UniqueBonuses(self.screen, self.effort)

    def find_pure_equilibria(self) -> None:
        """Take a first look at many profiles, and closer looks at those that do not fail."""
        if self.exhaustive:
            self.screen.see(list(self.whole_space.every()), "Screening every profile")
            pure.confirm(self.screen, batches=math.inf)
            return
        self._screen_simple_profiles()
        self.undominated_space = self._explore(self.game.contract.bonus, _RANDOM_STARTS)
        pure.try_neighbours(self.screen, self.undominated_space, self._batches(_NEIGHBOURS_BUDGET))
        pure.confirm(self.screen, self._batches(_CONFIRMING_BUDGET))

    def find_mixed_equilibria(self) -> None:
        """Solve for mixes on the profiles already seen, and solve for each again on new random numbers."""
        candidates = mixed.candidates(self.screen.first_looks, self.rng)
        if not self.exhaustive:
            self.unconfirmed_mixes = candidates[_MOST_MIXES:]
            candidates = candidates[:_MOST_MIXES]
        unseen_table = self.screen.final_table.fresh()
        batches = self._batches(_BUDGET_FOR_EACH_MIX)
        self.mixed_equilibria = mixed.confirmed(unseen_table, candidates, batches, self.rng)

    def bound_unique_bonuses(self) -> None:
        """Find the range of bonuses at which effort holds and every other profile fails."""
        self.unique_bonuses.sharpen(self._batches(_BOUNDING_BUDGET))
        bonuses = self.unique_bonuses.shown
        if self.exhaustive or bonuses is None:
            return
        # So far the search has looked for rivals at the game's own bonus. Others may hold at the ends of the range, so
        # it is repeated there on a smaller budget.
        for bonus in (bonuses.low, bonuses.high):
            if bonus < math.inf:
                self._explore(bonus, _RANDOM_STARTS // 4)
        pure.confirm(self.screen, self._batches(_CONFIRMING_BUDGET) / 4)
        self.unique_bonuses.sharpen(self._batches(_BOUNDING_BUDGET) / 2)

    def shows_effort_dominant(self) -> bool:
        """Whether effort beats all else in every profile seen, which is evidence about the profiles not seen.

        A few batches leave a lone worker's lead unclear here and there, so a few such profiles get closer looks.
        """
        if self.exhaustive or self._stable_mix_verdicts() or self.effort.verdict != "holds":
            return False
        while True:
            unclear = [check.profile for check in self.screen.latest_looks if not effort_beats_all(check.game, [check])]
            if not unclear:
                return True
            if len(unclear) > _MOST_UNCLEAR or any(self.screen.is_final(profile) for profile in unclear):
                return False
            self.screen.look_closer(unclear, "Testing whether effort is dominant")

    def exclude_bonuses_with_stable_mixes(self) -> None:
        """A bonus may leave effort no pure rival and still let the crowd settle on a mix."""
        has_one_at_own_bonus = bool(self._stable_mix_verdicts())
        self.unique_bonuses.exclude_stable_mixes(has_one_at_own_bonus, self.rng)

    def result(self, dominant: bool) -> Equilibria:
        pure_equilibria = pure.pure_equilibria(self.screen, self.effort)
        only_effort = self._only_effort(pure_equilibria)
        bonuses = self.unique_bonuses.shown
        return Equilibria(
            only_effort=only_effort,
            unique_bonus=bonuses.low if bonuses else None,
            unique_bonus_to=bonuses.high if bonuses and bonuses.high < math.inf else None,
            coverage=self._coverage(dominant, only_effort),
            effort=self.effort,
            pure=pure_equilibria,
            mixed=self.mixed_equilibria,
            unconfirmed_mixes=len(self.unconfirmed_mixes),
            space=self.undominated_space,
            profiles=self.whole_space.size,
            covered=len(self.screen.looks),
        )

    def _batches(self, budget: int) -> int:
        return budget * self.game.precision.replications

    def _screen_simple_profiles(self) -> None:
        """Look at crowds that play one strategy or two, and at some random ones."""
        space = self.whole_space
        profiles = [
            *space.alike(),
            *self._effort_by_the_keenest(),
            *space.alike_by_group(FEW_PROFILES // 2, self.rng),
            *space.pairs(FEW_PROFILES, self.rng),
            *(space.random(self.rng) for _ in range(_RANDOM_STARTS)),
        ]
        self.screen.see(profiles, "Screening simple profiles")

    def _effort_by_the_keenest(self) -> list[Profile]:
        """The crowds in which some groups make the effort, and those with less reason to all play one other strategy.

        A group's reason is judged both by its cost and, since groups may differ in skill too, by what it is measured
        to gain by deviating when everyone makes the effort.
        """
        costs = [group.cost for group in self.game.groups]
        temptations = np.where(self.effort.deviations, self.effort.gain, -np.inf).max(axis=1)
        effort = self.game.strategy_indices["effort"]
        profiles = []
        for reluctance in (costs, temptations):
            profiles += self.whole_space.divided_at_each_rank(effort, np.argsort(reluctance, kind="stable"))
        return profiles

    def _explore(self, bonus: float, start_count: int) -> Space:
        """Rule out what is dominated at this bonus. Cover what is left if it is small, or else walk through it."""
        space = undominated(self.game, (check.at_bonus(bonus) for check in self.screen.latest_looks))
        if space.size <= FEW_PROFILES:
            self.screen.see(list(space.every()), "Screening undominated profiles")
        else:
            starts = [space.random(self.rng) for _ in range(start_count)]
            pure.follow_best_response(self.screen, space, starts, bonus)
        return space

    def _stable_mix_verdicts(self) -> list[str]:
        """A verdict for each mix that rivals effort. An unstable mix is no rival, since no crowd would stay there."""
        confirmed = [mix.verdict for mix in self.mixed_equilibria if mix.stable]
        unconfirmed = ["inconclusive" for mix in self.unconfirmed_mixes if mix.stable]
        return confirmed + unconfirmed

    def _only_effort(self, pure_equilibria: list[PureEquilibrium]) -> str:
        """The verdict on the claim that effort is an equilibrium and has no rival."""
        pure_rivals = [rival for rival in pure_equilibria if rival.check.profile != self.effort.profile]
        rival_verdicts = [rival.verdict for rival in pure_rivals] + self._stable_mix_verdicts()
        if self.effort.verdict == "fails" or "holds" in rival_verdicts:
            return "fails"
        if self.effort.verdict == "holds" and not rival_verdicts:
            return "holds"
        return "inconclusive"

    def _coverage(self, dominant: bool, only_effort: str) -> str:
        if self.exhaustive:
            return "exhaustive"
        if dominant and only_effort == "holds":
            return "dominant"
        return "searched"
