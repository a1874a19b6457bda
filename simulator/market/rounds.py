"""What a round of the dynamics teaches: the utility that each strategy would have brought each worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.learning.rules import would_gain
from simulator.market import relabelling
from simulator.market.batch import Batch
from simulator.market.deviations import Deviations
from simulator.market.game import Game, Tactics
from simulator.market.risk import risk_premiums
from simulator.market.worker import Worker


@dataclass(frozen=True)
class Sample:
    """The little that a round keeps of one of its batches, so that only one batch is in memory at a time."""

    deviations: Deviations
    mean_load: float  # labels per worker
    pay: float  # what the principal paid per label
    machine_accuracy: float
    label_accuracy: float
    map_scores: Floats  # the evidence by which `relabelled` chooses its map; empty where that is not offered

    @classmethod
    def of(cls, batch: Batch, deviations: Deviations) -> "Sample":
        dealt = batch.dealt
        pay_by_worker = dealt.game.contract.pay(batch.scores)
        return cls(
            deviations=deviations,
            mean_load=float(dealt.load.mean()),
            pay=float(np.average(pay_by_worker, weights=dealt.load)),
            machine_accuracy=batch.machine_accuracy,
            label_accuracy=batch.label_accuracy,
            map_scores=relabelling.map_scores(batch) if dealt.game.offers_relabelling else np.empty(0),
        )


@dataclass(frozen=True)
class Round:
    """What the crowd played and earned in one round, before anyone revised."""

    plays: Ints  # [W]: each worker's strategy
    utility: Floats  # [W, S]: per label, had each worker alone played each strategy
    pay: float  # per label
    machine_accuracy: float
    label_accuracy: float
    settled: bool  # whether no free worker would gain more than the tolerance by switching

    @cached_property
    def own_utility(self) -> Floats:
        """Each worker's utility [W] by the strategy that they played."""
        return self.utility[np.arange(len(self.plays)), self.plays]


def mean_utility(game: Game, workers: Sequence[Worker], samples: Sequence[Sample], tactics: Tactics | None) -> Floats:
    """Return each worker's utility per label by each strategy [W, S], as a mean over the round's batches.

    utility = pay − share of effort × cost of effort − other costs − risk premium
    """
    pay = np.mean([game.contract.pay(sample.deviations.mean) for sample in samples], axis=0)
    pay = _pooled_where_costs_are_private(game, workers, pay)
    share_of_effort = np.mean([sample.deviations.efforts for sample in samples], axis=0)
    cost_of_effort = np.array([worker.cost for worker in workers])
    costs = share_of_effort * cost_of_effort[:, None] + game.other_costs
    if game.searched is not None and tactics is not None:
        fees = [game.model_fee * tactics[worker.group_index].uses_model for worker in workers]
        costs[:, game.strategy_indices[game.searched]] += fees
    utility: Floats = pay - costs
    if game.minds_risk:
        utility -= _risk_premium(game, workers, samples)
    return utility


def _pooled_where_costs_are_private(game: Game, workers: Sequence[Worker], pay: Floats) -> Floats:
    """Give the workers of such a group who play one strategy the mean of their pay [W, S], which they all can expect.

    Private costs leave many workers close to their threshold. By their own luck alone, the luckiest of several ways to
    guess would often seem to beat effort, and too few would make it.
    """
    groups = np.array([worker.group_index for worker in workers])
    plays = np.array([worker.strategy_index for worker in workers])
    pooled = pay.copy()
    for group, strategy in set(zip(groups.tolist(), plays.tolist(), strict=True)):
        if game.groups[group].private_cost is not None:
            in_role = (groups == group) & (plays == strategy)
            pooled[in_role] = pay[in_role].mean(axis=0)
    return pooled


def _risk_premium(game: Game, workers: Sequence[Worker], samples: Sequence[Sample]) -> Floats:
    """Return what the unsteadiness of each strategy's pay costs each worker [W, S].

    A few batches say little about one worker's risk, so the workers of a group pool what they were paid.
    """
    drawn_scores = np.array([sample.deviations.drawn for sample in samples])  # [batch, W, S]
    pay = game.contract.pay(drawn_scores)
    group = np.array([worker.group_index for worker in workers])
    premium = np.zeros(pay.shape[1:])
    for index in np.unique(group):
        members = group == index
        aversion = np.array(game.groups[index].risk_aversion * samples[-1].mean_load)
        premium[members] = risk_premiums(pay[:, members].mT, aversion).mean(axis=0)
    return premium


def summarise_round(game: Game, workers: Sequence[Worker], samples: Sequence[Sample], utility: Floats) -> Round:
    plays = np.array([worker.strategy_index for worker in workers])
    is_free = np.array([worker.is_free for worker in workers])
    tolerance = np.array([worker.tolerance for worker in workers])
    tempted = would_gain(utility, plays, game.choices, tolerance)
    return Round(
        plays=plays,
        utility=utility,
        pay=float(np.mean([sample.pay for sample in samples])),
        machine_accuracy=float(np.mean([sample.machine_accuracy for sample in samples])),
        label_accuracy=float(np.mean([sample.label_accuracy for sample in samples])),
        settled=not tempted[is_free].any(),
    )
