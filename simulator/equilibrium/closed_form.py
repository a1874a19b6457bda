"""Scores under all-effort in the limit of a large batch, where a formula is known. They are a check on the simulation.

docs/explanation/contract.md lists the formulas. As there, p [K] is the prior and T [K, K] the confusion,
J [K, K] holds the joint shares of two workers' labels, m [K] the shares of one worker's, and C = J − mmᵀ.
"""

from typing import NamedTuple

import numpy as np

from simulator.arrays import TIE, Floats
from simulator.market.game import Game
from simulator.mechanism.references import REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.world.tasks import GaussianTasks, JointTasks

_PLAIN_STRATEGIES = {"effort", "shirk", "permuted", "relabelled"}  # the formulas cover these and the constant answers


class LimitScores(NamedTuple):
    effort: float
    best_without_effort: float


def limit_critical_cost(game: Game) -> float | None:
    """The highest cost at which effort pays, or None where no formula is known."""
    scores = limit_scores(game)
    if scores is None:
        return None
    return game.contract.bonus * (scores.effort - scores.best_without_effort)


def limit_scores(game: Game) -> LimitScores | None:
    """Effort's score and the best score that costs nothing, or None where no formula is known."""
    if not (_is_plain_crowd(game) and _is_plain_mechanism(game) and _labels_are_informative(game)):
        return None
    reference = next((name for name, rule in REFERENCES.items() if rule is game.mechanism.reference), None)
    score = next((name for name, rule in SCORES.items() if rule is game.mechanism.score), None)
    if reference in ("gold", "shared_gold"):
        return _against_truth(game, score)
    if reference == "machine" and _machine_learns_truth(game):
        return _against_truth(game, score)
    if reference == "peer" and game.labels_per_task > 1:
        return _against_peer(game, score)
    return None


def _against_truth(game: Game, score: str | None) -> LimitScores | None:
    confusion = game.groups[0].confusion
    if score == "prior_scaled":
        return _from_report_values(confusion.T)
    if score == "agreement":
        return _from_report_values(confusion.T * game.world.source.prior)
    return None


def _against_peer(game: Game, score: str | None) -> LimitScores | None:
    confusion = game.groups[0].confusion
    joint = confusion.T @ _joint_signals(game) @ confusion
    shares = game.world.source.prior @ confusion
    covariance = joint - np.outer(shares, shares)

    # These two score a worker's labels as a whole, and give nothing to labels that ignore the task.
    if score == "mutual_information":
        return LimitScores(float(np.abs(covariance).sum() / 2), 0.0)
    if score == "determinant":
        return LimitScores(float(np.linalg.det(game.world.classes * joint) ** 2 / 16), 0.0)

    if score == "agreement":
        return _from_report_values(joint)
    if score == "dasgupta_ghosh":
        return _from_report_values(covariance)
    if score == "correlated_agreement":
        return _from_report_values(covariance @ (covariance > 0))
    if score == "peer_truth":
        return _from_report_values(joint / shares)
    if score == "surrogate" and _pairs_identify_confusion(game) and game.world.has_truth:
        return _from_report_values(confusion.T)
    return None


def _from_report_values(values: Floats) -> LimitScores | None:
    """values[seen, reported] is what a worker adds to their score by giving that report whenever they see that class.

    Honest reports earn the diagonal, and a constant answer earns its column.
    """
    honest_score = float(np.trace(values))
    best_relabelling_score = values.max(axis=1).sum()
    if best_relabelling_score > honest_score + TIE:
        return None  # honesty then loses whatever effort costs
    best_constant_score = float(values.sum(axis=0).max())
    return LimitScores(honest_score, best_constant_score)


def _joint_signals(game: Game) -> Floats:
    """The joint shares [K, K] of what a task shows to two workers, before their errors. Usually both face the truth."""
    source = game.world.source
    if isinstance(source, JointTasks):
        return np.asarray((source.joint + source.joint.T) / 2)
    return np.diag(source.prior)


def _is_plain_crowd(game: Game) -> bool:
    """Whether workers are alike, err independently, do not mind risk, and have only the plain strategies."""
    plain_strategies = all(name in _PLAIN_STRATEGIES or name.startswith("uninformative") for name in game.deviations)
    return len(game.groups) == 1 and plain_strategies and not game.minds_risk and game.world.misleading is None


def _is_plain_mechanism(game: Game) -> bool:
    """Whether the principal corrects for noise, and has not been told a wrong prior."""
    mechanism = game.mechanism
    prior_is_right = mechanism.prior is None or np.allclose(mechanism.prior, game.world.source.prior)
    return mechanism.correction != "none" and prior_is_right


def _labels_are_informative(game: Game) -> bool:
    """Whether effort does better than a guess, and sees every class at times."""
    confusion = game.groups[0].confusion
    shares = game.world.source.prior @ confusion
    return bool(np.trace(confusion) > 1 + TIE and shares.all())


def _pairs_identify_confusion(game: Game) -> bool:
    """Pairs of labels reveal T only where a worker knows the class with some chance δ, and otherwise guesses.

    Then all the rows of T − δI are the same. With two classes that is always so.
    """
    confusion = game.groups[0].confusion
    classes = game.world.classes
    chance_of_knowing = (np.trace(confusion) - 1) / (classes - 1)
    guesses = confusion - chance_of_knowing * np.eye(classes)
    return bool(np.ptp(guesses, axis=0).max() < TIE)


def _machine_learns_truth(game: Game) -> bool:
    """Whether the features decide the truth, and the principal can estimate the noise that it must correct for."""
    source = game.world.source
    predictable = isinstance(source, GaussianTasks) and source.predictability == 1
    return predictable and game.labels_per_task > 1 and _pairs_identify_confusion(game)
