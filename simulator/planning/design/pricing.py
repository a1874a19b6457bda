"""The contract that buys effort for least. One simulation of a setup's raw scores prices every contract."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from simulator.equilibrium.bonuses import range_against
from simulator.equilibrium.intervals import LOWER, MEASURED, UPPER
from simulator.equilibrium.repricing import for_repricing, under_terms
from simulator.equilibrium.table import PayoffTable
from simulator.equilibrium.verdict import Check
from simulator.market.game import Game
from simulator.mechanism.contract import score_of_guessing
from simulator.planning.design.miniatures import miniature
from simulator.planning.design.plan import Plan
from simulator.planning.design.setups import Setup
from simulator.planning.design.terms import Terms
from simulator.runner import Runner
from simulator.store.cells import measurement_key

# A plan starts this far above the least bonus. It is a judgement, which costs a little and makes it likely that effort
# holds again on fresh random numbers.
_SAFETY_FACTOR = 1.05

# Thresholds are tried at these parts of the way from the best score without effort to the weakest group's with it.
# Higher ones can be cheaper still, but they make a lottery in which most careful workers earn nothing.
_THRESHOLD_STEPS = (0.0, 0.25, 0.5)
# Caps are tried at these multiples of that same gap, above the weakest group's score.
_CAP_STEPS = (0.0, 0.5, 1.0)
_SCORE_DIGITS = 3  # the significant digits of a threshold or cap that workers are told
_LEAST_SAVING = 0.02  # A judgement: a stricter contract that saves a smaller share of the cost is not worth explaining.

ThresholdAndCap = tuple[float | None, float | None]


class _Sample(NamedTuple):
    """How much to simulate. A large batch has less luck in it than a small one, and so needs fewer replications."""

    labels: int
    fewest_replications: int


# These are judgements. A rough price need only order the work, and any noise in a safe one is paid for in the bonus.
_ROUGH = _Sample(labels=100_000, fewest_replications=6)
_SAFE = _Sample(labels=1_000_000, fewest_replications=40)
_FINAL = _Sample(labels=2_000_000, fewest_replications=80)
_OVERHEAD = 2_000  # setting up a batch takes about as long as simulating this many labels


@dataclass(frozen=True)
class Pricing:
    terms: Terms
    runner: Runner
    # The tables are kept by the measurement key of a miniature, and by whether they allow for a cap.
    _tables: dict[tuple[str, bool], PayoffTable] = field(default_factory=dict)

    def rough(self, setup: Setup) -> Plan | None:
        """A quick estimate of the cheapest plan, with no margin for error. It is None if no bonus buys effort."""
        raw = self._raw_scores(setup, _ROUGH)
        contracts = _uncapped_contracts(raw)
        # A rough measurement gets the benefit of the doubt.
        return self._cheapest(setup, raw, contracts, MEASURED) or self._cheapest(setup, raw, contracts, LOWER)

    def safe(self, setup: Setup) -> Plan | None:
        """The cheapest plan without a cap that is shown to buy effort, if there is one."""
        raw = self._raw_scores(setup, _SAFE)
        return self._cheapest(setup, raw, _uncapped_contracts(raw), UPPER)

    def cheaper_with_cap(self, plan: Plan) -> Plan | None:
        """A cap can help only by holding down the pay of groups that score well above the weakest.

        It also rewards partial effort, which is slow to simulate, so it is tried only on a plan that is about to win.
        """
        if plan.effort.game.free.sum() == 1:
            return None
        raw = self._raw_scores(plan.setup, _SAFE, for_caps=True)
        capped = self._cheapest(plan.setup, raw, _capped_contracts(raw), UPPER)
        return capped if capped is not None and _is_clearly_cheaper(capped, plan) else None

    def linear(self, setup: Setup) -> Plan | None:
        """Roughly the least that buys effort with no threshold or cap of the plan's choosing."""
        raw = self._raw_scores(setup, _ROUGH)
        return self._cheapest(setup, raw, [(raw.game.mechanism.default_threshold, None)], MEASURED)

    def afresh(self, plan: Plan, seed: int) -> Plan:
        """The same plan, simulated under its own contract on other random numbers. Single workers' scores are kept."""
        game = replace(_without_leaving(plan.miniature.game), seed=seed, is_for_repricing=True)
        return replace(plan, effort=_check_of_effort(PayoffTable(game, self.runner.run), _FINAL, "Confirming"))

    def strongest_rival(self, setup: Setup) -> str:
        """The deviation whose score may come nearest to effort's, or beat it by most."""
        raw = self._raw_scores(setup, _ROUGH)
        effort = under_terms(raw, raw.game.mechanism.default_threshold, None)
        highest_lead = effort.measurement.lead + effort.critical * effort.measurement.lead_se  # [group, S]
        lead_by_strategy = np.where(effort.deviations, highest_lead, -np.inf).max(axis=0)
        rival = int(lead_by_strategy.argmax())
        name = effort.game.names[rival]
        if _improves_labels(effort, rival):
            return f"{name}, which gives more accurate labels than effort does"
        return name

    def _raw_scores(self, setup: Setup, sample: _Sample, for_caps: bool = False) -> Check:
        """Everyone's scores at effort, before any threshold or cap."""
        scenario = miniature(setup)
        key = (measurement_key(scenario), for_caps)
        if key not in self._tables:
            game = for_repricing(_without_leaving(scenario.game))
            if not for_caps:  # partial effort is taken out again, since only a cap rewards it
                game = replace(game, world=scenario.game.world, strategies=scenario.game.strategies)
            self._tables[key] = PayoffTable(game, self.runner.run)
        return _check_of_effort(self._tables[key], sample, "Pricing plans")

    def _cheapest(self, setup: Setup, raw: Check, contracts: list[ThresholdAndCap], side: int) -> Plan | None:
        """The contracts run from the mildest to the strictest."""
        cheapest = None
        for threshold, cap in contracts:
            plan = self._at_least_bonus(setup, under_terms(raw, threshold, cap), side)
            if plan is not None and (cheapest is None or _is_clearly_cheaper(plan, cheapest)):
                cheapest = plan
        return cheapest

    def _at_least_bonus(self, setup: Setup, effort: Check, side: int) -> Plan | None:
        """`side` says whether a deviation's gain is taken as measured, or at one of its bounds."""
        # A plan does not lean on the tolerance: effort must beat outright whatever saves the worker something.
        moves = effort.moves
        beating_the_cheaper = range_against(moves, moves.is_open & (moves.saving > 0), side, tolerant=False)
        if beating_the_cheaper is None:
            return None
        plan = Plan(setup, effort, self.terms).at_bonus(_SAFETY_FACTOR * beating_the_cheaper.low)
        is_good_enough = plan.effort_holds if side == UPPER else plan.effort.verdict != "fails"
        return plan if is_good_enough else None


