"""Real labels through the mechanism and the contract."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from simulator.arrays import TIE, Bools, Floats, Ints, ratio, totals
from simulator.mechanism.assess import Assessment, assess
from simulator.mechanism.contract import Contract, Settlement
from simulator.mechanism.facts import Facts
from simulator.mechanism.scorer import LabelScorer, lowest_scores, scorer_for
from simulator.mechanism.view import Knowledge
from simulator.payroll.audit import Audit
from simulator.payroll.rule import PayRule
from simulator.tables.crowd.reading import Crowd


@dataclass(frozen=True)
class Scoring:
    crowd: Crowd
    contract: Contract
    whole: Assessment  # of every label
    assessment: Assessment  # of those that make the scores

    @cached_property
    def own(self) -> Floats:
        """[W]: the scores before the contract has its say."""
        return self.assessment.scorer.scores(self.crowd.labels.value)

    @cached_property
    def settled(self) -> Settlement:
        return self.contract.settle(self.assessment, self.own)

    @cached_property
    def scored(self) -> Bools:
        """[L]"""
        return self.assessment.references.count > 0

    @cached_property
    def reference(self) -> Ints:
        """[L]: the class that most of a label's references give; −1 if they tie, or there are none."""
        votes = self.whole.references.votes.T
        leading = votes >= votes.max(axis=0) - TIE
        return np.where(leading.sum(axis=0) == 1, np.einsum("k,kl->l", np.arange(len(votes)), leading), -1)

    def table(self) -> pd.DataFrame:
        """A row for each label. Of two classes, its reference is the share that are positive."""
        crowd, labels, references, scorer = self.crowd, self.crowd.labels, self.whole.references, self.assessment.scorer
        names, earned = list(crowd.classes.names), np.full(len(labels.task), np.nan)
        if isinstance(scorer, LabelScorer):
            earned = np.where(self.scored, scorer.earned(labels.value) * scorer.paid[labels.worker], np.nan)
        columns = {
            "task": pd.Categorical.from_codes(labels.task, crowd.task_ids),
            "worker": pd.Categorical.from_codes(labels.worker, crowd.worker_ids),
            "label": pd.Categorical.from_codes(labels.value, names),
            "reference": ratio(references.votes[:, 1], references.count, np.nan)
            if labels.classes == 2
            else pd.Categorical.from_codes(self.reference, names),
        }
        return pd.DataFrame(columns | {"score": earned}, copy=False)


def score(crowd: Crowd, rule: PayRule, unpaid: Bools, audit: Audit | None, rng: np.random.Generator) -> Scoring:
    """Every label is evidence, but a worker's score is that of their `unpaid` labels, if those are enough.

    A score over all weeks would let past effort pay for this week's labels.
    """
    labels, known = crowd.labels, Knowledge(crowd.features, rule.gold, audit=audit)
    if crowd.model is not None:
        sure = crowd.model.confidence
        sure = None if sure is None else np.where(np.isnan(sure), np.nanmin(sure), sure)
        known = replace(known, model_answer=crowd.model.answer, model_confidence=sure)
    whole = assess(rule.mechanism, labels, rule.folds, known, lambda: rng)
    if unpaid.all():
        return Scoring(crowd, rule.contract, whole, whole)
    enough = totals(labels.worker, unpaid & (whole.references.count > 0), labels.workers) >= rule.contract.min_labels
    references = replace(whole.references, count=whole.references.count * (unpaid | ~enough[labels.worker]))
    facts, how = Facts(whole.scorer.facts.view, references), rule.mechanism.score
    scorer, lowest = scorer_for(how, facts, whole.scorer.paid), lowest_scores(how, facts)
    return Scoring(crowd, rule.contract, whole, replace(whole, references=references, scorer=scorer, lowest=lowest))
