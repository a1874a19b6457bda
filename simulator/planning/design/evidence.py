"""What the winner's last measurement shows: what each group would earn, and how far one batch's cost may stray."""

import numpy as np

from simulator.arrays import TIE
from simulator.planning.design.costs import costs_of
from simulator.planning.design.plan import Plan
from simulator.planning.design.trials import Confirmation
from simulator.summaries.design import ConfirmationSummary, GroupPay

_USUAL_BATCHES = (0.05, 0.95)  # nine batches in ten lie between these quantiles


def confirmation_summary(confirmation: Confirmation) -> ConfirmationSummary:
    plan = confirmation.plan
    cost_low, cost_high = (_cost_at_quantile(plan, quantile) for quantile in _USUAL_BATCHES)
    return ConfirmationSummary(
        seed=plan.effort.game.seed,
        accuracy=confirmation.accuracy.value,
        accuracy_low=confirmation.accuracy.low,
        accuracy_high=confirmation.accuracy.high,
        least_utility=confirmation.least_utility,
        bonus_total=plan.costs.bonus,
        cost_low=cost_low,
        cost_high=cost_high,
        groups=group_pay(confirmation),
    )


def group_pay(confirmation: Confirmation) -> list[GroupPay]:
    """Where everyone who may choose makes an effort, each group is one role of the measurement."""
    plan = confirmation.plan
    measurement = plan.effort.measurement
    drawn = measurement.drawn  # [replication, role, S, worker]
    assert drawn is not None

    rows = []
    for role, group in enumerate(plan.scenario.game.groups):
        own = measurement.own[role]
        threshold = measurement.lowest[role]
        bonus_by_strategy = plan.bonus * (measurement.score[role] - threshold)
        rows.append(
            GroupPay(
                name=group.name,
                workers=group.count,
                cost=group.cost,
                plays=group.plays or "effort",
                bonus=float(bonus_by_strategy[own]),
                bonus_without_effort=float(bonus_by_strategy[measurement.effort[role] == 0].max()),
                no_bonus=float(np.mean(drawn[:, role, own] <= threshold + TIE)),
            )
        )
    return rows


def _cost_at_quantile(plan: Plan, quantile: float) -> float:
    """Workers share the luck of easy or hard checks, so a batch's bonuses vary more than one might think."""
    headroom = max(float(np.quantile(plan.headroom_by_batch, quantile)), 0.0)
    return costs_of(plan.setup, plan.terms, plan.fixed_pay, plan.bonus * headroom).total
