"""The principal's procedure: estimate, train, compare, score."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.mechanism.estimate import Beliefs, estimate, told, uncorrected
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import Learner
from simulator.mechanism.references import Evidence, Fallback, Reference, References
from simulator.mechanism.scores import Facts, Score
from simulator.mechanism.tariff import Tariff, lowest_scores, tariff_for
from simulator.world.labels import Gold


@dataclass(frozen=True)
class Mechanism:
    reference: Reference
    score: Score
    fallback: Fallback
    learner: Learner
    l2: float
    prior: float | None  # None: estimated from triples
    correction: str
    orientation: str
    folds: int

    @property
    def needs_estimate(self) -> bool:
        return self.reference.needs_estimate or self.score.corrects_peer

    @property
    def substitute(self) -> Reference | None:
        """The reference that stands in when others' labels look uninformative."""
        return self.fallback.substitute if self.reference.needs_estimate else None

    @property
    def references(self) -> list[Reference]:
        return [self.reference] if self.substitute is None else [self.reference, self.substitute]

    @property
    def needs_gold(self) -> bool:
        return self.orientation == "gold" or any(reference.needs_gold for reference in self.references)


@dataclass(frozen=True)
class Assessment:
    estimated: Beliefs  # per fold, whatever the correction
    references: References
    tariff: Tariff
    fell_back: Bools  # per worker
    lowest: Floats  # per worker


def assess(
    mechanism: Mechanism,
    folds: Folds,
    features: Floats | None,
    gold: Gold,
    rng: np.random.Generator,
    true_rates: tuple[Floats, Floats] | None = None,
) -> Assessment:
    """Work out every worker's tariff. `true_rates`, per fold, is for the oracle correction alone."""
    beliefs = estimated = estimate(folds, mechanism.prior, mechanism.orientation, gold)
    if true_rates is not None:
        beliefs = told(estimated, *true_rates)
    elif mechanism.correction == "none":
        beliefs = uncorrected(estimated)
    failed = ~beliefs.informative & mechanism.needs_estimate
    trains = ~failed | mechanism.fallback.trains
    evidence = Evidence(folds, beliefs, features, gold, mechanism.learner, mechanism.l2, trains, rng)
    references = mechanism.reference.build(evidence)
    if mechanism.substitute is not None and failed.any():
        references = references.replaced(failed[folds.of_label], mechanism.substitute.build(evidence))
    fell_back = np.resize(failed, folds.labels.workers)
    paid = ~fell_back | (mechanism.fallback.pays and not mechanism.score.corrects_peer)
    facts = Facts(folds, beliefs, references)
    tariff = tariff_for(mechanism.score, facts, paid, rng)
    return Assessment(estimated, references, tariff, fell_back, lowest_scores(mechanism.score, facts))
