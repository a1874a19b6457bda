"""What the reader of a design must be warned of."""

from simulator.equilibrium.verdict import interval_warnings
from simulator.planning.design.advice import Advice
from simulator.planning.design.evidence import group_pay
from simulator.planning.design.presets import Presets
from simulator.planning.design.terms import Terms
from simulator.spelling import option
from simulator.summaries.design import GroupPay

_MOST_UNPAID = 0.1  # a judgement of the share of careful workers who can go unpaid before they would complain


def about_winner(advice: Advice) -> list[str]:
    if advice.recommendation is None:
        return []
    winner = advice.recommendation.winner
    scenario = winner.plan.scenario
    warnings = [*scenario.warnings, *interval_warnings([winner.confirmation.plan.effort])]
    if scenario.settings.tasks.fitted_on_gold == 0:
        warnings.append("The crowd was fitted without gold, so this accuracy is an upper bound. Fit it with gold.")
    warnings += _about_luck(group_pay(winner.confirmation), advice.terms)
    if scenario.game.mechanism.correction == "oracle":
        warnings.append(
            "This plan rests on the workers' true error rates (correction: oracle), so pay cannot carry it out."
        )
    return warnings


def _about_luck(groups: list[GroupPay], terms: Terms) -> list[str]:
    careful = [group for group in groups if group["plays"] == "effort"]
    unluckiest = max(careful, key=lambda group: group["no_bonus"])
    if unluckiest["no_bonus"] <= _MOST_UNPAID:
        return []
    warning = (
        f"Luck weighs heavily: {unluckiest['no_bonus']:.0%} of the careful workers in '{unluckiest['name']}' earn no "
        "bonus in a batch. To plan for workers who mind that, give them a workers.risk_aversion."
    )
    if terms.wage is None:
        warning += f" Set {option('wage')}, so that they are still paid."
    return [warning]


def about_default_gold_cost(terms: Terms, presets: Presets) -> list[str]:
    """The default is only a guess, and it can decide the winner if any preset buys gold."""
    if not any(preset.game.mechanism.needs_gold for preset in presets.usable.values()):
        return []
    return [
        f"A gold task is counted at {terms.gold_cost:g}, ten times the cost of effort. "
        f"Set it with {option('gold_cost')}."
    ]
