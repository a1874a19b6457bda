"""The principal's procedure: estimate, train, compare, score."""

from dataclasses import dataclass

import numpy as np

from simulator import limits
from simulator.arrays import Bools, Floats
from simulator.mechanism.estimate import Beliefs, estimate, told, uncorrected
from simulator.mechanism.facts import Facts
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import Learner
from simulator.mechanism.orientation import Orientation
from simulator.mechanism.references import Fallback, ReferenceRule, References
from simulator.mechanism.scorer import Scorer, lowest_scores, scorer_for
from simulator.mechanism.scores import Score
from simulator.mechanism.view import Knowledge, PrincipalView
from simulator.world.labels import Labels
from simulator.world.randomness import Luck


@dataclass(frozen=True, eq=False)
class Mechanism:
    reference: ReferenceRule
    score: Score
    fallback: Fallback
    orientation: Orientation
    learner: Learner
    l2: float
    prior: Floats | None  # [K], or [F, K] for each fold; None: estimated from triples
    correction: str
    folds: int
    gold: int  # how many gold tasks a batch has, or an audit may buy

    @property
    def needs_estimate(self) -> bool:
        return self.reference.needs_estimate or self.score.undoes_errors

    @property
    def substitute(self) -> ReferenceRule | None:
        """The reference that stands in when others' labels look uninformative."""
        return self.fallback.substitute if self.reference.needs_estimate and not self.score.undoes_errors else None

    @property
    def references(self) -> list[ReferenceRule]:
        return [self.reference] if self.substitute is None else [self.reference, self.substitute]

    @property
    def needs_gold(self) -> bool:
        return self.orientation.needs_gold or any(reference.needs_gold for reference in self.references)

    @property
    def clipped(self) -> bool:
        """Whether its scores have no useful floor, so that only what is above 0 is paid for."""
        return self.score.clipped or self.reference.audits

    def too_large(self, labels: int, workers: int, classes: int) -> str | None:
        """Why such a batch would not fit in memory, if it would not."""
        matrices = 2 * workers if self.score.per_worker else min(self.folds, workers)
        sizes = {"labels × classes": labels * classes, "workers × classes²": matrices * classes**2}
        over = [f"{name} is {size:,}" for name, size in sizes.items() if size > limits.LABEL_CELLS]
        return f"too large for memory: {over[0]}, over the limit of {limits.LABEL_CELLS:,}." if over else None


@dataclass(frozen=True)
class Assessment:
    estimated: Beliefs  # per fold, whatever the correction
    references: References
    scorer: Scorer
    fell_back: Bools  # [W]
    lowest: Floats  # [W]

    @property
    def scorable(self) -> Floats:
        """[W]: how many of each worker's labels count toward their score."""
        return self.scorer.facts.per_worker


def assess(
    mechanism: Mechanism,
    labels: Labels,
    folds: Folds,
    known: Knowledge,
    luck: Luck,
    true_confusion: Floats | None = None,
) -> Assessment:
    """Work out every worker's scorer. `true_confusion`, per fold, is for the oracle correction alone."""
    beliefs = estimated = estimate(labels, folds, mechanism.prior, mechanism.orientation, known.gold)
    if true_confusion is not None:
        beliefs = told(estimated, true_confusion)
    elif mechanism.correction == "none":
        beliefs = uncorrected(estimated)
    failed = ~beliefs.informative & mechanism.needs_estimate
    trains = ~failed | mechanism.fallback.trains
    view = PrincipalView(labels, folds, beliefs, known, mechanism.learner, mechanism.l2, mechanism.gold, trains, luck)
    rule, score = mechanism.reference, mechanism.score
    if mechanism.substitute is not None and failed.all() and rule.needs_features:
        references = mechanism.substitute.build(view)  # no machine is worth setting up
    else:
        references = ((score.undoes_errors and rule.with_errors) or rule.build)(view)
        failed |= references.failed
        if mechanism.substitute is not None and failed.any():
            references = references.replaced(failed[folds.fold], mechanism.substitute.build(view))
    fell_back = np.full(labels.workers, failed.all())
    fell_back[labels.worker] = failed[folds.fold]
    paid = ~fell_back | (mechanism.fallback.pays and not score.undoes_errors)
    facts = Facts(view, references)
    return Assessment(estimated, references, scorer_for(score, facts, paid), fell_back, lowest_scores(score, facts))
