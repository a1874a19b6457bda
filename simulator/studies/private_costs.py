"""Threshold equilibria as entries of a summary, for `run`, `sweep` and `equilibria` alike."""

import math

from simulator.equilibrium import thresholds
from simulator.equilibrium.lead_curve import LeadCurve, without_searched
from simulator.market.game import Game
from simulator.scenario.scenario import Scenario
from simulator.summaries.private_costs import GroupThreshold, PrivateCostSummary, ThresholdSummary


def require_measurable(scenario: Scenario) -> None:
    """Refuse the settings under which an equilibrium with private costs would not be one threshold on one curve."""
    game = scenario.game
    if game.minds_risk:
        raise scenario.refuse(
            "workers.risk_aversion",
            "equilibria with workers.private_cost are found only for workers who do not mind risk. "
            "Set it to 0, or give each group one known workers.cost.",
        )
    if "adaptive" in game.world.opponents:
        raise scenario.refuse(
            "opponents.adaptive",
            "with workers.private_cost, a worker makes the effort on all tasks or on none, and an adaptive worker "
            "does neither. Set it to false, or give each group one known workers.cost.",
        )


def private_cost_warnings(game: Game) -> list[str]:
    warnings = []
    if game.searched:
        warnings.append(
            "Under a cap, effort on only some tasks may pay, and the equilibria with private costs were not checked "
            "against that. A run with one known workers.cost checks it."
        )
    if game.other_costs.any():
        warnings.append(
            "A strategy has a fee, so what workers do without effort was chosen for this bonus. "
            "Equilibria at other bonuses may be missing."
        )
    return warnings


def private_cost_summary(curve: LeadCurve, game: Game) -> PrivateCostSummary:
    """The equilibria at the game's own bonus, and where effort collapses. This simulates nothing."""
    solutions = thresholds.solutions(curve, game)[::-1]
    equilibria = [solution for solution in solutions if solution.broken_by is None]
    collapse = thresholds.collapse(curve, game)
    return {
        "bonus": game.contract.bonus,
        "share_effort": thresholds.highest_stable_share(equilibria),
        "equilibria": [threshold_summary(game, equilibrium) for equilibrium in equilibria],
        "broken": [
            {"share_effort": solution.share_effort, "broken_by": solution.broken_by}
            for solution in solutions
            if solution.broken_by is not None
        ],
        "collapse_bonus": collapse.bonus if collapse else None,
        "share_at_collapse": collapse.share_effort if collapse else None,
        "highest_bonus_tried": max(thresholds.charted_bonuses(curve, game)),
        "strategies": without_searched(game).deviations,
        "classes": game.world.classes,
    }


def threshold_summary(game: Game, equilibrium: thresholds.Threshold) -> ThresholdSummary:
    groups: dict[str, GroupThreshold] = {
        group.name: {"share_effort": float(share), "cost_threshold": float(threshold)}
        for group, share, threshold in zip(
            game.groups, equilibrium.group_shares, equilibrium.group_thresholds, strict=True
        )
        if not group.plays
    }
    return {
        "bonus": equilibrium.bonus,
        "share_effort": equilibrium.share_effort,
        "share_low": equilibrium.share_low,
        "share_high": equilibrium.share_high,
        "cost_threshold": equilibrium.cost_threshold,
        "stable": equilibrium.stable,
        "label_accuracy": None if math.isnan(equilibrium.label_accuracy) else equilibrium.label_accuracy,
        "pay": equilibrium.pay,
        "lead": equilibrium.lead,
        "without_effort": equilibrium.idle_mix,
        "groups": groups,
    }
