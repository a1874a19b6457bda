"""The small batch that is simulated in place of a large one.

Whether effort pays depends on what one worker faces: how many of their labels are checked, and against what.
A miniature keeps both, and has fewer workers and tasks.
"""

import numpy as np

from simulator.market.game import Game
from simulator.planning.accuracy import TASKS_PER_FEATURE, has_features
from simulator.planning.design.presets import checks_against_truth_alone
from simulator.planning.design.setups import Setup
from simulator.planning.design.workforces import FEWEST_WORKERS
from simulator.scenario.scenario import Scenario

# A miniature keeps at least this many labels, so that the error rates estimated from it are steady. It is a judgement.
_FEWEST_LABELS = 5_000
# Among this many tasks for each gold one, a worker's number of checks has nine tenths of its variance in a large batch.
_TASKS_PER_SPOT_CHECK = 10


def miniature(setup: Setup) -> Scenario:
    """Every group that the setup hires is kept, in the same order."""
    game = setup.scenario.game
    counts = np.ceil(setup.counts * _scale(setup)).astype(int)
    scale = counts.sum() / setup.workers

    redundancy = setup.redundancy
    tasks = redundancy.common + round(scale ** _power(game) * (_tasks_that_matter(setup) - redundancy.common))
    gold = max(round(scale * setup.gold), 1) if _gold_is_spread_over_workers(game) else setup.gold
    changes = {"tasks.count": max(tasks, gold), "mechanism.gold": gold, "assignment.overlap": redundancy.overlap}
    if tasks == redundancy.common:
        # The coverage then has no effect, and setups that differ only in it can share one simulation.
        changes |= {"assignment.overlap": 0.0, "assignment.copies": 2}
    return setup.workforce.scenario(counts, setup.keys | changes)


def _tasks_that_matter(setup: Setup) -> int:
    """Unchecked tasks matter only to others' references, to opponents who learn from them, and to the sum at stake."""
    game = setup.scenario.game
    is_plain = not game.world.opponents and not game.minds_risk and game.world.shortcut is None
    if not is_plain or not checks_against_truth_alone(game):
        return setup.tasks
    if setup.shares_gold:
        return setup.gold
    return min(setup.tasks, _TASKS_PER_SPOT_CHECK * setup.gold)


def _scale(setup: Setup) -> float:
    """The share of the workers that is kept."""
    game = setup.scenario.game
    labels = setup.redundancy.label_count(_tasks_that_matter(setup), setup.workers)
    share_of_tasks = _FEWEST_LABELS / labels
    if has_features(game) and not checks_against_truth_alone(game):
        share_of_tasks = max(share_of_tasks, TASKS_PER_FEATURE * game.world.source.features / setup.tasks)
    share_of_workers = max(FEWEST_WORKERS, setup.coverage.copies) / setup.workers
    return float(min(max(share_of_workers, share_of_tasks ** (1 / _power(game))), 1.0))


def _power(game: Game) -> int:
    """Half the workers keep their loads on half the tasks, but each pair shares as many only on a quarter of them."""
    return 2 if game.mechanism.score.by_pair else 1


def _gold_is_spread_over_workers(game: Game) -> bool:
    """Whether each gold task checks only the few workers who labelled it, as opposed to serving them all."""
    reference = game.mechanism.reference
    return reference.audits or (checks_against_truth_alone(game) and not reference.shares_gold)
