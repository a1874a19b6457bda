"""The small batch that is simulated in place of a large one.

Whether effort pays depends on what one worker faces: how many labels they give, and what those are checked against.
A miniature keeps both, and has fewer workers and tasks.
"""

import numpy as np

from simulator.market.game import Game
from simulator.planning.accuracy import has_features
from simulator.planning.design.presets import checks_against_truth_alone
from simulator.planning.design.setups import Setup
from simulator.planning.design.workforces import FEWEST_WORKERS
from simulator.scenario.scenario import Scenario

# A miniature keeps at least this many labels, so that the error rates estimated from it are steady. A machine needs
# this many tasks for each feature to learn about as well as in the whole batch. Both are judgements.
_FEWEST_LABELS = 5_000
_TASKS_PER_FEATURE = 100


def miniature(setup: Setup) -> Scenario:
    """Every group that the setup hires is kept, in the same order."""
    game = setup.scenario.game
    counts = np.ceil(setup.counts * _scale(setup)).astype(int)
    scale = counts.sum() / setup.workers

    redundancy = setup.redundancy
    tasks = redundancy.common + round(scale * (setup.tasks - redundancy.common))
    changes = {"assignment.overlap": redundancy.overlap}
    if _only_shared_gold_matters(game):
        tasks = setup.gold
        changes = {"assignment.overlap": 0.0, "assignment.copies": 2}
    elif _gold_is_spread_over_workers(game):
        changes["mechanism.gold"] = max(round(scale * setup.gold), 1)
    else:
        tasks = max(tasks, setup.gold)
    return setup.workforce.scenario(counts, {**setup.keys, **changes, "tasks.count": tasks})


def _scale(setup: Setup) -> float:
    game = setup.scenario.game
    if game.mechanism.score.by_pair:
        return 1.0  # in a smaller crowd, two workers would share more tasks
    least_scales = [max(FEWEST_WORKERS, setup.coverage.copies) / setup.workers, _FEWEST_LABELS / setup.label_count]
    if has_features(game) and not checks_against_truth_alone(game):
        least_scales.append(_TASKS_PER_FEATURE * game.world.source.features / setup.tasks)
    return min(max(least_scales), 1.0)


def _only_shared_gold_matters(game: Game) -> bool:
    """The other tasks still matter to an opponent who learns from them, and to a worker who minds the sum at stake."""
    is_plain = not game.world.opponents and not game.minds_risk and game.world.shortcut is None
    return is_plain and game.mechanism.reference.shares_gold and checks_against_truth_alone(game)


def _gold_is_spread_over_workers(game: Game) -> bool:
    """Whether each gold task checks only the few workers who labelled it, as opposed to serving them all."""
    reference = game.mechanism.reference
    return reference.audits or (checks_against_truth_alone(game) and not reference.shares_gold)
