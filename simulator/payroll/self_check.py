"""`pay`'s check on its own rule: on this very job, does the rule pay more for work than for no work?

The workers must outscore random clicking and every constant answer, and an answer must earn more where the other
workers gave it too. If workers agree with one another and the rule still fails, then the rule is at fault.
"""

from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import TIE, Floats, ratio, shares_of
from simulator.mechanism.contract import Contract
from simulator.mechanism.orientation import ORIENTATIONS
from simulator.mechanism.presets import PRESETS
from simulator.mechanism.references import FALLBACKS, REFERENCES
from simulator.mechanism.scorer import LabelScorer
from simulator.mechanism.scores import SCORES
from simulator.payroll.rule import PayRule
from simulator.payroll.scoring import Scoring, score

_MOST_LABELS_COMPARED = 20_000  # enough to measure a correlation to about 0.01, and few enough to take no time
_OTHER_PRESETS = ("blend", "dg13")  # these need neither gold nor features


@dataclass(frozen=True)
class RuleCheck:
    """The means are over the typical workers, and come before any threshold or cap, which would hide a gap."""

    constant_scores: Floats  # [K, W]: what each worker would have scored by always giving class k
    clicker_scores: Floats  # [W]: what each worker would have scored by one draw of random answers
    mean_score: float
    constant_means: Floats  # [K]
    clicker_mean: float
    rise_with_agreement: float | None  # a correlation; None if no label has a peer, or labels have no prices
    failure: str | None  # the first check that failed, as a clause; None if all passed
    rule_is_at_fault: bool = False
    use_instead: str | None = None  # a preset that passes on the same labels


def check_rule(scoring: Scoring, rng: np.random.Generator) -> RuleCheck:
    check = _measured(scoring, rng)
    if check.failure is None or not _labels_deserve_pay(scoring, check):
        return check
    return replace(check, rule_is_at_fault=True, use_instead=_preset_that_passes(scoring, rng))


def _measured(scoring: Scoring, rng: np.random.Generator) -> RuleCheck:
    labels = scoring.crowd.labels
    scorer = scoring.of_counted_labels.scorer
    typical = scoring.settlement.typical
    label_count = len(labels.value)
    constants = [scorer.scores(np.full(label_count, answer)) for answer in range(labels.classes)]
    # Where a constant answer scores exactly 0, arithmetic leaves dust that would be written as −5.8e−18.
    constant_scores = scoring.rule.shown(np.where(np.abs(constants) < TIE, 0.0, constants))
    clicker_scores = scoring.rule.shown(scorer.scores(rng.integers(labels.classes, size=label_count)))

    mean_score = float(scoring.own_scores[typical].mean())
    constant_means = constant_scores[:, typical].mean(axis=1)
    if isinstance(scorer, LabelScorer):
        # Such a score is a sum over labels, so the constant answers give clicking's mean without the luck of a draw.
        clicker_mean = float(constant_means.mean())
        rise = _rise_with_agreement(scoring, scorer)
    else:
        clicker_mean = float(clicker_scores[typical].mean())
        rise = None
    failure = _first_failure(scoring, mean_score, constant_means, clicker_mean, rise)
    return RuleCheck(constant_scores, clicker_scores, mean_score, constant_means, clicker_mean, rise, failure)


def _rise_with_agreement(scoring: Scoring, scorer: LabelScorer) -> float | None:
    """How closely the price of an answer follows the share of a task's other workers who gave it.

    This is a correlation over labels for each answer, and then their mean, weighted by how common each answer is.
    Each answer is taken apart because a fair rule may price a rare answer, which few peers share, above a common one.
    """
    labels = scoring.crowd.labels
    comparable = np.flatnonzero(scoring.is_scored & (labels.per_task[labels.task] > 1))
    if not len(comparable):
        return None
    sample = comparable[:: 1 + len(comparable) // _MOST_LABELS_COMPARED]
    agreement = shares_of(labels.peers(sample))  # [n, K]
    how_common = agreement.mean(axis=0)
    prices = scorer.by_report[sample]
    advantage = prices - (prices @ how_common)[:, None]  # What every answer earns alike rewards nothing.

    covariance = (advantage * (agreement - how_common)).mean(axis=0)
    spread = advantage.std(axis=0) * agreement.std(axis=0)
    return float(ratio(covariance, np.where(spread > TIE, spread, 0)) @ how_common)


def _first_failure(
    scoring: Scoring, mean_score: float, constant_means: Floats, clicker_mean: float, rise: float | None
) -> str | None:
    above_the_crowd = f"above the crowd's mean of {mean_score:z.3f}"
    if constant_means.max() > mean_score + TIE:
        best = scoring.crowd.classes.names[constant_means.argmax()]
        return f"the constant answer '{best}' would have scored {constant_means.max():z.3f}, {above_the_crowd}"
    if clicker_mean > mean_score + TIE:
        return f"random clicking would have scored {clicker_mean:z.3f}, {above_the_crowd}"
    if rise is not None and rise <= TIE and _should_reward_agreement(scoring.rule):
        return "an answer earns no more where the other workers gave it too"
    return None


def _should_reward_agreement(rule: PayRule) -> bool:
    """Gold and a language model's answers exist to overrule a crowd, and so may rightly go against its agreement."""
    may_overrule = rule.mechanism.reference.needs_gold or rule.mechanism.score.uses_model
    return rule.prior.labels_are_informative and not rule.prior.labels_are_permuted and not may_overrule


def _labels_deserve_pay(scoring: Scoring, check: RuleCheck) -> bool:
    """Whether the workers agree beyond chance, and any gold that they are scored by is on their side."""
    rule = scoring.rule
    if rule.mechanism.score.uses_model or not rule.prior.labels_are_informative or rule.prior.labels_are_permuted:
        return False
    if rule.mechanism.reference.needs_gold:
        return check.rise_with_agreement is not None and check.rise_with_agreement > TIE
    return True


def _preset_that_passes(scoring: Scoring, rng: np.random.Generator) -> str | None:
    names = ("graded", *_OTHER_PRESETS) if scoring.rule.ordered else _OTHER_PRESETS
    every_label = np.ones_like(scoring.is_scored)
    for name in names:
        trial = score(scoring.crowd, _under_preset(name, scoring.rule), every_label, None, rng)
        if not trial.settlement.few.all() and _measured(trial, rng).failure is None:
            return name
    return None


def _under_preset(name: str, rule: PayRule) -> PayRule:
    preset = PRESETS[name]
    mechanism = replace(
        rule.mechanism,
        reference=REFERENCES[preset.reference],
        score=SCORES[preset.score],
        fallback=FALLBACKS[preset.if_uninformative],
        orientation=ORIENTATIONS[preset.orientation],
    )
    contract = Contract(min_labels=rule.contract.min_labels)
    return replace(rule, mechanism=mechanism, contract=contract, subjective=False, least_shown=None)
