"""The mechanism and contract to apply to real labels, checked against what those labels can support."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simulator import limits
from simulator.arrays import Floats
from simulator.errors import require
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.contract import Contract
from simulator.mechanism.estimate import estimate_from_all
from simulator.mechanism.folds import Folds
from simulator.payroll.folds import folds_by_tasks
from simulator.payroll.prior import Prior, estimated_prior
from simulator.scenario.building import contract_from, mechanism_from
from simulator.scenario.consistency import check_choices
from simulator.scenario.draft import Draft, Overrides, read_overrides
from simulator.scenario.scenario import ScenarioSource, read_draft
from simulator.scenario.schema import Settings
from simulator.scenario.sources import shares_from
from simulator.scenario.validation import validate
from simulator.scenario.values import LEAST_PRIOR, ROUNDED
from simulator.tables.crowd.reading import Crowd
from simulator.world.labels import NO_GOLD, Gold

GivenPrior = float | Sequence[float]

DEFAULT_RULE = {"mechanism": {"preset": "blend"}}


@dataclass(frozen=True)
class PayRule:
    mechanism: Mechanism
    contract: Contract
    folds: Folds
    prior: Prior
    gold: Gold  # what the mechanism may know before any audit


def read_settings(scenario: ScenarioSource | None, overrides: Overrides | None) -> tuple[Draft, Settings]:
    """Only the seed and the mechanism matter here, so the scenario's world is never built."""
    draft = read_draft(DEFAULT_RULE if scenario is None else scenario).changed(read_overrides(overrides))
    settings = validate(draft)
    check_choices(draft, settings.mechanism)
    if settings.mechanism.correction == "oracle":
        raise draft.refuse("mechanism.correction", "real workers' true rates are unknown. Use estimated.")
    if mechanism_from(settings.mechanism, None).reference.audits and not settings.mechanism.gold:
        raise draft.refuse("mechanism.gold", "an audit needs a number of tasks to draw. Set it above 0, such as 40.")
    return draft, settings


def check_prior(prior: GivenPrior | None) -> None:
    shares = np.atleast_1d([] if prior is None else prior)
    numbers = shares.ndim == 1 and shares.dtype.kind in "fi"
    usable = numbers and ((shares >= LEAST_PRIOR) & (shares <= 1 - LEAST_PRIOR)).all()
    require(usable, f"--prior is the share of tasks that are positive, or in each class: between 0 and 1, not {prior}.")
    require(len(shares) < 2 or abs(shares.sum() - 1) <= ROUNDED, f"--prior: the shares sum to {shares.sum():g}, not 1.")


def given_prior(prior: GivenPrior, names: Sequence[str]) -> Floats:
    shares = shares_from(np.asarray(prior, dtype=float).tolist())
    require(
        len(shares) == len(names),
        f"The prior needs a share for each of the {len(names)} classes, in this order: {', '.join(names)}.",
    )
    return shares


def rule_for(crowd: Crowd, settings: Settings, prior: GivenPrior | None, min_labels: int | None) -> PayRule:
    chosen, labels = settings.mechanism, crowd.labels
    folds = folds_by_tasks(labels, chosen.folds)
    mechanism = replace(mechanism_from(chosen, None), folds=folds.count)
    _check(crowd, mechanism, f"The mechanism ({chosen.preset})")
    # Gold that could move an audit's chances would let whoever supplies it choose the tasks.
    gold = NO_GOLD if mechanism.reference.audits else crowd.gold
    if prior is None and isinstance(chosen.prior, float | list):
        prior = chosen.prior
    names, orientation = crowd.classes.names, mechanism.orientation
    if prior is None:
        found = estimated_prior(folds, names, labels, gold, orientation, settings.equilibrium.confidence)
    else:
        shares = given_prior(prior, names)
        found = Prior("given", shares, estimate_from_all(labels, shares, orientation, gold))
    contract = contract_from(chosen, mechanism, Contract(min_labels=limits.MIN_LABELS, few_labels="mean"))
    contract = replace(contract, min_labels=min_labels or contract.min_labels)
    return PayRule(replace(mechanism, prior=found.priced), contract, folds, found, gold)


def _check(crowd: Crowd, mechanism: Mechanism, name: str) -> None:
    labels = crowd.labels
    excess = mechanism.too_large(len(labels.task), labels.workers, labels.classes)
    require(not excess, f"This batch is {excess} Split it, or merge classes.")
    require(
        len(crowd.gold.task) or not mechanism.needs_gold or mechanism.reference.audits,
        f"{name} needs gold. Give --gold, or choose another preset.",
    )
    require(
        crowd.features is not None or not any(reference.needs_features for reference in mechanism.references),
        f"{name} trains a machine, which needs --features or --texts. Give one, or use the preset blend.",
    )
    require(
        labels.per_task.max() > 2 or not mechanism.orientation.needs_triples,
        f"{name} needs tasks with three labels to orient by.",
    )
