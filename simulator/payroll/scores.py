"""The workers' scores with the checks on them, and what a result says of the scores and the prior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simulator.arrays import TIE, Floats
from simulator.payroll.cautions import cautions
from simulator.payroll.doubts import doubts_about_labels, doubts_about_rule
from simulator.payroll.prior import Prior
from simulator.payroll.scoring import Scoring, compared_with
from simulator.payroll.self_check import RuleCheck, check_rule
from simulator.payroll.workers import ScoreIntervals, score_intervals
from simulator.store.frames import confusion_table
from simulator.summaries.pay_scores import PriorPart, RuleCheckPart, ScoresPart, Shares


@dataclass(frozen=True)
class CheckedScores:
    scoring: Scoring
    intervals: ScoreIntervals
    rule_check: RuleCheck
    doubts: list[str]  # any one of these holds the money back
    cautions: list[str]


def check_scores(scoring: Scoring, confidence: float, rng: np.random.Generator) -> CheckedScores:
    rule = scoring.rule
    intervals = score_intervals(scoring, confidence, rng)
    rule_check = check_rule(scoring, rng)
    doubts = [
        *doubts_about_labels(rule.mechanism, scoring.settlement, rule.prior.labels_are_informative),
        *doubts_about_rule(rule_check, rule.mechanism),
    ]
    return CheckedScores(scoring, intervals, rule_check, doubts, cautions(scoring, rule_check.constant_scores))


def scores_summary(scores: CheckedScores) -> ScoresPart:
    scoring = scores.scoring
    contract = scoring.rule.contract
    return {
        "mean_score": scores.rule_check.mean_score,
        "constant_score": float(scores.rule_check.constant_means.max()),
        "few_labels": int(scoring.settlement.few.sum()),
        "min_labels": contract.min_labels,
        "few_labels_get": contract.few_labels,
        "compared_with": compared_with(scoring),
        "ordered": scoring.rule.ordered,
        "subjective": scoring.rule.subjective,
        "threshold": contract.threshold,
        "cap": contract.cap,
        "cap_from_median": scoring.cap_is_from_median,
        "guess": scoring.rule.guess,
        "guessing_share": _share_that_guessing_earns(scoring, scores.rule_check),
        "rule_check": _rule_check_summary(scores.rule_check, scoring.crowd.classes.names),
    }


def _share_that_guessing_earns(scoring: Scoring, check: RuleCheck) -> float | None:
    """The bonus a label for the best of clicking and the constant answers, over that of the median worker.

    Each worker's score is cut at the threshold before the mean is taken, since a guesser is paid for good luck and is
    not charged for bad.
    """
    settlement = scoring.settlement
    typical = settlement.typical
    median_points = np.median(settlement.points[typical])
    if median_points <= TIE:
        return None
    free_scores = np.vstack([check.constant_scores, check.clicker_scores])  # [K + 1, W]
    free_points = scoring.rule.contract.counted(free_scores) - settlement.threshold
    their_labels = scoring.crowd.labels.per_worker[typical]
    return float(np.average(free_points[:, typical], axis=1, weights=their_labels).max() / median_points)


def _rule_check_summary(check: RuleCheck, class_names: Sequence[str]) -> RuleCheckPart:
    return {
        "passed": check.failure is None,
        "failure": check.failure,
        "rule_at_fault": check.rule_is_at_fault,
        "use_instead": check.use_instead,
        "random_score": check.clicker_mean,
        "constant_scores": dict(zip(class_names, check.constant_means.tolist(), strict=True)),
        "rise_with_agreement": check.rise_with_agreement,
    }


def prior_summary(prior: Prior) -> PriorPart:
    summary: PriorPart = {
        "prior": _as_written(prior.shares),
        "prior_low": None,
        "prior_high": None,
        "prior_source": prior.source,
        "prior_parts": {source: _as_written(shares) for source, shares in prior.parts.items()},
        "prior_misfit": prior.misfit,
        "p_plus": None,
        "p_minus": None,
    }
    if prior.interval is not None:
        low, high = prior.interval
        summary["prior_low"] = _as_written(low)
        summary["prior_high"] = _as_written(high)
    if len(prior.shares) == 2 and prior.labels_are_informative:
        summary["p_plus"] = prior.confusion[1, 0]
        summary["p_minus"] = prior.confusion[0, 1]
    return summary


def _as_written(shares: Floats) -> Shares:
    if len(shares) == 2:
        return float(shares[1])
    return [float(share) for share in shares]


def scores_columns(scores: CheckedScores) -> dict[str, ArrayLike]:
    """The columns of payments.csv that explain each worker's score."""
    settlement = scores.scoring.settlement
    assessment = scores.scoring.of_counted_labels
    return {
        "score_low": scores.intervals.low,
        "score_high": scores.intervals.high,
        **_constant_columns(scores),
        "lowest": np.where(settlement.few, settlement.lowest, scores.scoring.rule.shown(assessment.lowest)),
        "threshold": settlement.threshold,
        "scorable": assessment.scorable.astype(int),
        "few_labels": settlement.few,
        "fallback": assessment.fell_back,
    }


def _constant_columns(scores: CheckedScores) -> dict[str, ArrayLike]:
    names = scores.scoring.crowd.classes.names
    if len(names) == 2:
        negative, positive = scores.rule_check.constant_scores
        return {"always_positive": positive, "always_negative": negative}
    return {f"always_{name}": column for name, column in zip(names, scores.rule_check.constant_scores, strict=True)}


def prior_tables(prior: Prior, class_names: Sequence[str]) -> dict[str, pd.DataFrame]:
    """confusion.csv, beyond two classes. The confusion of two classes is two numbers, which the summary holds."""
    if len(class_names) == 2 or not prior.labels_are_informative:
        return {}
    return {"confusion": confusion_table(prior.confusion, class_names)}
