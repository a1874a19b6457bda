"""The mechanism and contract to apply to real labels, checked against what those labels can support."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simulator import limits
from simulator.arrays import Floats
from simulator.errors import InputError, require
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.contract import Contract, score_of_guessing
from simulator.mechanism.estimate import estimate_from_all
from simulator.mechanism.folds import Folds
from simulator.payroll.folds import folds_by_tasks
from simulator.payroll.prior import Prior, estimated_prior
from simulator.payroll.scale import GivenOrder, Order, are_numbers, order_as_text, read_order
from simulator.scenario.building import contract_from, mechanism_from
from simulator.scenario.errors import SettingError
from simulator.scenario.for_pay import PayScenario, load_for_pay
from simulator.scenario.overrides import Overrides
from simulator.scenario.scenario import ScenarioSource
from simulator.scenario.sources import shares_from
from simulator.scenario.values import LEAST_PRIOR, ROUNDED
from simulator.spelling import option
from simulator.tables.crowd.reading import Crowd
from simulator.world.labels import NO_GOLD, Gold

GivenPrior = float | Sequence[float]  # the share of positive tasks, or a share for each class

DEFAULT_RULE = {"mechanism": {"preset": "blend"}}
_RULE_FOR_SCALES = {"mechanism": {"preset": "graded"}}
# Opinions have no one best answer. Against each peer in turn, a minority is credited for agreeing with its own side.
_RULE_FOR_OPINIONS = {"mechanism": {"preset": "blend", "reference": "peer"}}
_DEFAULT_CONTRACT = Contract(min_labels=limits.MIN_LABELS, few_labels="mean")


@dataclass(frozen=True)
class RuleOptions:
    """What the user said about the rule. `prior` and `min_labels` take the place of the scenario's."""

    scenario: PayScenario  # a threshold or a cap that was given as an option has been written into it
    prior: GivenPrior | None
    min_labels: int | None
    order: Order | None = None  # the answers along their scale, if they lie on one
    subjective: bool = False  # whether honest workers may disagree, so that pay is for beating chance

    def for_rerun(self) -> dict[str, object]:
        """The options, by keyword, that a rerun needs besides the scenario."""
        prior = None
        if self.prior is not None:
            prior = ",".join(str(share) for share in np.atleast_1d(self.prior))
        order = None if self.order is None else order_as_text(self.order)
        return {"prior": prior, "min_labels": self.min_labels, "order": order, "subjective": self.subjective}


@dataclass(frozen=True)
class PayRule:
    """The rule as it applies to one crowd."""

    mechanism: Mechanism
    contract: Contract
    folds: Folds
    prior: Prior
    gold: Gold  # what the mechanism may know before any audit
    ordered: bool  # whether class k is step k + 1 of a scale
    subjective: bool
    guess: float | None  # what the best strategy without effort can expect, if that could be announced beforehand
    least_shown: float | None  # a lower score is shown as this; None shows every score as it is

    def shown(self, scores: Floats) -> Floats:
        return scores if self.least_shown is None else np.maximum(scores, self.least_shown)


def read_rule_options(
    scenario: ScenarioSource | None,
    overrides: Overrides | None,
    prior: GivenPrior | None,
    min_labels: int | None,
    *,
    threshold: float | str | None = None,
    cap: float | None = None,
    order: GivenOrder | None = None,
    subjective: bool = False,
) -> RuleOptions:
    """Check everything about the rule that needs no labels, so that a slip is refused before large files are read."""
    check_prior(prior)
    require(min_labels is None or min_labels >= 1, f"{option('min_labels')} must be 1 or more, not {min_labels}.")
    scale = None if order is None else read_order(order)
    if scenario is None and scale is not None:
        scenario = _RULE_FOR_SCALES
    elif scenario is None:
        scenario = _RULE_FOR_OPINIONS if subjective else DEFAULT_RULE
    loaded = load_for_pay(scenario, overrides, threshold=threshold, cap=cap)
    return RuleOptions(loaded, prior, min_labels, scale, bool(subjective))


def check_prior(prior: GivenPrior | None) -> None:
    if prior is None:
        return
    shares = np.atleast_1d(prior)
    are_shares = shares.ndim == 1 and shares.dtype.kind in "fi"
    require(
        are_shares and np.all((shares >= LEAST_PRIOR) & (shares <= 1 - LEAST_PRIOR)),
        f"{option('prior')} is the share of tasks that are positive, or in each class: between 0 and 1, not {prior}.",
    )
    if len(shares) > 1:
        require(abs(shares.sum() - 1) <= ROUNDED, f"{option('prior')}: the shares sum to {shares.sum():g}, not 1.")


