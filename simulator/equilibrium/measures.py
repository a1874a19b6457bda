"""The field's measures of a mechanism, under all-effort. docs/explanation/contract.md defines them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from simulator.arrays import TIE
from simulator.equilibrium.verdict import Check
from simulator.market.game import Game
from simulator.world.desk import Desk
from simulator.world.strategies import Strategy, Work

_SLACK = 0.05  # the step in effort over which a slope is taken: small, so that it is the slope near full effort
_LEAST_SPREAD = 1000 * TIE  # as a share of the slope; a smaller spread is rounding, and would give a huge ratio


def _slack(desk: Desk) -> Work:
    chances = (1 - _SLACK) * desk.look() + _SLACK * desk.glance()
    return Work(chances, effort=1 - _SLACK)


_SLACKING = Strategy("makes the effort on nearly every task", _slack, is_mix=True)


def with_slacking(game: Game) -> Game:
    """The game with a last strategy that is priced, but that nobody may move to. `sensitivity` needs it."""
    # The space in the name keeps it apart from a user's own strategy called `slacking`.
    return replace(game, strategies={**game.strategies, "slacking ": _SLACKING})


def sensitivity(effort: Check) -> float | None:
    """The slope of a worker's expected score in their share of effort, over the score's standard deviation.

    The measure is Zhang and Schoenebeck's. It is None where the score does not vary. The check must be of a game that
    came from `with_slacking`.
    """
    _, _, role_sizes = effort.profile.roles
    free_workers = role_sizes * effort.game.free[effort.group]
    lead_of_slacking = np.average(effort.measurement.lead[:, -1], weights=free_workers)
    slope = -lead_of_slacking / _SLACK
    spread = effort.measurement.spread
    if spread > _LEAST_SPREAD * abs(slope):
        return float(slope / spread)
    return None


def spot_check_equivalent(wanted: float | None, by_share: Mapping[float, float | None]) -> float | None:
    """The share of tasks that need gold for spot checks to reach the wanted sensitivity (Xu and others).

    `by_share` has the sensitivity of spot checks at some shares of gold. The answer is at most the largest of those.
    """
    measured = {share: reached for share, reached in sorted(by_share.items()) if reached is not None}
    if wanted is None or not measured:
        return None
    if wanted <= 0:
        return 0.0
    shares = [0, *measured]
    # More gold cannot make spot checks less sensitive, so any dip in the measurements is levelled.
    sensitivities = np.maximum.accumulate([0, *measured.values()])
    # Sensitivity grows about as the root of the share, so its square is what lies on a line.
    return float(np.interp(wanted**2, sensitivities**2, shares))
