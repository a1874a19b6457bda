"""Trying other thresholds and caps on scores that have been measured once.

Pay under a threshold or a cap is not linear in the score, so a mean score cannot be repriced. Single workers' scores
can, if they are kept as they were drawn.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from simulator.arrays import Floats
from simulator.equilibrium.intervals import standard_error
from simulator.equilibrium.scores import Scores
from simulator.equilibrium.verdict import Check
from simulator.market.game import Game
from simulator.mechanism.contract import Contract
from simulator.world.strategies import strategies_in, with_partial_effort

AnyScores = TypeVar("AnyScores", bound=Scores)


def for_repricing(game: Game) -> Game:
    """The game to measure: it has no threshold and no cap, offers partial effort, and keeps single workers' scores."""
    world = with_partial_effort(game.world)
    return replace(
        game,
        world=world,
        strategies=strategies_in(world, game.groups),
        contract=replace(game.contract, threshold=None, cap=None),
        is_for_repricing=True,
    )


def under_terms(check: Check, threshold: float | None, cap: float | None) -> Check:
    """Put a threshold and a cap on a check of a game that came from `for_repricing`.

    The result can differ a little from a simulation of those terms. Tactics stay as they were chosen without the terms,
    the crowd's mean pay weights all workers alike, and a worker with few labels is counted like any other.
    """
    assert check.game.is_for_repricing
    contract = replace(check.game.contract, threshold=threshold, cap=cap)
    game = replace(check.game, contract=contract, is_for_repricing=False)
    role_sizes = check.profile.roles.size
    raw = check.measurement
    assert raw.drawn is not None

    # A role with fewer workers than places repeats some of them, and those must count only once.
    is_first_copy = np.arange(raw.drawn.shape[-1]) < role_sizes[:, None]
    weights = is_first_copy / is_first_copy.sum(axis=1, keepdims=True)  # [role, worker]
    counted = _counted(raw, contract, weights)
    assert counted.drawn is not None

    roles = np.arange(len(role_sizes))
    lowest = contract.counted(raw.lowest) if threshold is None else np.full(len(roles), threshold)
    own_scores = counted.scores[:, roles, raw.own]  # [replication, role]
    headroom = np.average(own_scores - lowest, axis=1, weights=role_sizes)
    own_draws = counted.drawn[:, roles, raw.own]  # [replication, role, worker]
    mean_draw = np.vecdot(own_draws.mean(axis=0), weights)
    variance = np.vecdot(((own_draws - mean_draw[:, None]) ** 2).mean(axis=0), weights)
    measurement = replace(
        counted,
        searched=None if raw.searched is None else _counted(raw.searched, contract, weights),
        lowest=lowest,
        headroom=np.array([headroom.mean(), standard_error(headroom)]),
        score_per_label=float(np.average(own_scores.mean(axis=0), weights=role_sizes)),
        spread=float(np.sqrt(np.average(variance, weights=role_sizes * game.free[check.group]))),
    )
    return Check(game, check.profile, measurement, check.together)


def _counted(raw: AnyScores, contract: Contract, weights: Floats) -> AnyScores:
    assert raw.drawn is not None
    by_worker = contract.mean_counted(raw.scores[..., None], raw.drawn)
    scores = np.einsum("nrsw,rw->nrs", by_worker, weights)
    return replace(raw, scores=scores, drawn=contract.counted(raw.drawn))