def given_prior(prior: GivenPrior, names: Sequence[str]) -> Floats:
    """The user's prior as a share [K] for each of the named classes."""
    shares = shares_from(np.asarray(prior, dtype=float).tolist())
    require(
        len(shares) == len(names),
        f"The prior needs a share for each of the {len(names)} classes, in this order: {', '.join(names)}.",
    )
    return shares


def rule_for(crowd: Crowd, options: RuleOptions) -> PayRule:
    chosen = options.scenario.settings.mechanism
    folds = folds_by_tasks(crowd.labels, chosen.folds)
    mechanism = replace(mechanism_from(chosen, None), folds=folds.count)
    _check_crowd_suits(mechanism, chosen.preset, crowd, options.order)

    # Gold that could move an audit's chances would let whoever supplies it choose the tasks.
    gold = NO_GOLD if mechanism.reference.audits else crowd.gold
    prior = _prior_for(crowd, options, mechanism, folds, gold)

    # An estimated prior is not known before the job, so it cannot say what guessing will earn.
    announced = replace(mechanism, prior=prior.shares if prior.source == "given" else None)
    return PayRule(
        mechanism=replace(mechanism, prior=prior.for_mechanism),
        contract=_contract_for(announced, crowd.labels.classes, options),
        folds=folds,
        prior=prior,
        gold=gold,
        ordered=options.order is not None,
        subjective=options.subjective,
        guess=score_of_guessing(announced, crowd.labels.classes),
        least_shown=_least_shown(mechanism, chosen.threshold),
    )


def _least_shown(mechanism: Mechanism, threshold: float | str | None) -> float | None:
    """Under `audited` and `beyond_model` alone, scripts may rely on payments.csv showing a score below 0 as 0."""
    is_clipped_by_definition = mechanism.reference.audits or mechanism.score.uses_model
    return 0.0 if is_clipped_by_definition and threshold is None else None


def _contract_for(announced: Mechanism, classes: int, options: RuleOptions) -> Contract:
    chosen = options.scenario.settings.mechanism
    if options.subjective and chosen.threshold is None:
        require(
            score_of_guessing(announced, classes) is not None,
            f"{option('subjective', True)} pays for beating chance, but what chance earns under the score "
            f"'{chosen.score}' cannot be told beforehand. Give it as {option('threshold')}, or use the preset blend.",
        )
        chosen = chosen.model_copy(update={"threshold": "guess"})
    try:
        contract = contract_from(chosen, announced, classes, _DEFAULT_CONTRACT)
    except SettingError as error:
        raise InputError(f"{option(error.path[-1])} ({error.key}): {error.problem}") from None
    if options.min_labels is None:
        return contract
    return replace(contract, min_labels=options.min_labels)


def _prior_for(crowd: Crowd, options: RuleOptions, mechanism: Mechanism, folds: Folds, gold: Gold) -> Prior:
    """The user's prior, or else the scenario's, or else an estimate."""
    given = options.prior
    in_scenario = options.scenario.settings.mechanism.prior
    if given is None and isinstance(in_scenario, float | list):
        given = in_scenario

    if given is None:
        confidence = options.scenario.settings.equilibrium.confidence
        prior = estimated_prior(folds, crowd.classes.names, crowd.labels, gold, mechanism.orientation, confidence)
        # A score for a scale makes no use of the prior, so its uncertainty is no cause for a warning.
        return replace(prior, warnings=[]) if mechanism.score.ordered else prior
    shares = given_prior(given, crowd.classes.names)
    return Prior("given", shares, estimate_from_all(crowd.labels, shares, mechanism.orientation, gold))


def _check_crowd_suits(mechanism: Mechanism, preset: str, crowd: Crowd, order: Order | None) -> None:
    labels = crowd.labels
    excess = mechanism.too_large(len(labels.task), labels.workers, labels.classes)
    require(not excess, f"This batch is {excess} Split it, or merge classes.")

    name = f"The mechanism ({preset})"
    # An audit asks for its gold after it has drawn the tasks.
    if mechanism.needs_gold and not mechanism.reference.audits:
        require(len(crowd.gold.task), f"{name} needs gold. Give {option('gold')}, or choose another preset.")
    if any(reference.needs_features for reference in mechanism.references):
        require(
            crowd.features is not None,
            f"{name} trains a machine, which needs {option('features')} or {option('texts')}. Give one, or use the "
            "preset blend.",
        )
    if mechanism.score.ordered and order is None and labels.classes > 2:
        require(
            are_numbers(crowd.classes.names),
            f"{name} is for answers on a scale. List them from one end to the other with {option('order')}.",
        )
    if mechanism.orientation.needs_triples:
        require(labels.per_task.max() > 2, f"{name} needs tasks with three labels to orient by.")