def _check_of_effort(table: PayoffTable, sample: _Sample, doing: str) -> Check:
    game = table.game
    affordable = sample.labels // (game.label_count + _OVERHEAD)
    replications = min(max(affordable, sample.fewest_replications), game.precision.replications)
    (check,) = table.checks([game.profile("effort")], replications, doing)
    return check


def _improves_labels(effort: Check, strategy: int) -> bool:
    """Such a deviation does the requester no harm. Labels' accuracy is measured only where a strategy is searched."""
    searched = effort.measurement.searched
    if searched is None:
        return False
    groups = np.flatnonzero(effort.game.free)
    by_deviating = searched.label_accuracy[groups, effort.move_of_strategy[groups, strategy]]
    return bool((by_deviating > searched.label_accuracy[groups, searched.own[groups]]).all())


def _without_leaving(game: Game) -> Game:
    """Fixed pay keeps workers from leaving, so the bonus is priced as if they could not."""
    return replace(game, groups=tuple(replace(group, outside_option=None) for group in game.groups))


def _is_clearly_cheaper(plan: Plan, other: Plan) -> bool:
    return plan.cost < (1 - _LEAST_SAVING) * other.cost


def _uncapped_contracts(raw: Check) -> list[ThresholdAndCap]:
    thresholds = [raw.game.mechanism.default_threshold]
    guess = score_of_guessing(raw.game.mechanism, raw.game.world.classes)
    if guess is not None:
        thresholds.append(_announced(guess))
    thresholds += _along_the_gap(raw, _THRESHOLD_STEPS)
    return [(threshold, None) for threshold in thresholds]


def _capped_contracts(raw: Check) -> list[ThresholdAndCap]:
    caps = _along_the_gap(raw, tuple(1 + step for step in _CAP_STEPS))
    thresholds = _along_the_gap(raw, _THRESHOLD_STEPS)
    return [(threshold, cap) for threshold in thresholds for cap in reversed(caps) if cap > threshold]


def _along_the_gap(raw: Check, steps: tuple[float, ...]) -> list[float]:
    """Scores on a scale where 0 is the best without effort and 1 is the weakest group's with it, if that is higher."""
    game = raw.game
    scores = raw.measurement.score[game.free]  # [group, S]
    takes_no_effort = (raw.measurement.effort[game.free] == 0) & raw.deviations[game.free]
    careless = scores[takes_no_effort].max()
    gap = scores[:, game.names.index("effort")].min() - careless
    return [_announced(careless + step * gap) for step in steps] if gap > 0 else []


def _announced(score: float) -> float:
    return float(f"{score:.{_SCORE_DIGITS}g}")
