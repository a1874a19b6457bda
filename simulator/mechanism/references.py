"""What a worker's label is compared with."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import (
    Bools,
    Floats,
    Ints,
    bounded,
    exactly_summable,
    likeliest,
    one_hot,
    pick,
    ratio,
    row_totals,
    shares_of,
    tally,
)
from simulator.mechanism.audit import audited_truth
from simulator.mechanism.confusion import inverse_of
from simulator.mechanism.estimate import agree_beyond_chance
from simulator.mechanism.moments import Moments
from simulator.mechanism.train import train_on_all
from simulator.mechanism.view import PrincipalView
from simulator.registry import Part, Registry


@dataclass(frozen=True)
class References:
    """For each label. The two shares are worked out only for the scores that ask."""

    votes: Floats  # [L, K]
    count: Floats  # [L]: their sum. A label with none cannot be scored
    share: Callable[[], Floats]  # [L, K]: how common each class is among references
    machine: Ints | None = None  # [L]: the classifier's own answers, where there is one
    elsewhere: Callable[[], Floats] | None = None  # [L, K]: what the same peers say on their other tasks
    inverse: Floats | None = None  # [F, K, K]: undoes the references' own errors, where those were estimated
    failed: Bools | bool = False  # [F]: where they were found to say nothing
    unbiased_only: bool = False  # right on average, but no shares: votes may be negative

    def replaced(self, mask: Bools, other: "References") -> "References":
        return replace(
            self,
            votes=np.where(mask[:, None], other.votes, self.votes),
            count=np.where(mask, other.count, self.count),
            share=lambda: np.where(mask[:, None], other.share(), self.share()),
            machine=None if self.machine is None else np.where(mask, other.votes.argmax(axis=1), self.machine),
        )


def single(answers: Ints, classes: int, share: Callable[[], Floats], machine: Ints | None = None) -> References:
    return References(one_hot(answers, classes), np.ones(len(answers)), share, machine)


def by_task(view: PrincipalView, votes: Floats, machine: Ints | None = None) -> References:
    """The same references for everyone, from votes [T, K]."""
    own, share = pick(votes, view.labels.task), shares_of(votes.sum(axis=0))
    return References(own, own.sum(axis=1), lambda: np.broadcast_to(share, own.shape), machine)


def _machine(view: PrincipalView) -> References:
    machines, folds = view.machines(), view.folds
    answers = likeliest(machines.on_own(folds))
    return single(answers, view.labels.classes, lambda: pick(machines.answer_shares(), folds.fold), answers)


def _machine_with_errors(view: PrincipalView) -> References:
    """Each half of the tasks is judged by a machine trained on the other half, since a machine looks better than it
    is on the labels that trained it. Others' labels on those same tasks then show its errors."""
    labels, folds, beliefs, classes = view.labels, view.folds, view.beliefs, view.labels.classes
    answers, joint = np.empty(len(labels.task), dtype=int), np.zeros((folds.count, classes, classes))
    halves = [view.machines(labels.task % 2 != half) for half in (0, 1)]
    said = np.empty(labels.tasks, dtype=int)
    for fold, own in enumerate(folds.members):
        for half, machines in enumerate(halves):
            said[half::2] = likeliest(machines.logits(fold, np.arange(half, labels.tasks, 2)))
        answers[own] = said[labels.task[own]]
        joint[fold] = row_totals(said, labels.counts, classes).T - tally(
            joint.shape[1:], labels.value[own], answers[own]
        )
    joint = ratio(joint, folds.size_of_others[:, None, None])  # [F, label, the machine's answer]
    by_truth = np.maximum(beliefs.targets.mT @ joint, 1e-9)
    sound = agree_beyond_chance(Moments(folds.size_of_others, beliefs.meaning.mT @ joint))
    found = single(answers, classes, lambda: pick(joint.sum(axis=1), folds.fold), answers)
    inverse = inverse_of(np.where(sound[:, None, None], shares_of(by_truth), np.eye(classes)), beliefs.prior)
    return replace(found, inverse=inverse, failed=~sound)


def _peer(view: PrincipalView) -> References:
    labels, folds = view.labels, view.folds
    count = labels.per_task[labels.task] - 1

    def share() -> Floats:
        return view.unpermuted(pick(shares_of(folds.others(labels.one_hot)), folds.fold))

    def elsewhere() -> Floats:
        rest = pick(row_totals(labels.worker, labels.one_hot, labels.workers), labels.worker) - labels.one_hot
        # A peer with no other task shows nothing beyond chance, so their one answer stands in.
        habit = exactly_summable(shares_of(rest + labels.one_hot * (labels.per_worker == 1)[labels.worker, None]))
        on_task = pick(row_totals(labels.task, habit, labels.tasks), labels.task) - habit
        return view.unpermuted(ratio(on_task, count[:, None]))

    return References(view.unpermuted(labels.peers()), count, share, elsewhere=elsewhere)


