"""Real labels through the mechanism and the contract."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from simulator.arrays import TIE, Bools, Floats, Ints, ratio, totals
from simulator.mechanism.assess import Assessment, assess
from simulator.mechanism.contract import Settlement
from simulator.mechanism.facts import Facts
from simulator.mechanism.references import REFERENCES
from simulator.mechanism.scorer import LabelScorer, lowest_scores, scorer_for
from simulator.mechanism.view import Knowledge
from simulator.payroll.audit import Audit
from simulator.payroll.rule import PayRule
from simulator.tables.crowd.reading import Crowd
from simulator.world.labels import Labels

# Under `subjective`, the default cap lies this share of the way from the threshold to the median worker's score. It is
# a judgement: low enough for an honest minority to reach, and high enough that luck alone seldom does.
CAP_AS_SHARE_OF_LEAD = 0.6
_CAP_DIGITS = 4  # The cap is rounded, so that the number which is printed pays exactly the same when it is given.


@dataclass(frozen=True)
class Scoring:
    """What the rule made of a crowd. The two assessments differ only where a ledger has paid for some labels."""

    crowd: Crowd
    rule: PayRule
    of_all_labels: Assessment
    of_counted_labels: Assessment  # only the labels that count toward this run's scores have references here
    cap_is_from_median: bool = False  # whether the contract's cap was set from these very scores

    @cached_property
    def raw_scores(self) -> Floats:
        """Each worker's score [W], before any threshold or cap, or the rule for workers with few labels."""
        return self.of_counted_labels.scorer.scores(self.crowd.labels.value)

    @cached_property
    def settlement(self) -> Settlement:
        return self.rule.contract.settle(self.of_counted_labels, self.raw_scores)

    @cached_property
    def own_scores(self) -> Floats:
        """Each worker's score [W] as it is shown. A worker with too few labels has the one that they are paid for."""
        return np.where(self.settlement.few, self.settlement.score, self.rule.shown(self.raw_scores))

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
    of_counted_labels = of_all_labels
    if not is_new.all():
        counted = _labels_that_count(crowd.labels, of_all_labels, is_new, rule.contract.min_labels)
        of_counted_labels = _restricted_to(counted, of_all_labels, rule)
    scoring = Scoring(crowd, rule, of_all_labels, of_counted_labels)
    if rule.subjective and rule.contract.cap is None:
        return _with_cap_from_median(scoring)
    return scoring


def _with_cap_from_median(scoring: Scoring) -> Scoring:
    """Cap the scores, so that everyone who clearly beats chance earns alike. A median at chance gives no cap."""
    contract = scoring.rule.contract
    assert contract.threshold is not None
    median_lead = np.median(scoring.raw_scores[scoring.settlement.typical]) - contract.threshold
    cap = float(f"{contract.threshold + CAP_AS_SHARE_OF_LEAD * median_lead:.{_CAP_DIGITS}g}")
    if median_lead <= TIE or cap <= contract.threshold:
        return scoring
    rule = replace(scoring.rule, contract=replace(contract, cap=cap))
    return replace(scoring, rule=rule, cap_is_from_median=True)


def _knowledge(crowd: Crowd, rule: PayRule, audit: Audit | None) -> Knowledge:
    """What the principal knows besides the labels."""
    auditable = None if audit is None else audit.auditable
    knowledge = Knowledge(crowd.features, rule.gold, audit=audit, auditable=auditable)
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


def compared_with(scoring: Scoring) -> str:
    """A phrase that completes "Answers were compared with …". It names a model or gold only if there was any."""
    reference = scoring.rule.mechanism.reference
    if reference is not REFERENCES["blend"]:
        return reference.description
    phrase = "a best guess from other workers' answers"
    if scoring.crowd.features is not None:
        phrase += " and a model trained on them"
    if len(scoring.rule.gold.task):
        return f"the known answer where there is one, and elsewhere {phrase}"
    return phrase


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
