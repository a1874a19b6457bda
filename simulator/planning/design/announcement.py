"""The winning rule in words for workers: a bonus that nobody knows of buys no effort."""

import math

import numpy as np

from simulator.mechanism.contract import FEW_LABELS
from simulator.payroll.cautions import fallback_words
from simulator.planning.design.plan import Plan

_ANSWERS = 100  # in the worked example


def announcement(plan: Plan) -> str:
    """A paragraph on each line."""
    return "".join(" ".join(part(plan)) + "\n" for part in (_pay, _score, _example, _few_labels, _withholding))


def _pay(plan: Plan) -> list[str]:
    lowest, game = _lowest(plan), plan.scenario.game
    score = "your score"
    if lowest and callable(game.mechanism.score.lowest):
        score = f"how far your score is above the lowest that your tasks allow (about {lowest:g})"
    elif lowest:
        score = f"how far your score is above the lowest possible, which is {lowest:g}"
    fixed = f"{_amount(plan.fixed_pay)} whatever your score, plus " * bool(plan.fixed_pay)
    return [
        f"For each answer you earn {fixed}a bonus of {_amount(plan.bonus)} times {score}.",
        "Your bonus for the batch is rounded to the nearest 0.01, and is never negative.",
    ]


def _score(plan: Plan) -> list[str]:
    game = plan.scenario.game
    mechanism = game.mechanism
    return [
        f"We check your answers against {mechanism.reference.description}.",
        "Your own answers never change what they are checked against.",
        f"Your score is {mechanism.score.description}.",
        *["A score below 0 counts as 0."] * game.contract.clipped,
        "It rests on the answers that can be checked, but the bonus is paid on every answer that you give.",
    ]


def _example(plan: Plan) -> list[str]:
    lowest = _lowest(plan)
    points = float(f"{plan.effort.measurement.headroom[0]:.2g}")
    score = round(lowest + points, 10)
    bonus = math.floor(100 * _ANSWERS * plan.bonus * points + 0.5 + 1e-9) / 100
    factor = f"({score:g} {'+' if lowest < 0 else '−'} {abs(lowest):g})" if lowest else f"{score:g}"
    sentences = [
        f"For example, you give {_ANSWERS} answers and score {score:g}, which is typical of careful work.",
        f"Your bonus is {_ANSWERS} × {_amount(plan.bonus)} × {factor} = {bonus:,.2f}.",
    ]
    if fixed := _ANSWERS * plan.fixed_pay:
        sum_up = (
            f"{_ANSWERS} × {_amount(plan.fixed_pay)} = {fixed:,.2f}, you earn {round(fixed, 2) + bonus:,.2f} in all"
        )
        sentences.append(f"With the fixed pay of {sum_up}.")
    return sentences


def _few_labels(plan: Plan) -> list[str]:
    contract = plan.scenario.game.contract
    few = "none" if contract.min_labels == 1 else f"fewer than {contract.min_labels}"
    result = ", so you earn no bonus" * (contract.few_labels == "lowest")
    return [f"If {few} of your answers can be checked, your score is {FEW_LABELS[contract.few_labels]}{result}."]


def _withholding(plan: Plan) -> list[str]:
    mechanism = plan.scenario.game.mechanism
    causes = [
        *["workers on the same task agree no more than by chance"] * (not mechanism.reference.needs_gold),
        "the batch's answers score worse on average than one unchanging answer would",
    ]
    sentences = [
        f"All bonuses for a batch are withheld if {', if '.join(causes)}, or if nobody has enough answers checked.",
        *["Fixed pay is never withheld."] * bool(plan.fixed_pay),
    ]
    if mechanism.needs_estimate:
        then = fallback_words(mechanism)
        sentences.append(f"If bonuses are paid but the others' answers, without yours, look like noise, {then}.")
    return sentences


def _lowest(plan: Plan) -> float:
    game = plan.scenario.game
    if callable(lowest := game.mechanism.score.lowest):
        return float(f"{plan.effort.measurement.lowest.mean():.2g}")
    return float(game.contract.counted(np.array(min(lowest, 0.0))))


def _amount(money: float) -> str:
    return np.format_float_positional(money, trim="-")
