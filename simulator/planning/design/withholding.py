"""How often `pay` would withhold the money, though everyone made an effort."""

import numpy as np

from simulator.market import open_market
from simulator.market.batch import Batch
from simulator.market.game import Game
from simulator.mechanism.estimate import estimate_from_all
from simulator.payroll.doubts import doubts


def withheld(game: Game, numbers: range) -> list[bool]:
    """For each of the batches with these numbers, whether `pay` would withhold its money."""
    with open_market(game) as market:
        market.seat("effort")
        return [_is_in_doubt(market.batch(number)) for number in numbers]


def _is_in_doubt(batch: Batch) -> bool:
    """Put to a simulated batch the questions that `pay` puts to a real one."""
    mechanism = batch.dealt.game.mechanism
    settlement = batch.settlement
    beliefs = estimate_from_all(batch.labels, mechanism.prior, mechanism.orientation, batch.dealt.known.gold)
    reasons = doubts(
        mechanism,
        settlement,
        bool(beliefs.informative[0]),
        mean_score=settlement.score[settlement.typical].mean(),
        constant_score=max(_score_of_constant(batch, answer) for answer in range(batch.labels.classes)),
    )
    return len(reasons) > 0


def _score_of_constant(batch: Batch, answer: int) -> float:
    """The mean score of the typical workers, had each given this one answer to every task."""
    reports = np.full(len(batch.labels.task), answer)
    scores = batch.dealt.game.contract.counted(batch.assessment.scorer.scores(reports))
    return float(scores[batch.settlement.typical].mean())
