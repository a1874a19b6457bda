"""What a worker's label is compared with (docs/reference/mechanisms.md, "References").

A label's *references* stand in for the truth of its task. They may be a machine's answer, other workers' labels, or
gold. A *fallback* says what to do instead when the other workers' labels look like noise.

A worker's own reports never move their references, so nobody can gain by steering what they are compared with. The
one exception is an audit, under which reports can move the references but not their mean.
"""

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
from simulator.world.labels import Labels

_NO_ANSWER = -1  # Its one-hot row is all zeros, so it casts no vote.
_PEERS_THAT_SETTLE = 3  # A judgement: nobody can be told that they erred in agreeing with this many unanimous peers.
_LEAST_JOINT_SHARE = 1e-9  # A corrected share can come out negative, and is then raised to this.


@dataclass(frozen=True)
class References:
    """Every label's references, as votes for each class.

    A machine that answers 1 gives the votes (0, 1). Three peers who answer 0, 1 and 1 give (1, 2).
    `share` and `elsewhere` are functions, because they take time and only some scores ask for them.
    """

    votes: Floats  # [L, K]
    count: Floats  # [L]: the sum of a label's votes; a label with none cannot be scored
    share: Callable[[], Floats]  # [L, K]: how common each class is among references in general
    machine: Ints | None = None  # [L]: the classifier's own answers, where there is one
    elsewhere: Callable[[], Floats] | None = None  # [L, K]: what the same peers say on their other tasks
    inverse: Floats | None = None  # [F, reference, truth]: undoes the references' own errors, if they were estimated
    failed: Bools | bool = False  # [F]: whether the references were found to say nothing about the truth
    unbiased_only: bool = False  # whether the votes are right only on average, and so may be negative

    def replaced(self, mask: Bools, other: "References") -> "References":
        """These references, with the other ones in their place for the labels that `mask` [L] picks."""
        machine = self.machine
        if machine is not None:
            machine = np.where(mask, other.votes.argmax(axis=1), machine)
        return replace(
            self,
            votes=np.where(mask[:, None], other.votes, self.votes),
            count=np.where(mask, other.count, self.count),
            share=lambda: np.where(mask[:, None], other.share(), self.share()),
            machine=machine,
        )


def by_task(view: PrincipalView, votes: Floats, machine: Ints | None = None) -> References:
    """References that are the same for every worker on a task, from each task's votes [T, K]."""
    label_votes = pick(votes, view.labels.task)
    shares = shares_of(votes.sum(axis=0))
    return References(
        votes=label_votes,
        count=label_votes.sum(axis=1),
        share=lambda: np.broadcast_to(shares, label_votes.shape),
        machine=machine,
    )


def _from_machine_answers(answers: Ints, classes: int, share: Callable[[], Floats]) -> References:
    """References with one vote for each label, which goes to the machine's answer [L]."""
    return References(votes=one_hot(answers, classes), count=np.ones(len(answers)), share=share, machine=answers)


def _machine(view: PrincipalView) -> References:
    """Liu and Chen's reference: the answer of a classifier trained on the other workers' corrected labels."""
    machines = view.machines()
    answers = likeliest(machines.held_out_logits(view.folds))

    def share() -> Floats:
        return pick(machines.answer_shares(), view.folds.fold)

    return _from_machine_answers(answers, view.labels.classes, share)


def _machine_with_errors(view: PrincipalView) -> References:
    """A machine's answers, together with an estimate of the machine's own confusion matrix M.

    The others' labels are compared with the machine's answers on the same tasks. Correcting the labels' side of those
    joint shares by T⁻¹ gives the joint shares of the truth and the machine's answer, whose rows scale to M.
    """
    folds = view.folds
    beliefs = view.beliefs
    classes = view.labels.classes
    answers, counts = _answers_across_halves(view)
    with_labels = ratio(counts, folds.size_of_others[:, None, None])  # [F, label, the machine's answer]
    with_truth = np.maximum(beliefs.targets.mT @ with_labels, _LEAST_JOINT_SHARE)  # [F, truth, the machine's answer]
    informative = agree_beyond_chance(Moments(folds.size_of_others, beliefs.meaning.mT @ with_labels))
    machine_confusion = np.where(informative[:, None, None], shares_of(with_truth), np.eye(classes))

    def share() -> Floats:
        return pick(with_labels.sum(axis=1), folds.fold)

    references = _from_machine_answers(answers, classes, share)
    return replace(references, inverse=inverse_of(machine_confusion, beliefs.prior), failed=~informative)


