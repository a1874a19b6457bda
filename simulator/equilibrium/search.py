"""Every equilibrium of a game, and the bonuses at which effort is the only one. docs/equilibria.md has the method."""

import math
from dataclasses import dataclass

import numpy as np

from simulator.equilibrium import mixed, pure
from simulator.equilibrium.dominance import effort_beats_all, undominated
from simulator.equilibrium.screen import Screen
from simulator.equilibrium.space import Space
from simulator.equilibrium.table import PayoffTable
from simulator.equilibrium.uniqueness import UniqueBonuses
from simulator.equilibrium.verdict import Check
from simulator.world.randomness import Purpose, stream

FEW_PROFILES = 500  # are all covered
_STARTS = 60  # of best response
_UNCLEAR = 20  # profiles in which effort's dominance may be in doubt before the search gives it up
_MIXES = 12  # the most that a search confirms
# What each stage may spend, in profiles at the game's own replications.
_SPREADING, _CONFIRMING, _BOUNDING, _EACH_MIX = 12, 20, 20, 5


@dataclass(frozen=True)
class Equilibria:
    only_effort: str  # `holds`, `fails` or `inconclusive`; pure equilibria and stable mixed ones count
    unique_bonus: float | None  # None where no bonus is shown to make effort the only one
    unique_bonus_to: float | None  # None also for no bound
    coverage: str  # `exhaustive`, or else `dominant` or `searched`, which infer from the profiles that were covered
    effort: Check
    pure: list[pure.PureEquilibrium]
    mixed: list[mixed.MixedEquilibrium]
    unconfirmed_mixes: int  # candidates that a search had no time for
    space: Space  # without the strategies that were ruled out
    profiles: int
    covered: int


def find_equilibria(table: PayoffTable, exhaustive: bool = False) -> Equilibria:
    game, whole = table.game, Space.of(table.game)
    rng, unit = stream(game.seed, Purpose.STARTS), game.precision.replications
    screen, effort, space = Screen(table, whole.size), table.check("effort"), whole
    unique, exhaustive = UniqueBonuses(screen, effort), exhaustive or whole.size <= FEW_PROFILES
    if exhaustive:
        screen.see(list(whole.every()), "Screening every profile")
    else:
        simple = [*whole.alike(), *whole.alike_by_group(FEW_PROFILES // 2, rng), *whole.pairs(FEW_PROFILES, rng)]
        screen.see([*simple, *(whole.random(rng) for _ in range(_STARTS))], "Screening simple profiles")
        space = _explore(screen, game.contract.bonus, _STARTS, rng)
        pure.spread(screen, space, _SPREADING * unit)
    pure.confirm(screen, math.inf if exhaustive else _CONFIRMING * unit)

    candidates = mixed.candidates(screen.first, rng)
    tried, untried = (candidates, []) if exhaustive else (candidates[:_MIXES], candidates[_MIXES:])
    mixes = mixed.confirmed(screen.fresh.fresh(), tried, _EACH_MIX * unit, rng)
    stable = [one.verdict for one in mixes if one.stable] + ["inconclusive" for one in untried if one.stable]

    unique.sharpen(_BOUNDING * unit)
    if (span := unique.shown) and not exhaustive:
        # Other profiles are close at other prices.
        for edge in (bonus for bonus in (span.low, span.high) if bonus < math.inf):
            _explore(screen, edge, _STARTS // 4, rng)
        pure.confirm(screen, _CONFIRMING * unit / 4)
        unique.sharpen(_BOUNDING * unit / 2)
    dominant = not exhaustive and not stable and effort.verdict == "holds" and _shows_dominance(screen)
    unique.avoid_stable_mixes(bool(stable), rng)

    found, span = pure.pure_equilibria(screen, effort), unique.shown
    rivals = [one.verdict for one in found if one.check.profile != effort.profile] + stable
    alone = "holds" if effort.verdict == "holds" and not rivals else "inconclusive"
    return Equilibria(
        only_effort="fails" if effort.verdict == "fails" or "holds" in rivals else alone,
        unique_bonus=span.low if span else None,
        unique_bonus_to=span.high if span and span.high < math.inf else None,
        coverage="exhaustive" if exhaustive else "dominant" if dominant and alone == "holds" else "searched",
        effort=effort,
        pure=found,
        mixed=mixes,
        unconfirmed_mixes=len(untried),
        space=space,
        profiles=whole.size,
        covered=len(screen.looks),
    )


def _explore(screen: Screen, bonus: float, starts: int, rng: np.random.Generator) -> Space:
    """Rule out what is dominated at this bonus. Cover the rest if it is small, or else follow best response in it."""
    space = undominated(screen.table.game, (check.at_bonus(bonus) for check in screen.latest))
    if space.size <= FEW_PROFILES:
        screen.see(list(space.every()), "Screening undominated profiles")
    else:
        pure.follow_best_response(screen, space, [space.random(rng) for _ in range(starts)], bonus)
    return space


def _shows_dominance(screen: Screen) -> bool:
    """A few batches leave a lone worker's lead unclear here and there, so a few such profiles get closer looks."""
    while unclear := [check.profile for check in screen.latest if not effort_beats_all(check.game, [check])]:
        if len(unclear) > _UNCLEAR or any(map(screen.is_final, unclear)):
            return False
        screen.look_closer(unclear, "Testing whether effort is dominant")
    return True
