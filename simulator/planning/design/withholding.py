"""How often `pay` would write no money, though everyone made an effort."""

import numpy as np

from simulator.market import open_market
from simulator.market.batch import Batch
from simulator.market.game import Game
from simulator.mechanism.estimate import estimate_from_all
from simulator.payroll.doubts import doubts


def withheld(game: Game, numbers: range) -> list[bool]:
    with open_market(game) as market:
        market.seat("effort")
        return [_in_doubt(market.batch(number)) for number in numbers]


def _in_doubt(batch: Batch) -> bool:
    game, labels, settled = batch.job.game, batch.labels, batch.settlement
    mechanism, scorer = game.mechanism, batch.assessment.scorer
    beliefs = estimate_from_all(labels, mechanism.prior, mechanism.orientation, batch.job.known.gold)
    constants = [game.contract.counted(scorer.scores(np.full(len(labels.task), k))) for k in range(labels.classes)]
    mean, constant = settled.score[settled.typical].mean(), max(scores[settled.typical].mean() for scores in constants)
    return bool(doubts(mechanism, settled, bool(beliefs.informative[0]), mean_score=mean, constant_score=constant))