def _answers_across_halves(view: PrincipalView) -> tuple[Ints, Floats]:
    """Answer the even tasks by machines trained on the odd ones, and the odd tasks by those trained on the even ones.

    A machine looks better than it is on the labels that trained it, so its errors must be measured on others. This
    returns each label's reference [L], and the counts [F, label, the machine's answer] over each fold's others.
    """
    labels = view.labels
    classes = labels.classes
    machines_for_half = [view.machines(among=labels.task % 2 != half) for half in (0, 1)]
    answers = np.empty(len(labels.task), dtype=int)
    counts = np.zeros((view.folds.count, classes, classes))
    answer_by_task = np.empty(labels.tasks, dtype=int)
    for fold, members in enumerate(view.folds.members):
        for half, machines in enumerate(machines_for_half):
            tasks_in_half = np.arange(half, labels.tasks, 2)
            answer_by_task[half::2] = likeliest(machines.logits(fold, tasks_in_half))
        answers[members] = answer_by_task[labels.task[members]]
        over_all_labels = row_totals(answer_by_task, labels.counts, classes).T
        over_members = tally((classes, classes), labels.value[members], answers[members])
        counts[fold] = over_all_labels - over_members
    return answers, counts


def _peer(view: PrincipalView) -> References:
    """Every other label on the same task casts one vote, as in classic peer prediction."""
    labels = view.labels
    peer_count = labels.per_task[labels.task] - 1

    def share() -> Floats:
        among_others = shares_of(view.folds.others(labels.one_hot))
        return view.unpermuted(pick(among_others, view.folds.fold))

    def elsewhere() -> Floats:
        habits = _shares_on_other_tasks(labels)
        habits_on_task = pick(row_totals(labels.task, habits, labels.tasks), labels.task)
        habits_of_peers = habits_on_task - habits
        return view.unpermuted(ratio(habits_of_peers, peer_count[:, None]))

    return References(view.unpermuted(labels.peers()), peer_count, share, elsewhere=elsewhere)


def _shares_on_other_tasks(labels: Labels) -> Floats:
    """For each label, how often its worker gave each answer on their other tasks [L, K]."""
    counts_by_worker = row_totals(labels.worker, labels.one_hot, labels.workers)
    on_other_tasks = pick(counts_by_worker, labels.worker) - labels.one_hot
    # Matching a peer with no other task shows nothing beyond chance, so that peer's one answer stands in.
    is_only_label = (labels.per_worker == 1)[labels.worker, None]
    return exactly_summable(shares_of(on_other_tasks + labels.one_hot * is_only_label))


def _peer_with_errors(view: PrincipalView) -> References:
    """Peers are the others, so their confusion matrix is the one that has already been estimated."""
    return replace(_peer(view), inverse=view.beliefs.inverse)


def _blend(view: PrincipalView) -> References:
    """The gold where it is known, and elsewhere the likeliest class given the machine and the peers on the task.

    By Bayes' rule, the class j maximises  logit[j] + Σ over peers of log T[j, the peer's label].  The logit is the
    machine's. With no features it is the logarithm of the prior, and then a label needs a peer or gold to be scored.
    The prior knows nothing of the task, so it never overrules three or more peers who all agree.
    """
    labels = view.labels
    beliefs = view.beliefs
    machines = None if view.known.features is None else view.machines()
    log_likelihood = beliefs.meaning @ np.log(bounded(beliefs.confusion)).mT  # [F, label, truth]
    without_peers = np.empty(len(labels.task), dtype=int)
    with_peers = np.empty(len(labels.task), dtype=int)
    for span, block in view.folds.blocks():
        logits = pick(np.log(beliefs.prior), block.fold) if machines is None else machines.held_out_logits(block)
        without_peers[span] = likeliest(logits)
        with_peers[span] = likeliest(logits + block.times(labels.peers(span), log_likelihood))

    answers = with_peers if machines is not None else _with_unanimous_peers(view, with_peers)
    if len(view.known.gold.task):
        truth = view.known.gold.by_task(labels.tasks)[labels.task]
        answers = np.where(truth >= 0, truth, answers)
    votes = one_hot(answers, labels.classes)

    def share() -> Floats:
        # Only the worker's own references are counted, because the worker's reports move those of other workers.
        votes_by_worker = row_totals(labels.worker, votes, labels.workers)
        return pick(shares_of(votes_by_worker), labels.worker)

    count = np.asarray(answers != _NO_ANSWER, dtype=float)
    return References(votes, count, share, machine=None if machines is None else without_peers)


