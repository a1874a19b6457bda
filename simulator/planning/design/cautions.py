"""What the reader of a design must be warned of."""

from simulator.equilibrium.verdict import interval_warnings
from simulator.planning.design.advice import Advice
from simulator.planning.design.plan import Terms
from simulator.planning.design.presets import Presets
from simulator.planning.design.trials import Demand
from simulator.spelling import option


def about_winner(advice: Advice) -> list[str]:
    if advice.recommendation is None:
        return []
    winner = advice.recommendation.winner
    scenario = winner.plan.scenario
    warnings = [*scenario.warnings, *interval_warnings([winner.confirmation.plan.effort])]
    if winner.demand is Demand.DOMINANT:
        warnings.append(
            "So few of each worker's labels are checked that luck weighs heavily: effort pays best on average, but "
            "many workers would not learn that from their pay. Try shared_gold, or fewer workers."
        )
    if scenario.game.mechanism.correction == "oracle":
        warnings.append(
            "This plan rests on the workers' true error rates (correction: oracle), so pay cannot carry it out."
        )
    return warnings


def about_default_gold_cost(terms: Terms, presets: Presets) -> list[str]:
    """The default is only a guess, and it can decide the winner if any preset buys gold."""
    if not any(preset.game.mechanism.needs_gold for preset in presets.usable.values()):
        return []
    return [
        f"A gold task is counted at {terms.gold_cost:g}, ten times the cost of effort. "
        f"Set it with {option('gold_cost')}."
    ]