def _peer_with_errors(view: PrincipalView) -> References:
    return replace(_peer(view), inverse=view.beliefs.inverse)


def _blend(view: PrincipalView) -> References:
    folds, beliefs, labels = view.folds, view.beliefs, view.labels
    machines = None if view.known.features is None else view.machines()
    evidence = beliefs.meaning @ np.log(bounded(beliefs.confusion)).mT
    alone, together = np.empty((2, len(labels.task)), dtype=int)
    for span, some in folds.blocks():
        logits = pick(np.log(beliefs.prior), some.fold) if machines is None else machines.on_own(some)
        alone[span], together[span] = likeliest(logits), likeliest(logits + some.times(labels.peers(span), evidence))
    count = np.minimum(labels.per_task[labels.task] - 1, 1) if machines is None else np.ones(len(labels.task))
    votes, machine = one_hot(np.where(count, together, -1), labels.classes), None if machines is None else alone

    def share() -> Floats:
        # Among the worker's own references: on other tasks this worker is one of the peers.
        return pick(shares_of(row_totals(labels.worker, votes, labels.workers)), labels.worker)

    return References(votes, count, share, machine)


def _gold(view: PrincipalView) -> References:
    return by_task(view, one_hot(view.known.gold.by_task(view.labels.tasks), view.labels.classes))


def _gold_machine(view: PrincipalView) -> References:
    gold, classes = view.known.gold, view.labels.classes
    answers = likeliest(train_on_all(view.design, gold.task, one_hot(gold.truth, classes), view.learner, view.l2))
    return by_task(view, one_hot(answers, classes), answers[view.labels.task])


def _audited(view: PrincipalView) -> References:
    # The share must not depend on the audit, or a score that uses it would not be linear in the reference.
    votes, share = pick(audited_truth(view), view.labels.task), lambda: pick(view.beliefs.prior, view.folds.fold)
    return References(votes, np.ones(len(votes)), share, unbiased_only=True)


def _contrarian(view: PrincipalView) -> References:
    classes = view.labels.classes
    answers = (classes - 1 - view.folds.others(view.labels.one_hot)[:, ::-1].argmin(axis=1))[view.folds.fold]
    return single(answers, classes, lambda: one_hot(answers, classes), answers)


@dataclass(frozen=True)
class ReferenceRule(Part):
    """Its description completes "Your answers are compared with …"."""

    build: Callable[[PrincipalView], References]
    with_errors: Callable[[PrincipalView], References] | None = None  # also estimates the references' own errors
    needs_estimate: bool = False
    needs_gold: bool = False
    needs_features: bool = False
    needs_peers: bool = False
    shares_gold: bool = False  # every worker labels every gold task
    audits: bool = False  # gold is bought afterwards; votes are unbiased but leave [0, 1], so scores are clipped


REFERENCES = Registry(
    "reference",
    {
        "machine": ReferenceRule(
            "a model trained on the other workers' answers",
            _machine,
            _machine_with_errors,
            needs_estimate=True,
            needs_features=True,
        ),
        "peer": ReferenceRule("other workers' answers to the same tasks", _peer, _peer_with_errors, needs_peers=True),
        "blend": ReferenceRule(
            "a best guess from other workers' answers and a model trained on them", _blend, needs_estimate=True
        ),
        "gold": ReferenceRule("known answers on hidden test tasks", _gold, needs_gold=True),
        "gold_machine": ReferenceRule(
            "a model trained on tasks with known answers", _gold_machine, needs_gold=True, needs_features=True
        ),
        "shared_gold": ReferenceRule(
            "known answers on hidden test tasks that every worker gets", _gold, needs_gold=True, shares_gold=True
        ),
        "audited": ReferenceRule(
            "a model's guess, corrected by experts' answers on tasks drawn at random afterwards",
            _audited,
            needs_gold=True,
            needs_features=True,
            audits=True,
        ),
    },
)


@dataclass(frozen=True)
class Fallback(Part):
    """Its description completes "If the others' answers look like noise, …"."""

    substitute: ReferenceRule | None = None
    pays: bool = True

    @property
    def trains(self) -> bool:
        return self.pays and self.substitute is None


FALLBACKS = Registry(
    "fallback",
    {
        "contrarian": Fallback(
            "the reference is the answer that they gave least often", ReferenceRule("the rarest answer", _contrarian)
        ),
        "no_bonus": Fallback("the score is 0", pays=False),
        "uncorrected": Fallback("they are used as they stand"),
        "gold_machine": Fallback(
            "the reference is a model trained on tasks with known answers", REFERENCES["gold_machine"]
        ),
    },
)
