"""The winning rule in words for workers, since a bonus that nobody knows of buys no effort."""

import math

import numpy as np

from simulator.mechanism.contract import FEW_LABELS
from simulator.payroll.cautions import fallback_words
from simulator.planning.design.plan import Plan

_EXAMPLE_ANSWERS = 100  # a round number, so that a worker can check the example in their head


def announcement(plan: Plan) -> str:
    """The text of rule.txt, which has a paragraph on each line."""
    paragraphs = [_pay(plan), _score(plan), _example(plan), _few_labels(plan), _withholding(plan)]
    return "".join(" ".join(sentences) + "\n" for sentences in paragraphs)


def _pay(plan: Plan) -> list[str]:
    lowest = _lowest_score(plan)
    if lowest == 0:
        paid_on = "your score"
    elif callable(plan.scenario.game.mechanism.score.lowest):
        paid_on = f"how far your score is above the lowest that your tasks allow (about {lowest:g})"
    else:
        paid_on = f"how far your score is above the lowest possible, which is {lowest:g}"

    earnings = f"a bonus of {_amount(plan.bonus)} times {paid_on}"
    if plan.fixed_pay > 0:
        earnings = f"{_amount(plan.fixed_pay)} whatever your score, plus {earnings}"
    return [
        f"For each answer you earn {earnings}.",
        "Your bonus for the batch is rounded to the nearest 0.01, and is never negative.",
    ]


def _score(plan: Plan) -> list[str]:
    game = plan.scenario.game
    sentences = [
        f"We check your answers against {game.mechanism.reference.description}.",
        "Your own answers never change what they are checked against.",
        f"Your score is {game.mechanism.score.description}.",
    ]
    if game.mechanism.clipped:
        sentences.append("A score below 0 counts as 0.")
    sentences.append(
        "It rests on the answers that can be checked, but the bonus is paid on every answer that you give."
    )
    return sentences


def _example(plan: Plan) -> list[str]:
    """A worked example. It starts from rounded figures, so that its arithmetic is right as printed."""
    lowest = _lowest_score(plan)
    headroom = _two_digits(plan.headroom)
    score = round(lowest + headroom, 10)
    bonus = _to_nearest_cent(_EXAMPLE_ANSWERS * plan.bonus * headroom)
    if lowest == 0:
        paid_on = f"{score:g}"
    elif lowest < 0:
        paid_on = f"({score:g} + {-lowest:g})"
    else:
        paid_on = f"({score:g} − {lowest:g})"

    sentences = [
        f"For example, you give {_EXAMPLE_ANSWERS} answers and score {score:g}, which is typical of careful work.",
        f"Your bonus is {_EXAMPLE_ANSWERS} × {_amount(plan.bonus)} × {paid_on} = {bonus:,.2f}.",
    ]
    if plan.fixed_pay > 0:
        fixed = round(_EXAMPLE_ANSWERS * plan.fixed_pay, 2)
        sentences.append(
            f"With the fixed pay of {_EXAMPLE_ANSWERS} × {_amount(plan.fixed_pay)} = {fixed:,.2f}, "
            f"you earn {fixed + bonus:,.2f} in all."
        )
    return sentences


def _few_labels(plan: Plan) -> list[str]:
    contract = plan.scenario.game.contract
    too_few = "none" if contract.min_labels == 1 else f"fewer than {contract.min_labels}"
    outcome = f"your score is {FEW_LABELS[contract.few_labels]}"
    if contract.few_labels == "lowest":
        outcome += ", so you earn no bonus"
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
        sentences.append("Fixed pay is never withheld.")
    if mechanism.needs_estimate:
        fallback = fallback_words(mechanism)
        sentences.append(f"If bonuses are paid but the others' answers, without yours, look like noise, {fallback}.")
    return sentences


def _lowest_score(plan: Plan) -> float:
    """The score from which the bonus is paid. Where that depends on a worker's tasks, this is its rough mean."""
    game = plan.scenario.game
    lowest = game.mechanism.score.lowest
    if callable(lowest):
        return _two_digits(plan.effort.measurement.lowest.mean())
    return float(game.contract.counted(np.array(min(lowest, 0.0))))


def _two_digits(number: float) -> float:
    return float(f"{number:.2g}")


def _to_nearest_cent(money: float) -> float:
    """Half a cent rounds up, as it does in `pay`, even where floating-point error leaves it a hair short."""
    return math.floor(100 * money + 0.5 + 1e-9) / 100


def _amount(money: float) -> str:
    """Write out all the digits, since a worker should not meet 5e-05."""
    return np.format_float_positional(money, trim="-")
