"""What someone should know before paying by these scores. Unlike a doubt, a caution holds no money back."""

import math

import numpy as np

from simulator.arrays import TIE, Bools, Floats, totals
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.contract import FEW_LABELS
from simulator.mechanism.scorer import LabelScorer
from simulator.payroll.naming import named
from simulator.payroll.scale import likely_order, order_as_text
from simulator.payroll.scoring import Scoring
from simulator.spelling import option

# These limits are judgements, between missing a real weakness and warning on every job.
_MOST_UNCHECKED = 0.1  # the share of the labels that may come from workers with too few to be judged by
_MOST_LUCKY = 0.05  # the share of the workers for whom a constant answer may score perfectly
_FEW_MODEL_ERRORS = 5  # a worker who met fewer of the model's errors is scored largely by luck
_MOST_WITH_FEW_ERRORS = 0.25  # the share of the workers who may be scored so


def cautions(scoring: Scoring, constant_scores: Floats) -> list[str]:
    """`constant_scores` [K, W] is what each constant answer would have scored."""
    return [
        *_looks_like_a_scale(scoring),
        *_threshold_out_of_reach(scoring),
        *_fallback_used(scoring),
        *_labels_permuted(scoring),
        *_many_unchecked(scoring),
        *_no_machine(scoring),
        *_perfect_constants(scoring, constant_scores),
        *_few_model_errors(scoring),
    ]


def fallback_words(mechanism: Mechanism) -> str:
    """What happens when others' labels look uninformative, as a clause that can follow "so"."""
    if mechanism.score.undoes_errors:
        return "the score is 0"
    return mechanism.fallback.description


def _looks_like_a_scale(scoring: Scoring) -> list[str]:
    rule = scoring.rule
    if rule.ordered or rule.mechanism.score.ordered:
        return []
    order = likely_order(scoring.crowd.classes.names, rule.prior.overall.raw_pairs)
    if order is None:
        return []
    return [
        "The answers seem to lie on a scale, but a near miss is scored as a mistake. If they do, give "
        f"{option('order', order_as_text(order))}."
    ]


def _threshold_out_of_reach(scoring: Scoring) -> list[str]:
    threshold = scoring.rule.contract.threshold
    scores = scoring.raw_scores[~scoring.settlement.few]
    if threshold is None or not len(scores) or np.median(scores) > threshold + TIE:
        return []
    return [
        f"The median score is {np.median(scores):z.3g}, which is not above the threshold of {threshold:.4g}, so "
        f"{np.sum(scores <= threshold + TIE):,} of {len(scores):,} workers earn no bonus."
    ]


def _fallback_used(scoring: Scoring) -> list[str]:
    fell_back = scoring.of_all_labels.fell_back
    if not fell_back.any():
        return []
    whom = "every worker" if fell_back.all() else named(scoring.crowd.worker_ids[fell_back])
    return [
        f"The fallback was used for {whom}: the others' labels looked uninformative, "
        f"so {fallback_words(scoring.rule.mechanism)}."
    ]


def _labels_permuted(scoring: Scoring) -> list[str]:
    if not scoring.rule.prior.labels_are_permuted:
        return []
    how = "flipped" if scoring.crowd.labels.classes == 2 else "permuted"
    return [f"The labels look {how}. Scores allow for that, but answers.csv does not. Check the gold and prior."]


def _many_unchecked(scoring: Scoring) -> list[str]:
    crowd = scoring.crowd
    unchecked = np.flatnonzero(scoring.settlement.few)
    their_labels = crowd.labels.per_worker[unchecked]
    share = their_labels.sum() / len(crowd.labels.task)
    # Where every worker is unchecked, a doubt says so already.
    if not _MOST_UNCHECKED < share < 1:
        return []
    busiest_first = unchecked[np.argsort(-their_labels, kind="stable")]
    return [
        f"{share:.0%} of the labels go unchecked, since too few of their workers' labels can be scored: "
        f"{named(crowd.worker_ids[busiest_first])}. Their score is {FEW_LABELS[scoring.rule.contract.few_labels]}."
    ]


def _no_machine(scoring: Scoring) -> list[str]:
    if scoring.crowd.features is not None or not scoring.rule.mechanism.reference.needs_estimate:
        return []
    scorable = int(scoring.of_all_labels.scorable.sum())
    given = len(scoring.crowd.labels.task)
    if scorable == given:
        return []
    return [
        f"Only {scorable:,} of the {given:,} labels are scored, since the rest have nothing to be compared with. "
        f"Give {option('features')} or {option('texts')} to score them all."
    ]


def _perfect_constants(scoring: Scoring, constant_scores: Floats) -> list[str]:
    """Where a class is rare, a worker's few references may all lack it. Then never saying it scores perfectly."""
    scorer = scoring.of_counted_labels.scorer
    if not isinstance(scorer, LabelScorer):
        return []
    judged = ~scoring.settlement.few & ~scoring.of_all_labels.fell_back
    perfect_score = scorer.mean_by_worker(scorer.by_report.max(axis=1))
    constant_is_perfect = constant_scores.max(axis=0) >= perfect_score - TIE
    lucky = judged & constant_is_perfect & (perfect_score > TIE)
    if lucky.sum() <= _MOST_LUCKY * judged.sum():
        return []
    return [
        f"A constant answer would have had a perfect score for {lucky.sum():,} of {judged.sum():,} workers. "
        f"{_cure_for_perfect_constants(scoring, lucky)}"
    ]


def _cure_for_perfect_constants(scoring: Scoring, lucky: Bools) -> str:
    """If the commonest class has a share s of the references, then n of them all give it with chance sⁿ.

    That takes tasks to be dealt at random. They often are not, so the advice is also above what the lucky workers had.
    """
    votes = scoring.of_all_labels.references.votes.sum(axis=0)
    share = float(votes.max() / votes.sum())
    if share >= 1:
        return "No number of labels will do: add tasks of the other classes."
    if_dealt_at_random = math.ceil(math.log(_MOST_LUCKY) / math.log(share))
    they_had = int(np.median(scoring.of_counted_labels.scorable[lucky]))
    needed = max(if_dealt_at_random, they_had + 1)
    return f"To make that rare, give each worker at least {needed:,} scored labels."


def _few_model_errors(scoring: Scoring) -> list[str]:
    """A score for beating a language model can see effort only on the tasks that the model gets wrong."""
    if not scoring.rule.mechanism.score.uses_model:
        return []
    model = scoring.crowd.model
    if model is None:
        return [
            f"With no {option('model_answers')}, this score cannot tell copying a model from work. "
            "Give the model's answers."
        ]

    labels = scoring.crowd.labels
    model_answer = model.answer[labels.task]
    comparable = scoring.is_scored & (model_answer >= 0) & (scoring.reference >= 0)
    model_erred = comparable & (model_answer != scoring.reference)
    errors_met = totals(labels.worker, model_erred, labels.workers)[~scoring.settlement.few]
    with_few = np.count_nonzero(errors_met < _FEW_MODEL_ERRORS)
    if with_few <= _MOST_WITH_FEW_ERRORS * len(errors_met):
        return []
    return [
        f"The gold holds few of the model's errors: under {_FEW_MODEL_ERRORS} for {with_few:,} of {len(errors_met):,} "
        f"workers, and {np.median(errors_met):g} for the median one. Add gold tasks that the model gets wrong."
    ]
