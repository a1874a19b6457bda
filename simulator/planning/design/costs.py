"""What a setup costs the requester at given rates of pay, and the two yardsticks that a plan is set beside."""

import math
from dataclasses import dataclass
from itertools import compress

from simulator.arrays import Bools
from simulator.planning.design.coverage import Coverages
from simulator.planning.design.setups import Setup
from simulator.planning.design.terms import Terms, rounded_up
from simulator.planning.design.workforces import Workforce


@dataclass(frozen=True)
class Costs:
    """The cost of a whole batch. The pay for a test counts as fixed pay, and its tasks count as gold."""

    fixed: float
    bonus: float
    fees: float
    gold: float
    test: float  # the part of all these that a test accounts for

    @property
    def total(self) -> float:
        return self.fixed + self.bonus + self.fees + self.gold


def costs_of(setup: Setup, terms: Terms, fixed_pay: float, bonus_per_label: float) -> Costs:
    test = setup.workforce.test
    test_length = 0 if test is None else test.length
    pay_for_test = applicants(setup) * test_length * pay_per_test_label(setup.workforce, terms)
    fixed = fixed_pay * setup.label_count + pay_for_test
    bonus = bonus_per_label * setup.label_count
    return Costs(
        fixed=fixed,
        bonus=bonus,
        fees=terms.fee * (fixed + bonus),
        gold=terms.gold_cost * (setup.gold + test_length),
        test=(1 + terms.fee) * pay_for_test + terms.gold_cost * test_length,
    )


def applicants(setup: Setup) -> int:
    """How many must take the test, on average, for enough to pass. It is 0 where there is no test."""
    test = setup.workforce.test
    return 0 if test is None else math.ceil(setup.workers / test.pass_rate)


def pay_per_test_label(workforce: Workforce, terms: Terms) -> float:
    """The pay for a label of the test. An applicant who tries and fails must be no worse off for it."""
    return _flat_pay(workforce, terms, workforce.pool.game.free)


def effort_cost(setup: Setup) -> float:
    """The floor: what effort on the setup's labels costs the workers, without the extra labels for gold and tests."""
    labels = setup.tasks * setup.coverages.labels_per_task(setup.coverage)
    return labels * float(setup.workforce.shares @ setup.workforce.costs)


def flat_cost(choices: list[Coverages], terms: Terms, waves: bool) -> float | None:
    """The least that the target accuracy would cost with no bonus and no checks, if workers made an effort anyway."""
    totals = []
    for coverages in choices:
        setups = [Setup(coverages, "", coverage, gold=0, shares_gold=False) for coverage in coverages.promising(waves)]
        unchecked = next((setup for setup in setups if not setup.test_is_too_long and setup.is_accurate), None)
        if unchecked is not None:
            pay = _flat_pay(coverages.workforce, terms, coverages.workforce.trying)
            totals.append(costs_of(unchecked, terms, pay, bonus_per_label=0.0).total)
    return min(totals, default=None)


def _flat_pay(workforce: Workforce, terms: Terms, groups: Bools) -> float:
    """The least pay for a label that meets the wage, and leaves none of these groups [G] worse off for trying."""
    chosen = compress(workforce.pool.game.groups, groups)
    dearest = max(group.cost + (group.outside_option or 0.0) for group in chosen)
    return rounded_up(max(dearest, terms.wage_per_label))
