"""Real labels through the mechanism and the contract."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from simulator.arrays import TIE, Bools, Floats, Ints, ratio, totals
from simulator.mechanism.assess import Assessment, assess
from simulator.mechanism.contract import Settlement
from simulator.mechanism.facts import Facts
from simulator.mechanism.scorer import LabelScorer, lowest_scores, scorer_for
from simulator.mechanism.view import Knowledge
from simulator.payroll.audit import Audit
from simulator.payroll.rule import PayRule
from simulator.tables.crowd.reading import Crowd
from simulator.world.labels import Labels


@dataclass(frozen=True)
class Scoring:
    """What the rule made of a crowd. The two assessments differ only where a ledger has paid for some labels."""

    crowd: Crowd
    rule: PayRule
    of_all_labels: Assessment
    of_counted_labels: Assessment  # only the labels that count toward this run's scores have references here

    @cached_property
    def raw_scores(self) -> Floats:
        """Each worker's score [W], before the contract clips it or replaces it for having too few labels."""
        return self.of_counted_labels.scorer.scores(self.crowd.labels.value)

    @cached_property
    def settlement(self) -> Settlement:
        return self.rule.contract.settle(self.of_counted_labels, self.raw_scores)

    @cached_property
    def is_scored(self) -> Bools:
        """Whether each label [L] counts toward its worker's score."""
        return self.of_counted_labels.references.count > 0

    @cached_property
    def reference(self) -> Ints:
        """The class [L] that most of each label's references give. It is −1 if they tie, or there are none."""
        votes = self.of_all_labels.references.votes.T  # [K, L]
        is_leading = votes >= votes.max(axis=0) - TIE
        # Where one class leads, this sum is its number. It is quicker than argmax along so short an axis.
        leader = np.einsum("k,kl->l", np.arange(len(votes)), is_leading)
        return np.where(is_leading.sum(axis=0) == 1, leader, -1)


def score(crowd: Crowd, rule: PayRule, is_new: Bools, audit: Audit | None, rng: np.random.Generator) -> Scoring:
    """Score each worker on their new labels. Labels that were paid before still serve as evidence about the tasks."""
    of_all_labels = assess(rule.mechanism, crowd.labels, rule.folds, _knowledge(crowd, rule, audit), lambda: rng)
    if is_new.all():
        return Scoring(crowd, rule, of_all_labels, of_all_labels)
    counted = _labels_that_count(crowd.labels, of_all_labels, is_new, rule.contract.min_labels)
    return Scoring(crowd, rule, of_all_labels, _restricted_to(counted, of_all_labels, rule))


def _knowledge(crowd: Crowd, rule: PayRule, audit: Audit | None) -> Knowledge:
    """What the principal knows besides the labels."""
    knowledge = Knowledge(crowd.features, rule.gold, audit=audit)
    if crowd.model is None:
        return knowledge
    confidence = crowd.model.confidence
    if confidence is not None:
        # Where the model did not say how sure it was, it is taken to be at its least sure.
        confidence = np.where(np.isnan(confidence), np.nanmin(confidence), confidence)
    return replace(knowledge, model_answer=crowd.model.answer, model_confidence=confidence)


def _labels_that_count(labels: Labels, assessment: Assessment, is_new: Bools, min_labels: int) -> Bools:
    """Mark [L] each worker's new labels or, if too few of those can be scored, all of their labels.

    A score over all weeks would let past effort pay for this week's labels, so it is only the second choice.
    """
    can_be_scored = assessment.references.count > 0
    has_enough = totals(labels.worker, is_new & can_be_scored, labels.workers) >= min_labels
    return np.asarray(is_new | ~has_enough[labels.worker])


def _restricted_to(counted: Bools, assessment: Assessment, rule: PayRule) -> Assessment:
    """The same assessment, as if only the `counted` labels had references."""
    references = replace(assessment.references, count=assessment.references.count * counted)
    facts = Facts(assessment.scorer.facts.view, references)
    scorer = scorer_for(rule.mechanism.score, facts, assessment.scorer.paid)
    lowest = lowest_scores(rule.mechanism.score, facts)
    return replace(assessment, references=references, scorer=scorer, lowest=lowest)


def references_table(scoring: Scoring) -> pd.DataFrame:
    """references.csv, which has a row for each label."""
    crowd = scoring.crowd
    labels = crowd.labels
    columns = {
        "task": pd.Categorical.from_codes(labels.task, crowd.task_ids),
        "worker": pd.Categorical.from_codes(labels.worker, crowd.worker_ids),
        "label": pd.Categorical.from_codes(labels.value, list(crowd.classes.names)),
        "reference": _reference_column(scoring),
        "score": _score_of_each_label(scoring),
    }
    return pd.DataFrame(columns, copy=False)


def _reference_column(scoring: Scoring) -> Floats | pd.Categorical:
    """Of two classes, the share of each label's references that are positive. Of more, their leading class."""
    if scoring.crowd.labels.classes == 2:
        references = scoring.of_all_labels.references
        return ratio(references.votes[:, 1], references.count, np.nan)
    return pd.Categorical.from_codes(scoring.reference, list(scoring.crowd.classes.names))


def _score_of_each_label(scoring: Scoring) -> Floats:
    """What each label [L] earned. It is NaN if the label was not scored, or the score is no mean over labels."""
    labels = scoring.crowd.labels
    scorer = scoring.of_counted_labels.scorer
    if not isinstance(scorer, LabelScorer):
        return np.full(len(labels.task), np.nan)
    earned = scorer.earned(labels.value) * scorer.paid[labels.worker]
    return np.where(scoring.is_scored, earned, np.nan)
