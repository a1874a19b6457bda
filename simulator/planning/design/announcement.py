"""The winning rule in words for workers, since a bonus that nobody knows of buys no effort."""

import numpy as np

from simulator.currency import in_currency
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.contract import FEW_LABELS
from simulator.mechanism.references import REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.payroll.cautions import fallback_words
from simulator.planning.design.bonus_table import ANSWERS, bonus_for_careful_work, bonus_table
from simulator.planning.design.costs import pay_per_test_label
from simulator.planning.design.plan import Plan

_HALF_A_CENT = 0.005


def announcement(plan: Plan) -> str:
    """The text of rule.txt. What a worker needs comes first, and the small print follows."""
    paragraphs = [
        _test(plan),
        _pay(plan),
        _checks(plan),
        ["\n".join(_table(plan))],
        _reading_the_table(plan),
        ["In detail:", *_score(plan.scenario.game.mechanism), *_formula(plan), *_few_labels(plan)],
        _withholding(plan),
    ]
    return "\n\n".join(" ".join(sentences) for sentences in paragraphs if sentences) + "\n"


def _test(plan: Plan) -> list[str]:
    workforce = plan.setup.workforce
    if workforce.test is None:
        return []
    pay = _rate(pay_per_test_label(workforce, plan.terms), plan)
    return [
        f"The job starts with a test of {workforce.test.length} tasks.",
        f"You earn {pay} for each answer in it, whether you pass or not.",
        f"You need {workforce.test.pass_mark} right answers to go on.",
    ]


def _pay(plan: Plan) -> list[str]:
    if plan.fixed_pay == 0:
        return ["Your pay for the job is a bonus, which depends on how careful your work is."]
    return [f"You earn {_rate(plan.fixed_pay, plan)} for each answer in the job, and a bonus for careful work."]


def _checks(plan: Plan) -> list[str]:
    reference = plan.scenario.game.mechanism.reference
    if reference is REFERENCES["gold"] or reference is REFERENCES["shared_gold"]:
        sentences = ["Some of your tasks are hidden checks, whose right answers we know."]
    else:
        sentences = [f"We check your answers against {reference.description}."]
    if reference.audits:
        sentences.append(
            "Your answers can affect the model's guesses and which tasks the experts get. "
            "The correction makes up for that, so on average you are checked against the right answers."
        )
    else:
        sentences.append("Your own answers never change what they are checked against.")
    sentences.append("The bonus is paid on every answer that you give, checked or not.")
    return sentences


def _table(plan: Plan) -> list[str]:
    table = bonus_table(plan)
    rows = [("Checks passed:" if table.goes_by_checks else "Score:", f"bonus for every {ANSWERS} answers")]
    for step in table.steps:
        bonus = in_currency(f"{step.bonus:,.2f}", plan.terms.currency)
        rows.append((f"{step.achievement}:", "nothing" if step.bonus < _HALF_A_CENT else bonus))
    width = max(len(achievement) for achievement, _ in rows)
    return [f"    {achievement:<{width}}  {bonus}" for achievement, bonus in rows]


def _reading_the_table(plan: Plan) -> list[str]:
    usual = in_currency(f"{bonus_for_careful_work(plan):,.2f}", plan.terms.currency)
    sentences = [f"On average, careful work earns a bonus of about {usual} for every {ANSWERS} answers."]
    if bonus_table(plan).goes_by_checks and plan.scenario.game.mechanism.score is not SCORES["agreement"]:
        sentences.append(
            "The table is for someone who does equally well on every kind of answer, so your bonus may differ from it. "
            "Giving the same answer every time counts as guessing, however many checks it passes."
        )
    return sentences


def _score(mechanism: Mechanism) -> list[str]:
    if mechanism.score is SCORES["balanced"]:
        return ["for each kind of answer we take the share of its checks that you pass.", "Your score is their mean."]
    if mechanism.score is not SCORES["prior_scaled"]:
        return [f"your score is {mechanism.score.description}."]

    points = "points, and more of them the rarer its answer is"
    if mechanism.prior is not None:
        fewest = f"{1 / mechanism.prior.max():.3g}"
        most = f"{1 / mechanism.prior.min():.3g}"
        points = f"from {fewest} points for the commonest answer to {most} for the rarest"
        if fewest == most:
            points = f"{most} points"
    return [f"each check that you pass earns {points}.", "Your score is your points divided by your number of checks."]


def _formula(plan: Plan) -> list[str]:
    threshold = plan.paid_from
    if plan.threshold is None and callable(plan.scenario.game.mechanism.score.lowest):
        paid_on = f"how far your score is above the lowest that your tasks allow (about {threshold:g})"
    else:
        paid_on = "your score" if threshold == 0 else f"how far your score is above {threshold:g}"
    sentences = [f"The bonus for each answer is {_rate(plan.bonus, plan)} times {paid_on}, and is never negative."]
    if plan.cap is not None:
        sentences.append(f"A score above {plan.cap:g} counts as {plan.cap:g}.")
    sentences.append(f"Your bonus for the batch is rounded to the nearest {_rate(0.01, plan)}.")
    return sentences


def _few_labels(plan: Plan) -> list[str]:
    contract = plan.scenario.game.contract
    too_few = "none" if contract.min_labels == 1 else f"fewer than {contract.min_labels}"
    outcome = f"your score is {FEW_LABELS[contract.few_labels]}"
    if contract.few_labels == "lowest":
        outcome = "you earn no bonus"
    return [f"If {too_few} of your answers can be checked, {outcome}."]


def _withholding(plan: Plan) -> list[str]:
    mechanism = plan.scenario.game.mechanism
    conditions = []
    if not mechanism.reference.needs_gold:
        conditions.append("if workers on the same task agree no more than by chance")
    conditions.append("if the batch's answers score worse on average than one unchanging answer would")
    conditions.append("or if nobody has enough answers checked")

    sentences = [f"All bonuses for a batch are withheld {', '.join(conditions)}."]
    if plan.fixed_pay > 0:
        sentences.append("The fixed pay is never withheld.")
    if mechanism.needs_estimate:
        fallback = fallback_words(mechanism)
        sentences.append(f"If bonuses are paid but the others' answers, without yours, look like noise, {fallback}.")
    return sentences


def _rate(money: float, plan: Plan) -> str:
    """Write out all the digits, since a worker should not meet 5e-05."""
    return in_currency(np.format_float_positional(money, min_digits=2), plan.terms.currency)
