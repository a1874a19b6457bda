"""Strategies that another beats in every profile tried. That it does so in the rest is inferred, not proved."""

from collections.abc import Iterable

import numpy as np

from simulator.arrays import TIE, Bools
from simulator.equilibrium.intervals import critical_value, standard_error
from simulator.equilibrium.space import Space
from simulator.equilibrium.table import PayoffTable
from simulator.equilibrium.verdict import Check
from simulator.market.game import Game

_REPLICATIONS = 32


def beats(game: Game, checks: Iterable[Check]) -> Bools:
    """[G, S, S]: whether one strategy significantly leads another beyond the tolerance, in all of these profiles."""
    found = np.ones((len(game.groups), len(game.strategies), len(game.strategies)), dtype=bool)
    for check in checks:
        # The claim needs every one of these tests to pass, so their intervals need no widening.
        utility, critical = check.worths - check.costs, critical_value(game.precision.confidence, len(check.worths))
        lead = utility[..., None] - utility[..., None, :]
        clear = lead.mean(axis=0) - critical * standard_error(lead) > check.tolerance[..., None] + TIE
        np.logical_and.at(found, check.group, clear)
    return found


def undominated(game: Game, checks: Iterable[Check]) -> Space:
    whole = Space.of(game)
    return Space(whole.sizes, whole.open & ~(beats(game, checks) & whole.open[..., None]).any(axis=1))


def effort_beats_all(game: Game, checks: Iterable[Check]) -> bool:
    effort, rivals = game.names.index("effort"), Space.of(game).open & game.free[:, None]
    rivals[:, effort] = False
    return bool(beats(game, checks)[:, effort][rivals].all())


def effort_is_dominant(table: PayoffTable) -> bool:
    """A quick test, on crowds that play alike, that are half at effort, or that play everything evenly."""
    game, space = table.game, Space.of(table.game)
    halves = [space.only((game.names.index("effort"), other)).even() for other in space.contested]
    replications = min(_REPLICATIONS, game.precision.replications)
    return all(
        effort_beats_all(game, table.checks(profiles, replications, "Testing whether effort is dominant"))
        for profiles in (space.alike(), [*halves, space.even()])
    )
