"""Laying out the advice as the summary, the tables and the texts of its result folder."""

from typing import TYPE_CHECKING

from simulator.planning.accuracy import caveat
from simulator.planning.design.advice import Advice
from simulator.planning.design.announcement import announcement
from simulator.planning.design.plan import Plan
from simulator.planning.design.presets import pay_needs
from simulator.planning.design.rows import COLUMNS, plan_row
from simulator.planning.design.trials import Confirmation, Demand
from simulator.scenario.scenario import Scenario
from simulator.store.frames import frame
from simulator.summaries.design import ConfirmationSummary, DesignSummary

if TYPE_CHECKING:
    import pandas as pd


def design_summary(advice: Advice, scenario: Scenario) -> DesignSummary:
    summary = DesignSummary(
        accuracy=advice.goal.accuracy,
        gold_cost=advice.terms.gold_cost,
        fee=advice.terms.fee,
        wage=advice.terms.wage,
        seconds=advice.terms.seconds,
        unique=advice.goal.unique,
        winner=None,
        confirmation=None,
        fragile=None,
        reach=None,
        leaving_out=None,
        pay_needs=None,
        cheaper_but_fragile=None,
        commonest_fault=advice.rejections.commonest_fault(),
        best_accuracy=advice.best_accuracy.value,
        ceiling=advice.ceiling.value,
        accuracy_caveat=caveat(scenario),
    )
    if advice.recommendation is not None:
        winner = advice.recommendation.winner
        summary["winner"] = plan_row(winner.plan)
        summary["confirmation"] = _confirmation(winner.confirmation)
        summary["fragile"] = winner.demand is Demand.HOLDS
        summary["reach"] = advice.recommendation.reach
        summary["leaving_out"] = advice.recommendation.leaving_out
        summary["pay_needs"] = pay_needs(winner.plan.scenario.game)
        summary["cheaper_but_fragile"] = advice.rejections.cheaper_but_fragile(winner.plan.cost)
    return summary


def design_tables(advice: Advice) -> dict[str, "pd.DataFrame"]:
    designs = []
    if advice.recommendation is not None:
        designs.append({**plan_row(advice.recommendation.winner.plan), "tested": True})
        designs += [{**plan_row(plan), "tested": False} for plan in advice.recommendation.runners_up]
    return {
        "designs": frame(designs, [*COLUMNS, "tested"]),
        "rejected": frame(advice.rejections.rows(), [*COLUMNS, "reason"]),
    }


def design_texts(advice: Advice) -> dict[str, str]:
    if advice.recommendation is None:
        return {}
    plan = advice.recommendation.winner.plan
    return {"winner.yaml": _winner_file(plan), "rule.txt": announcement(plan)}


def rerun_options(advice: Advice) -> dict[str, object]:
    """The options that give this advice again. One that is None or False is left out of the command."""
    terms = advice.terms
    return {
        "accuracy": advice.goal.accuracy,
        "gold_cost": terms.gold_cost,
        "fee": terms.fee if terms.fee > 0 else None,
        "wage": terms.wage,
        "seconds": terms.seconds,
        "unique": advice.goal.unique,
    }


def _confirmation(confirmation: Confirmation) -> ConfirmationSummary:
    return ConfirmationSummary(
        seed=confirmation.plan.effort.game.seed,
        accuracy=confirmation.accuracy.value,
        accuracy_low=confirmation.accuracy.low,
        accuracy_high=confirmation.accuracy.high,
        least_utility=confirmation.least_utility,
        bonus_total=confirmation.plan.bonus_total,
    )


def _winner_file(plan: Plan) -> str:
    left_out = plan.setup.workforce.left_out
    if not left_out:
        return plan.scenario.to_yaml()
    names = ", ".join(left_out)
    on_one_line = " ".join(names.split())  # a line break in a group's name would end the comment
    comment = f"# Left out: {on_one_line}. Keep such workers from the batch, by the blocklist.csv of crowdeq pay.\n"
    return comment + plan.scenario.to_yaml()
