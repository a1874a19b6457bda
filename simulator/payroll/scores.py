"""The workers' scores with the checks on them, and what a result says of the scores and the prior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simulator.arrays import Floats
from simulator.payroll.cautions import cautions
from simulator.payroll.doubts import doubts
from simulator.payroll.prior import Prior
from simulator.payroll.scoring import Scoring
from simulator.payroll.workers import ScoreIntervals, constant_scores, score_intervals
from simulator.store.frames import confusion_table
from simulator.summaries.pay_scores import PriorPart, ScoresPart, Shares


@dataclass(frozen=True)
class CheckedScores:
    scoring: Scoring
    intervals: ScoreIntervals
    constant_scores: Floats  # [K, W]: what each worker would have scored by always giving class k
    mean_score: float  # over the typical workers, which leaves out those with too few labels
    best_constant_score: float  # that same mean, had they all given the best constant answer
    doubts: list[str]  # any one of these holds the money back
    cautions: list[str]


def check_scores(scoring: Scoring, confidence: float, rng: np.random.Generator) -> CheckedScores:
    settlement = scoring.settlement
    intervals = score_intervals(scoring, confidence, rng)
    constants = constant_scores(scoring)
    mean_score = float(settlement.score[settlement.typical].mean())
    best_constant_score = float(constants[:, settlement.typical].mean(axis=1).max())
    reasons_to_doubt = doubts(
        scoring.rule.mechanism,
        settlement,
        scoring.rule.prior.labels_are_informative,
        mean_score=mean_score,
        constant_score=best_constant_score,
    )
    return CheckedScores(
        scoring=scoring,
        intervals=intervals,
        constant_scores=constants,
        mean_score=mean_score,
        best_constant_score=best_constant_score,
        doubts=reasons_to_doubt,
        cautions=cautions(scoring, constants),
    )


def scores_summary(scores: CheckedScores) -> ScoresPart:
    contract = scores.scoring.rule.contract
    return {
        "mean_score": scores.mean_score,
        "constant_score": scores.best_constant_score,
        "few_labels": int(scores.scoring.settlement.few.sum()),
        "min_labels": contract.min_labels,
        "few_labels_get": contract.few_labels,
    }


def prior_summary(prior: Prior) -> PriorPart:
    summary: PriorPart = {
        "prior": _as_written(prior.shares),
        "prior_low": None,
        "prior_high": None,
        "prior_source": prior.source,
        "prior_parts": {source: _as_written(shares) for source, shares in prior.parts.items()},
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
        "lowest": settlement.lowest,
        "scorable": assessment.scorable.astype(int),
        "few_labels": settlement.few,
        "fallback": assessment.fell_back,
    }


def _constant_columns(scores: CheckedScores) -> dict[str, ArrayLike]:
    names = scores.scoring.crowd.classes.names
    if len(names) == 2:
        negative, positive = scores.constant_scores
        return {"always_positive": positive, "always_negative": negative}
    return {f"always_{name}": column for name, column in zip(names, scores.constant_scores, strict=True)}


def prior_tables(prior: Prior, class_names: Sequence[str]) -> dict[str, pd.DataFrame]:
    """confusion.csv, beyond two classes. The confusion of two classes is two numbers, which the summary holds."""
    if len(class_names) == 2 or not prior.labels_are_informative:
        return {}
    return {"confusion": confusion_table(prior.confusion, class_names)}