def _with_unanimous_peers(view: PrincipalView, answers: Ints) -> Ints:
    """Replace the answers [L] by that of enough peers who all agree, and by no answer where there is no peer."""
    labels = view.labels
    peers = labels.per_task[labels.task] - 1
    # Three or more peers who agree outnumber the worker, so theirs is the task's commonest label.
    commonest = labels.counts.argmax(axis=1)[labels.task]
    peers_giving_it = labels.counts.max(axis=1)[labels.task] - (labels.value == commonest)
    is_settled = (peers >= _PEERS_THAT_SETTLE) & (peers_giving_it == peers)
    if view.beliefs.permuted.any():
        commonest = view.beliefs.permutation[view.folds.fold, commonest]
    return np.where(peers > 0, np.where(is_settled, commonest, answers), _NO_ANSWER)


def _gold(view: PrincipalView) -> References:
    """The truth, on gold tasks. Labels on other tasks get no vote, and are not scored."""
    truth = view.known.gold.by_task(view.labels.tasks)
    return by_task(view, one_hot(truth, view.labels.classes))


def _gold_machine(view: PrincipalView) -> References:
    """The answer of one classifier that was trained on the gold alone, and so owes nothing to any worker."""
    gold = view.known.gold
    classes = view.labels.classes
    logits = train_on_all(view.design, gold.task, one_hot(gold.truth, classes), view.learner, view.l2)
    answers = likeliest(logits)
    return by_task(view, one_hot(answers, classes), machine=answers[view.labels.task])


def _audited(view: PrincipalView) -> References:
    """An unbiased guess at the truth, from gold that is bought after the labels are in. See audit.py."""
    votes = pick(audited_truth(view), view.labels.task)

    def share() -> Floats:
        # The share must not depend on the audit, or a score that uses it would not be linear in the reference.
        return pick(view.beliefs.prior, view.folds.fold)

    return References(votes, np.ones(len(votes)), share, unbiased_only=True)


def _contrarian(view: PrincipalView) -> References:
    """The answer that the others gave least often, so that a crowd gains nothing by all giving one answer."""
    classes = view.labels.classes
    counts = view.folds.others(view.labels.one_hot)  # [F, K]
    # Searching from the end gives a tie to the last class.
    rarest = classes - 1 - counts[:, ::-1].argmin(axis=1)
    answers = rarest[view.folds.fold]
    return _from_machine_answers(answers, classes, share=lambda: one_hot(answers, classes))


@dataclass(frozen=True)
class ReferenceRule(Part):
    """A way to build references. Its description completes "Your answers are compared with …"."""

    build: Callable[[PrincipalView], References]
    # This builds them with an estimate of their own errors, for a score that undoes those errors.
    with_errors: Callable[[PrincipalView], References] | None = None
    needs_estimate: bool = False  # It uses the crowd's estimated confusion, and falls back without one.
    needs_gold: bool = False
    needs_features: bool = False
    needs_peers: bool = False
    shares_gold: bool = False  # Every worker labels every gold task.
    audits: bool = False  # Gold is bought afterwards. Votes then leave [0, 1], so scores are clipped.


REFERENCES = Registry(
    "reference",
    {
        "machine": ReferenceRule(
            "a model trained on the other workers' answers",
            _machine,
            with_errors=_machine_with_errors,
            needs_estimate=True,
            needs_features=True,
        ),
        "peer": ReferenceRule(
            "other workers' answers to the same tasks",
            _peer,
            with_errors=_peer_with_errors,
            needs_peers=True,
        ),
        "blend": ReferenceRule(
            "the known answer if there is one, or else a best guess from other workers' answers and a model trained "
            "on them",
            _blend,
            needs_estimate=True,
        ),
        "gold": ReferenceRule(
            "known answers on hidden test tasks",
            _gold,
            needs_gold=True,
        ),
        "gold_machine": ReferenceRule(
            "a model trained on tasks with known answers",
            _gold_machine,
            needs_gold=True,
            needs_features=True,
        ),
        "shared_gold": ReferenceRule(
            "known answers on hidden test tasks that every worker gets",
            _gold,
            needs_gold=True,
            shares_gold=True,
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
    """What to do without an estimate. Its description completes "If the others' answers look like noise, …"."""

    substitute: ReferenceRule | None = None  # the reference that stands in for the usual one, if any does
    pays: bool = True  # If this is False, the worker scores 0.

    @property
    def trains(self) -> bool:
        """Whether a fold that falls back still uses its own machine."""
        return self.pays and self.substitute is None


FALLBACKS = Registry(
    "fallback",
    {
        "contrarian": Fallback(
            "the reference is the answer that they gave least often",
            substitute=ReferenceRule("the rarest answer", _contrarian),
        ),
        "no_bonus": Fallback("the score is 0", pays=False),
        "uncorrected": Fallback("they are used as they stand"),
        "gold_machine": Fallback(
            "the reference is a model trained on tasks with known answers",
            substitute=REFERENCES["gold_machine"],
        ),
    },
)
