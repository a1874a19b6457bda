"""What someone should know before paying by these scores."""

import math

import numpy as np
import pandas as pd

from simulator.answers.copying import Copying
from simulator.arrays import TIE, totals
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.contract import FEW_LABELS
from simulator.mechanism.scorer import LabelScorer
from simulator.payroll.scoring import Scoring
from simulator.payroll.workers import best_constant

_NAMED = 10
_RARELY = 0.05  # how often a constant answer may score perfectly by luck
_FEW_ERRORS = 5  # of the model, among a worker's scored labels


def cautions(workers: pd.DataFrame, scoring: Scoring, mechanism: Mechanism, permuted: bool) -> list[str]:
    found, crowd, scorable = [], scoring.crowd, int(scoring.whole.scorable.sum())
    if workers["fallback"].any():
        whom = "every worker" if workers["fallback"].all() else named(workers[workers["fallback"]])
        found.append(
            f"The fallback was used for {whom}: the others' labels looked uninformative, "
            f"so {fallback_words(mechanism)}."
        )
    if permuted:
        found.append(
            f"The labels look {'flipped' if crowd.labels.classes == 2 else 'permuted'}. Scores allow for that, but "
            "answers.csv does not. Check the gold and prior."
        )
    unchecked = workers[workers["few_labels"]].sort_values("labels", ascending=False, kind="stable")
    if 0.1 * workers["labels"].sum() < unchecked["labels"].sum() < workers["labels"].sum():
        found.append(
            f"{unchecked['labels'].sum() / workers['labels'].sum():.0%} of the labels go unchecked, because too few of "
            f"their workers' labels can be scored; their score is {FEW_LABELS[scoring.contract.few_labels]}: "
            f"{named(unchecked)}."
        )
    if crowd.features is None and mechanism.reference.needs_estimate and scorable < len(crowd.labels.task):
        found.append(
            f"With no --features or --texts, no machine is trained, and only the {scorable:,} labels "
            f"that have a peer are scored, of {len(crowd.labels.task):,}."
        )
    found += _perfect_constants(workers, scoring)
    return found + (_few_model_errors(scoring) if mechanism.score.uses_model else [])


def _perfect_constants(workers: pd.DataFrame, scoring: Scoring) -> list[str]:
    """Where a class is rare, a short run of references can lack it."""
    scorer, names = scoring.assessment.scorer, scoring.crowd.classes.names
    judged = ~scoring.settled.few & ~scoring.whole.fell_back
    if not isinstance(scorer, LabelScorer):
        return []
    constant, best = best_constant(workers).to_numpy(), scorer.mean_by_worker(scorer.by_report.max(axis=1))
    perfect = judged & (constant >= best - TIE) & (best > TIE)
    if perfect.sum() <= _RARELY * judged.sum():
        return []
    votes = scoring.whole.references.votes.sum(axis=0)
    share = float(votes.max() / votes.sum())
    fix = "No number of labels will do: add tasks of the other classes."
    if share < 1:
        fix = (
            f"With {share:.0%} of the references saying '{names[votes.argmax()]}', a worker needs at least "
            f"{math.ceil(math.log(_RARELY) / math.log(share)):,} scored labels to bring that chance "
            f"under {_RARELY:.0%}."
        )
    return [
        f"A constant answer would have had a perfect score for {perfect.sum():,} of {judged.sum():,} workers, so "
        f"their scores cannot show that they looked. {fix}"
    ]


def _few_model_errors(scoring: Scoring) -> list[str]:
    labels, model, judged = scoring.crowd.labels, scoring.crowd.model, ~scoring.settled.few
    if model is None:
        return ["With no --model-answers, this score cannot tell copying a model from work. Give the model's answers."]
    said = model.answer[labels.task]
    wrong = scoring.scored & (said >= 0) & (scoring.reference >= 0) & (said != scoring.reference)
    errors = totals(labels.worker, wrong, labels.workers)[judged]
    short = np.count_nonzero(errors < _FEW_ERRORS)
    if short <= len(errors) / 4:
        return []
    return [
        f"The gold holds few of the model's errors: under {_FEW_ERRORS} for {short:,} of {len(errors):,} workers, and "
        f"{np.median(errors):g} for the median one. The score rests on those alone, so honest work earns less, and "
        "more by luck. Give every worker more gold tasks that the model gets wrong."
    ]


def copiers(workers: pd.DataFrame, copying: Copying) -> list[str]:
    kinds = {
        "the model, since they share its mistakes (copies_model)": copying.of_model,
        "one another, since they share their mistakes (copies_worker)": copying.of_worker,
    }
    return [
        f"These workers seem to copy {whom}: {named(workers[flagged])}. That is no proof, and no money is withheld."
        for whom, flagged in kinds.items()
        if flagged.any()
    ]


def fallback_words(mechanism: Mechanism) -> str:
    return "the score is 0" if mechanism.score.undoes_errors else mechanism.fallback.description


def named(workers: pd.DataFrame) -> str:
    return ", ".join(workers["worker"].head(_NAMED)) + f" and {len(workers) - _NAMED:,} more" * (len(workers) > _NAMED)
