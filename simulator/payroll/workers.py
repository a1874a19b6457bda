"""Each real worker's score, with its interval and what a constant answer would have earned."""

import numpy as np
import pandas as pd

from simulator.arrays import Floats, Ints, ratio
from simulator.equilibrium.intervals import wilson
from simulator.mechanism.contract import Settlement
from simulator.mechanism.scorer import LabelScorer, WorkerScorer
from simulator.payroll.scoring import Scoring
from simulator.tables.crowd.reading import Crowd

_RESAMPLES = 200


def worker_table(scoring: Scoring, confidence: float, rng: np.random.Generator) -> pd.DataFrame:
    crowd, assessment, contract, settled = scoring.crowd, scoring.assessment, scoring.contract, scoring.settled
    scorer, reports, own = assessment.scorer, crowd.labels.value, scoring.own
    if isinstance(scorer, LabelScorer):
        low, high = _binomial_interval(scorer, own, confidence)
    else:
        low, high = _resampled_interval(scorer, reports, own, confidence, rng)
    constants = {
        column: contract.counted(scorer.scores(np.full(len(reports), answer)))
        for column, answer in _constant_columns(crowd).items()
    }
    columns = {
        "worker": crowd.worker_ids,
        "labels": crowd.labels.per_worker.astype(int),
        "score": settled.score,
        "pay": np.nan,
        "score_low": np.where(settled.few, np.nan, contract.counted(low)),
        "score_high": np.where(settled.few, np.nan, contract.counted(high)),
        **constants,
        "lowest": settled.lowest,
        "scorable": assessment.scorable.astype(int),
        "few_labels": settled.few,
        "fallback": assessment.fell_back,
    }
    return pd.DataFrame(columns)


def _constant_columns(crowd: Crowd) -> dict[str, int]:
    if crowd.labels.classes == 2:
        return {"always_positive": 1, "always_negative": 0}
    return {f"always_{name}": answer for answer, name in enumerate(crowd.classes.names)}


def best_constant(workers: pd.DataFrame) -> pd.Series:
    return workers.filter(regex="^always_").max(axis=1)


def crowd_means(workers: pd.DataFrame, settled: Settlement) -> dict[str, float]:
    typical = workers[settled.typical]
    return {"mean_score": typical["score"].mean(), "constant_score": typical.filter(regex="^always_").mean().max()}


def _binomial_interval(scorer: LabelScorer, score: Floats, confidence: float) -> tuple[Floats, Floats]:
    """Each label earns between its best price and its worst. Wilson's interval for how often it is the
    best stays wide for a worker who matched five times out of five."""
    facts, least = scorer.facts, scorer.by_report.min(axis=1)
    stake = scorer.by_report.max(axis=1) - least
    worst, span = scorer.mean_by_worker(least), scorer.mean_by_worker(stake)
    # Unequal stakes make the labels count as fewer.
    trials = np.maximum(facts.per_worker * ratio(span**2, scorer.mean_by_worker(stake**2)), 1e-9)
    low, high = wilson(np.clip(ratio(score - worst, span), 0, 1), trials, confidence)
    return np.minimum(worst + span * low, score), np.maximum(worst + span * high, score)


def _resampled_interval(
    scorer: WorkerScorer, reports: Ints, score: Floats, confidence: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Percentiles of the score over labels redrawn from the worker's own joint counts, lightly smoothed."""
    classes = scorer.facts.classes
    counts = scorer.counts(reports).reshape(-1, 2, classes**2)
    sizes, smoothed = counts.sum(axis=2).round().astype(int), counts + 1 / classes**2
    chances = smoothed / smoothed.sum(axis=2, keepdims=True)
    drawn = [
        scorer.scores_of(rng.multinomial(sizes, chances).reshape(-1, 2, classes, classes).astype(float))
        for _ in range(_RESAMPLES)
    ]
    low, high = np.quantile(drawn, [0.5 - confidence / 2, 0.5 + confidence / 2], axis=0)
    return np.minimum(low, score), np.maximum(high, score)
