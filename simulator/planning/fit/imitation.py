"""From a pilot to a scenario that imitates its crowd, and the accuracy that more labels from that crowd would buy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simulator.errors import require
from simulator.parallel import on_one_thread
from simulator.payroll.rule import check_prior, given_prior
from simulator.planning.accuracy import Accuracy, answer_accuracy
from simulator.planning.fit.agreement import compare_agreement
from simulator.planning.fit.estimates import estimate_pilot
from simulator.planning.fit.scenario_keys import ScenarioKeys
from simulator.scenario.overrides import Overrides
from simulator.scenario.scenario import Scenario, load
from simulator.scenario.schema import GroupSettings
from simulator.spelling import option
from simulator.summaries.fit import AgreementRow
from simulator.tables.crowd.reading import Crowd

_COPIES = range(1, 10)  # the labels a task on the accuracy curve, which are those that `design` chooses among
# The search for the share of misleading tasks stops within the noise of one simulation, or after these corrections.
_CLOSE_ENOUGH = 0.002
_CORRECTIONS = 3
_LARGEST_COST = 1e12  # beyond any real price, so that only slips such as infinity are refused


@dataclass(frozen=True)
class Assumptions:
    """What the user says about a crowd, where its labels cannot or need not."""

    cost: float | None = None  # of effort, for one label
    prior: float | Sequence[float] | None = None
    overrides: Overrides | None = None  # changes to the fitted scenario

    def __post_init__(self) -> None:
        check_prior(self.prior)
        require(
            self.cost is None or 0 <= self.cost <= _LARGEST_COST,
            f"{option('cost')} is what effort costs per label: 0 or more, not {self.cost}.",
        )

    @property
    def cost_or_default(self) -> float:
        return GroupSettings().cost if self.cost is None else self.cost


@dataclass(frozen=True)
class Imitation:
    """A scenario that imitates a real crowd, with the figures by which to judge it."""

    crowd: Crowd
    assumptions: Assumptions
    scenario: Scenario
    right_on_gold: int  # the gold tasks on which the real crowd's best answer is right
    accuracy_by_copies: dict[int, Accuracy]  # if every task had this many labels
    agreement: list[AgreementRow]


def imitate(crowd: Crowd, assumptions: Assumptions) -> Imitation:
    """Fit a scenario to the crowd, and then simulate it to see how accurate and how like the crowd it is."""
    require(
        crowd.labels.per_task.max() > 1,
        "No task has two labels, so nothing shows how accurate the workers are. Add overlap.",
    )
    prior = None if assumptions.prior is None else given_prior(assumptions.prior, crowd.classes.names)
    estimates = on_one_thread(estimate_pilot, crowd)
    keys = ScenarioKeys(crowd, estimates, assumptions.cost_or_default, prior)

    def fitted_scenario(misleading_share: float) -> Scenario:
        return load(on_one_thread(keys.with_misleading, misleading_share), assumptions.overrides)

    fitted_scenario(0.0)  # refuses a bad override before the slow simulations begin
    scenario = fitted_scenario(on_one_thread(_misleading_share, keys))
    return Imitation(
        crowd=crowd,
        assumptions=assumptions,
        scenario=scenario,
        right_on_gold=estimates.right_on_gold,
        accuracy_by_copies={copies: on_one_thread(answer_accuracy, scenario, 1.0, copies) for copies in _COPIES},
        agreement=on_one_thread(compare_agreement, crowd.labels, scenario.game),
    )


def _misleading_share(keys: ScenarioKeys) -> float:
    """The share of tasks that must mislead, for simulated answers to be no more accurate than the real ones.

    A misleading task is usually answered wrongly, so accuracy falls along an almost straight line as the share grows.
    A first guess, and a few corrections by the slope that it shows, are therefore enough.
    """
    if len(keys.crowd.gold.task) == 0:
        return 0.0

    def simulated_accuracy(share: float) -> float:
        return answer_accuracy(load(keys.with_misleading(share))).value

    accuracy_if_none_mislead = simulated_accuracy(0.0)
    wanted_fall = accuracy_if_none_mislead - keys.estimates.accuracy
    if wanted_fall <= 0:
        return 0.0

    share = wanted_fall / accuracy_if_none_mislead
    for _ in range(_CORRECTIONS):
        fall = accuracy_if_none_mislead - simulated_accuracy(share)
        if abs(fall - wanted_fall) < _CLOSE_ENOUGH:
            break
        # A small fall is mostly noise, so a correction may at most halve or double the share.
        share *= wanted_fall / float(np.clip(fall, wanted_fall / 2, wanted_fall * 2))
    return share
