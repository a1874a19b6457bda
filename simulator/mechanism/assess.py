"""The principal's procedure, for simulated and real workers alike: estimate, train, fall back and score.

Each worker is judged by the *others'* labels alone. Workers are split into F folds, usually one worker to a fold, and
a fold's others are all the workers outside it. Every step is done for all folds at once. So nothing that a worker
reports can change what that worker is compared with. The one exception is an audit, which `audit.py` explains.

Start at `assess`. docs/explanation/mechanism.md follows one worker through the same steps with numbers.
"""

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
    """The choices that the principal announces before any task is labelled."""

    reference: ReferenceRule  # what a report is compared with: a machine's answer, a peer's label or gold
    score: Score  # what a report earns against its reference
    fallback: Fallback  # what to do when the others' labels look like noise
    orientation: Orientation  # how to notice that the others all swap their answers, such as "cat" with "dog"
    learner: Learner  # the kind of classifier that the machine is
    l2: float  # the penalty on the machine's weights
    prior: Floats | None  # each class's share: [K], or [F, K] for each fold. None estimates it from the labels
    correction: str  # where the error rates come from: "estimated", "oracle" or "none"
    folds: int  # the most folds that the workers are split into
    gold: int  # how many gold tasks a batch has, or an audit may buy

    @property
    def needs_estimate(self) -> bool:
        """Whether the reference or the score rests on the others' error rates."""
        return self.reference.needs_estimate or self.score.undoes_errors

    @property
    def substitute(self) -> ReferenceRule | None:
        """The reference that stands in when the others' labels look like noise, if there is one."""
        # A score that undoes the reference's errors has nothing to work with then, whatever the reference is.
        if self.score.undoes_errors or not self.reference.needs_estimate:
            return None
        return self.fallback.substitute

    @property
    def references(self) -> list[ReferenceRule]:
        """Every reference that this mechanism may use."""
        if self.substitute is None:
            return [self.reference]
        return [self.reference, self.substitute]

    @property
    def needs_gold(self) -> bool:
        return self.orientation.needs_gold or any(reference.needs_gold for reference in self.references)

    @property
    def default_threshold(self) -> float | None:
        """The threshold of a scenario that names none. It is 0 where scores can fall far below that."""
        can_fall_far = self.score.clipped or self.reference.audits
        return 0.0 if can_fall_far else None

    def too_large(self, labels: int, workers: int, classes: int) -> str | None:
        """Say why a batch of this size would not fit in memory, or return None if it would."""
        # A per-worker score keeps a K × K table for each half of each worker's labels. Otherwise each fold has one.
        tables = 2 * workers if self.score.per_worker else min(self.folds, workers)
        sizes = {"labels × classes": labels * classes, "workers × classes²": tables * classes**2}
        for name, size in sizes.items():
            if size > limits.LABEL_CELLS:
                return f"too large for memory: {name} is {size:,}, over the limit of {limits.LABEL_CELLS:,}."
        return None


@dataclass(frozen=True)
class Assessment:
    """What the principal has worked out about a batch, before scoring the reports that were made."""

    estimated: Beliefs  # what each fold's others' labels showed, even if the correction then ignored it
    references: References  # what each label is compared with
    scorer: Scorer  # gives each worker's score for any reports that they might have made
    fell_back: Bools  # [W]: whether the fallback decided this worker's score
    lowest: Floats  # [W]: the lowest score that this worker could have got

    @property
    def scorable(self) -> Floats:
        """How many of each worker's labels [W] count toward their score."""
        return self.scorer.facts.per_worker


