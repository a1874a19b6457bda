"""Laying out the advice as the summary, the tables and the texts of its result folder."""

from typing import TYPE_CHECKING

from simulator.planning.accuracy import caveat
from simulator.planning.design.advice import Advice
from simulator.planning.design.announcement import announcement
from simulator.planning.design.evidence import confirmation_summary
from simulator.planning.design.plan import Plan
from simulator.planning.design.presets import pay_needs
from simulator.planning.design.rows import COLUMNS, plan_row
from simulator.planning.design.terms import DEFAULT_MAX_LABELS
from simulator.planning.design.trials import Demand
from simulator.scenario.scenario import Scenario
from simulator.store.frames import frame
from simulator.summaries.design import DesignSummary, WinnerRow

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
        waves=advice.goal.waves,
        max_labels=int(advice.terms.max_labels),
        currency=advice.terms.currency,
        winner=None,
        confirmation=None,
        fragile=None,
        reach=None,
        leaving_out=None,
        pay_needs=None,
        cheaper_but_fragile=None,
        in_waves=None,
        commonest_fault=advice.rejections.commonest_fault(),
        best_accuracy=advice.best_accuracy.value,
        ceiling=advice.ceiling.value,
        accuracy_caveat=caveat(scenario),
    )
    if advice.recommendation is not None:
        winner = advice.recommendation.winner
        summary["winner"] = WinnerRow(
            **plan_row(winner.plan),
            flat_cost=advice.recommendation.flat_cost,
            reference=winner.plan.scenario.settings.mechanism.reference,
        )
        summary["confirmation"] = confirmation_summary(winner.confirmation)
        summary["fragile"] = winner.demand is Demand.HOLDS
        summary["reach"] = advice.recommendation.reach
        summary["leaving_out"] = advice.recommendation.leaving_out
        summary["pay_needs"] = pay_needs(winner.plan.scenario.game)
        summary["cheaper_but_fragile"] = advice.rejections.cheaper_but_fragile(winner.plan.cost)
        if advice.recommendation.in_waves is not None:
            summary["in_waves"] = plan_row(advice.recommendation.in_waves)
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
        "waves": advice.goal.waves,
        "max_labels": None if terms.max_labels == DEFAULT_MAX_LABELS else terms.max_labels,
        "currency": terms.currency,
    }


def _winner_file(plan: Plan) -> str:
    """A scenario has no keys for hiring, so comments say how its crowd comes about."""
    setup = plan.setup
    workforce = setup.workforce
    comments = []
    if workforce.left_out.any():
        comments.append(f"Left out: {', '.join(workforce.names(workforce.left_out))}. A few of them pass any test.")
    if workforce.test is not None:
        test = workforce.test
        comments.append(f"These are the workers who get at least {test.pass_mark} of {test.length} gold tasks right.")
    if setup.counts[workforce.guessing].any():
        comments.append("A group that plays shirk is too small to set the price, and is counted as guessing.")
    # A line break in a group's name would end the comment.
    return "".join(f"# {' '.join(comment.split())}\n" for comment in comments) + plan.scenario.to_yaml()
