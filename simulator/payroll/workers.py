"""The interval of each worker's score. Like the score that is shown, it comes before any threshold or cap."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints, ratio
from simulator.equilibrium.intervals import wilson
from simulator.mechanism.scorer import LabelScorer, WorkerScorer
from simulator.payroll.scoring import Scoring

_RESAMPLES = 200  # a judgement between time and noise: it leaves five draws beyond each end of a 95% interval


@dataclass(frozen=True)
class ScoreIntervals:
    """How far each worker's own luck could have moved their score [W]. The ends are NaN for too few labels."""

    low: Floats
    high: Floats


def score_intervals(scoring: Scoring, confidence: float, rng: np.random.Generator) -> ScoreIntervals:
    scorer = scoring.of_counted_labels.scorer
    if isinstance(scorer, LabelScorer):
        low, high = _binomial_interval(scorer, scoring.raw_scores, confidence)
    else:
        low, high = _resampled_interval(scorer, scoring.crowd.labels.value, confidence, rng)

    # Smoothing or rounding can leave the score itself just outside the interval.
    low = scoring.rule.shown(np.minimum(low, scoring.raw_scores))
    high = scoring.rule.shown(np.maximum(high, scoring.raw_scores))
    too_few = scoring.settlement.few
    return ScoreIntervals(np.where(too_few, np.nan, low), np.where(too_few, np.nan, high))


def _binomial_interval(scorer: LabelScorer, scores: Floats, confidence: float) -> tuple[Floats, Floats]:
    """The interval [W] for a score that is a mean over labels.

    Each label earns between its worst price and its best, and the gap is its stake. So a score is
    worst + stake × the share of the stakes that was won. Wilson's interval for that share stays wide for a worker
    who matched five times out of five. Unequal stakes make n labels count as only n × mean(stake)² / mean(stake²).
    """
    worst_price = scorer.by_report.min(axis=1)
    stake = scorer.by_report.max(axis=1) - worst_price
    worst_score = scorer.mean_by_worker(worst_price)
    mean_stake = scorer.mean_by_worker(stake)

    share_won = np.clip(ratio(scores - worst_score, mean_stake), 0, 1)
    evenness = ratio(mean_stake**2, scorer.mean_by_worker(stake**2))
    trials = np.maximum(scorer.facts.per_worker * evenness, 1e-9)
    low, high = wilson(share_won, trials, confidence)
    return worst_score + mean_stake * low, worst_score + mean_stake * high


def _resampled_interval(
    scorer: WorkerScorer, reports: Ints, confidence: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """A bootstrap interval [W] for a score that depends on how a worker's reports and references fall together.

    Each half of a worker's labels is drawn afresh from its own joint counts. One more label, spread over all the
    cells, keeps a perfect record from looking certain.
    """
    classes = scorer.facts.classes
    cells = classes**2
    counts = scorer.counts(reports).reshape(-1, 2, cells)
    labels_in_half = counts.sum(axis=2).round().astype(int)
    smoothed = counts + 1 / cells
    chances = smoothed / smoothed.sum(axis=2, keepdims=True)

    scores = []
    for _ in range(_RESAMPLES):
        redrawn = rng.multinomial(labels_in_half, chances).reshape(-1, 2, classes, classes)
        scores.append(scorer.scores_of(redrawn.astype(float)))
    low, high = np.quantile(scores, [0.5 - confidence / 2, 0.5 + confidence / 2], axis=0)
    return low, high
