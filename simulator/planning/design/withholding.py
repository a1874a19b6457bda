"""How often `pay` would withhold the money, though everyone made an effort."""

import numpy as np

from simulator.arrays import Ints
from simulator.market import open_market
from simulator.market.batch import Batch
from simulator.market.game import Game
from simulator.mechanism.estimate import estimate_from_all
from simulator.payroll.doubts import doubts


def withheld(game: Game, numbers: range) -> list[bool]:
    """For each of the batches with these numbers, whether `pay` would withhold its money."""
    with open_market(game) as market:
        market.seat("effort")
        return [_is_in_doubt(market.play_batch(number)) for number in numbers]


def _is_in_doubt(batch: Batch) -> bool:
    """Put to a simulated batch the questions that `pay` puts to a real one."""
    mechanism = batch.dealt.game.mechanism
    settlement = batch.settlement
    beliefs = estimate_from_all(batch.labels, mechanism.prior, mechanism.orientation, batch.dealt.known.gold)
    constant_answers = [np.full_like(batch.labels.value, answer) for answer in range(batch.labels.classes)]
    reasons = doubts(
        mechanism,
        settlement,
        bool(beliefs.informative[0]),
        mean_score=_mean_score(batch, batch.labels.value),
        constant_score=max(_mean_score(batch, reports) for reports in constant_answers),
    )
    return len(reasons) > 0


def _mean_score(batch: Batch, reports: Ints) -> float:
    """The typical workers' mean score for these reports [L], before any threshold or cap."""
    scores = batch.assessment.scorer.scores(reports)
    return float(scores[batch.settlement.typical].mean())
