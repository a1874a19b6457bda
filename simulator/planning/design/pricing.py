"""The contract that buys effort for least. One simulation of a setup's raw scores prices every contract."""

from dataclasses import dataclass, field, replace

import numpy as np

from simulator.equilibrium.bonuses import bonus_range
from simulator.equilibrium.intervals import LOWER, MEASURED, UPPER
from simulator.equilibrium.repricing import for_repricing, under_terms
from simulator.equilibrium.table import PayoffTable
from simulator.equilibrium.verdict import Check
from simulator.mechanism.contract import score_of_guessing
from simulator.planning.design.miniatures import miniature
from simulator.planning.design.plan import Plan
from simulator.planning.design.setups import Setup
from simulator.planning.design.terms import Terms
from simulator.runner import Runner, fewer_replications
from simulator.scenario.scenario import Scenario
from simulator.store.cells import measurement_key

# A plan starts this far above the least bonus. It is a judgement, which costs a little and makes it likely that effort
# holds again on fresh random numbers.
_SAFETY_FACTOR = 1.05
# The scenario's replications are divided by these. A rough price need only order the work.
_ROUGH_DIVISOR = 32
_SAFE_DIVISOR = 4

# Thresholds are tried at these parts of the way from the best score without effort to the weakest group's with it.
# Higher ones can be cheaper still, but they make a lottery in which most careful workers earn nothing.
_THRESHOLD_STEPS = (0.0, 0.25, 0.5)
# Caps are tried at these multiples of that same gap, above the weakest group's score.
_CAP_STEPS = (0.0, 0.5)
_SCORE_DIGITS = 3  # the significant digits of a threshold or cap that workers are told
_LEAST_SAVING = 0.02  # A judgement: a stricter contract that saves a smaller share of the cost is not worth explaining.


@dataclass(frozen=True)
class Pricing:
    terms: Terms
    runner: Runner
    _tables: dict[str, PayoffTable] = field(default_factory=dict)  # by the measurement key of a miniature

    def rough(self, setup: Setup) -> Plan | None:
        """A quick estimate of the cheapest plan, with no margin for error. It is None if no bonus buys effort."""
        raw = self.raw_scores(miniature(setup), _ROUGH_DIVISOR)
        # A rough measurement gets the benefit of the doubt.
        return self._cheapest(setup, raw, MEASURED) or self._cheapest(setup, raw, LOWER)

    def safe(self, setup: Setup) -> Plan | None:
        """The cheapest plan that is shown to buy effort, if there is one."""
        return self._cheapest(setup, self.raw_scores(miniature(setup), _SAFE_DIVISOR), UPPER)

    def linear(self, plan: Plan) -> Plan | None:
        """Roughly the least that buys effort under the same setup with no threshold or cap of the plan's choosing."""
        raw = self.raw_scores(miniature(plan.setup), _ROUGH_DIVISOR)
        return self._at_least_bonus(plan.setup, under_terms(raw, _default_threshold(raw), None), MEASURED)

    def strongest_rival(self, setup: Setup) -> str:
        """The deviation whose score may come nearest to effort's, or beat it by most."""
        raw = self.raw_scores(miniature(setup), _ROUGH_DIVISOR)
        effort = under_terms(raw, _default_threshold(raw), None)
        highest_lead = effort.measurement.lead + effort.critical * effort.measurement.lead_se  # [group, S]
        lead_by_strategy = np.where(effort.deviations, highest_lead, -np.inf).max(axis=0)
        return effort.game.names[lead_by_strategy.argmax()]

    def raw_scores(self, scenario: Scenario, divisor: int = 1) -> Check:
        """Everyone's scores at effort, before any threshold or cap, on a part of the scenario's replications."""
        key = measurement_key(scenario)
        if key not in self._tables:
            # Fixed pay keeps workers from leaving, so the bonus is priced as if they could not.
            groups = tuple(replace(group, outside_option=None) for group in scenario.game.groups)
            self._tables[key] = PayoffTable(for_repricing(replace(scenario.game, groups=groups)), self.runner.run)
        table = self._tables[key]
        (check,) = table.checks([table.game.profile("effort")], fewer_replications(scenario, divisor), "Pricing plans")
        return check

    def _cheapest(self, setup: Setup, raw: Check, side: int) -> Plan | None:
        cheapest = None
        for threshold, cap in _contracts(raw):
            plan = self._at_least_bonus(setup, under_terms(raw, threshold, cap), side)
            if plan is not None and (cheapest is None or plan.cost < (1 - _LEAST_SAVING) * cheapest.cost):
                cheapest = plan
        return cheapest

    def _at_least_bonus(self, setup: Setup, effort: Check, side: int) -> Plan | None:
        """`side` says whether a deviation's gain is taken as measured, or at one of its bounds."""
        # A plan does not lean on the tolerance: effort must beat outright whatever saves the worker something.
        beating_the_cheaper = bonus_range(effort, side, tolerant=False, among=effort.deviations & (effort.saving > 0))
        if beating_the_cheaper is None:
            return None
        plan = Plan(setup, effort, self.terms).at_bonus(_SAFETY_FACTOR * beating_the_cheaper.low)
        is_good_enough = plan.effort_holds if side == UPPER else plan.effort.verdict != "fails"
        return plan if is_good_enough else None


def _contracts(raw: Check) -> list[tuple[float | None, float | None]]:
    """The thresholds and caps to try, from the mildest contract to the strictest."""
    game = raw.game
    scores = raw.measurement.score[game.free]  # [group, S]
    careful = scores[:, game.names.index("effort")]
    takes_no_effort = (raw.measurement.effort[game.free] == 0) & raw.deviations[game.free]
    careless = scores[takes_no_effort].max()
    gap = careful.min() - careless

    thresholds = [_announced(careless + step * gap) for step in _THRESHOLD_STEPS] if gap > 0 else []
    guess = score_of_guessing(game.mechanism, game.world.classes)
    if guess is not None:
        thresholds.insert(0, _announced(guess))
    # A cap can help only by holding down the pay of those who score well above the weakest.
    caps = [_announced(careful.min() + step * gap) for step in _CAP_STEPS] if gap > 0 and len(careful) > 1 else []

    contracts: list[tuple[float | None, float | None]] = [(_default_threshold(raw), None)]
    contracts += [(threshold, None) for threshold in thresholds]
    contracts += [(threshold, cap) for threshold in thresholds[-2:] for cap in caps if cap > threshold]
    return contracts


def _default_threshold(raw: Check) -> float | None:
    return 0.0 if raw.game.mechanism.clipped else None


def _announced(score: float) -> float:
    return float(f"{score:.{_SCORE_DIGITS}g}")