def assess(
    mechanism: Mechanism,
    labels: Labels,
    folds: Folds,
    known: Knowledge,
    luck: Luck,
    true_confusion: Floats | None = None,
) -> Assessment:
    """Work out how each worker's reports will be scored.

    `known` holds what the principal has besides the labels, such as features and gold. `luck` gives the principal's
    random numbers. Only an experiment in which the principal is told the error rates gives a `true_confusion`.
    """
    # 1. Estimate the others' error rates, from how often they agree with each other on shared tasks.
    estimated = estimate(labels, folds, mechanism.prior, mechanism.orientation, known.gold)
    beliefs = _beliefs_to_act_on(mechanism, estimated, true_confusion)
    is_noise = ~beliefs.informative & mechanism.needs_estimate  # [F]

    # 2. Find each label's reference. In Liu and Chen's mechanism that means training a machine on the others'
    # labels, corrected for those error rates, and asking it about the label's task.
    view = PrincipalView(
        labels=labels,
        folds=folds,
        beliefs=beliefs,
        known=known,
        learner=mechanism.learner,
        l2=mechanism.l2,
        gold_budget=mechanism.gold,
        trains=~is_noise | mechanism.fallback.trains,
        luck=luck,
    )
    rule = _reference_rule(mechanism, is_noise)
    references = _build_references(rule, mechanism.score, view)

    # 3. Fall back in the folds where the others' labels, or the references made from them, say nothing. A fallback
    # does one of three things: it substitutes another reference, gives a score of 0, or carries on regardless.
    fold_falls_back = is_noise | references.failed  # [F]
    if rule is mechanism.reference:  # Otherwise step 2 has already given every fold the substitute.
        references = _with_substitute(mechanism, references, view, fold_falls_back)
    worker_falls_back = _for_each_worker(fold_falls_back, labels, folds)  # [W]
    is_paid = _who_is_paid(mechanism, worker_falls_back)  # [W]

    # 4. Score: work out what each report that a worker could have made would score against their references.
    facts = Facts(view, references)  # all that a score's formula may use
    scorer = scorer_for(mechanism.score, facts, is_paid)
    return Assessment(estimated, references, scorer, worker_falls_back, lowest_scores(mechanism.score, facts))


def _beliefs_to_act_on(mechanism: Mechanism, estimated: Beliefs, true_confusion: Floats | None) -> Beliefs:
    """Use the estimate, except in two experiments: being told the true error rates, and correcting nothing."""
    if true_confusion is not None:
        return told(estimated, true_confusion)
    if mechanism.correction == "none":
        return uncorrected(estimated)
    return estimated


def _reference_rule(mechanism: Mechanism, is_noise: Bools) -> ReferenceRule:
    """Go straight to the substitute if every fold will fall back, since no machine is then worth setting up."""
    if mechanism.substitute is not None and mechanism.reference.needs_features and is_noise.all():
        return mechanism.substitute
    return mechanism.reference


def _build_references(rule: ReferenceRule, score: Score, view: PrincipalView) -> References:
    """Build the references, with an estimate of their own error rates if the score needs to undo those."""
    if score.undoes_errors and rule.with_errors is not None:
        return rule.with_errors(view)
    return rule.build(view)


def _with_substitute(
    mechanism: Mechanism, references: References, view: PrincipalView, falls_back: Bools
) -> References:
    """Give the fallback's reference, if it has one, to every label in the folds that fall back."""
    if mechanism.substitute is None or not falls_back.any():
        return references
    label_falls_back = falls_back[view.folds.fold]  # [L]
    return references.replaced(label_falls_back, mechanism.substitute.build(view))


def _for_each_worker(falls_back: Bools, labels: Labels, folds: Folds) -> Bools:
    """Turn a flag for each fold [F] into one for each worker [W]. A worker with no labels has it if all folds do."""
    fell_back = np.full(labels.workers, falls_back.all())
    fell_back[labels.worker] = falls_back[folds.fold]
    return fell_back


def _who_is_paid(mechanism: Mechanism, fell_back: Bools) -> Bools:
    """Say whose reports are scored [W]. Every other worker scores 0."""
    if mechanism.fallback.pays and not mechanism.score.undoes_errors:
        return np.ones_like(fell_back)
    return ~fell_back
