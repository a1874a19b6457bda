"""Who copies a model's answers, or a colleague's.

Agreement alone shows nothing, since good workers agree. Copiers also share their mistakes. So workers whose answers
are nearly another's are only suspects, and everyone else is a witness to what each task seemed to be and how hard it
was. A suspect is flagged when "copies the source" explains the two far better than "each worked alone", however
skilled each may be. Suspects never testify, so they gain nothing by being the majority. But where a task has no
witness, copiers cannot be told from workers who are all right.
"""

from dataclasses import dataclass

import numpy as np

from simulator.answers.lookalikes import Pairs, groups_of, pairs_of_workers, pairs_with_model
from simulator.answers.skills import fit_skills, habits_of
from simulator.answers.witnesses import background_for_each, sample_by_worker, testimony
from simulator.arrays import Bools, Floats, Ints, likeliest, ratio, tally, totals
from simulator.world.labels import Labels

# The chance of a false flag in a whole job, for each kind of flag. It is nominal, since the witnesses are estimated.
_FALSE_ALARM = 0.01
# A suspect differs from the source at most this often, as a share of what chance would give. A loose tolerance finds
# noisy copiers, and a tight one leaves witnesses even where all good workers look alike. The values are judgements,
# checked by benchmarks/copiers.py.
_TOLERANCES = (0.35, 0.15, 0.03)
_NONE = -1  # stands for no answer, or for no group


@dataclass(frozen=True)
class Copying:
    """Flags [W]. Answers do not show who copied whom, so `of_worker` names both. It leaves out those `of_model`."""

    of_model: Bools
    of_worker: Bools


@dataclass(frozen=True)
class _SideBySide:
    """Arrays [N] of what a suspect and their source said of a task. What either said alone shows their skill."""

    task: Ints
    worker: Ints
    own_answer: Ints
    source_answer: Ints


def find_copiers(labels: Labels, model_answer: Ints | None, *, subjective: bool = False) -> Copying:
    """`model_answer` [T] is −1 where it is not known.

    In a `subjective` job, workers who share a view also seem to share mistakes, so nobody is said to copy a colleague.
    """
    if model_answer is None:
        model_answer = np.full(labels.tasks, _NONE)
    habits = habits_of(labels)
    with_model = pairs_with_model(labels, model_answer, habits)
    with_colleague = pairs_of_workers(labels, habits)

    of_model = np.zeros(labels.workers, dtype=bool)
    of_worker = np.zeros(labels.workers, dtype=bool)
    for tolerance in _TOLERANCES:
        near_model = np.isin(np.arange(labels.workers), with_model.first[with_model.distance <= tolerance])
        group = groups_of(with_colleague, tolerance, labels.workers)
        near_colleague = group != _NONE
        is_witness = ~(near_model | near_colleague | of_model | of_worker)
        if not is_witness.any():
            continue

        is_suspect = near_model & ~of_model
        if is_suspect.any():
            answers = _beside_model(labels, is_suspect, model_answer)
            of_model |= _evidence_of_copying(labels, answers, is_witness) > _evidence_needed(with_model)

        is_suspect = near_colleague & ~of_model & ~of_worker
        if is_suspect.any() and not subjective:
            answers = _beside_group(labels, is_suspect, np.where(of_model, _NONE, group))
            of_worker |= _evidence_of_copying(labels, answers, is_witness) > _evidence_needed(with_colleague)
    return Copying(of_model, of_worker & ~of_model)


def _evidence_needed(pairs: Pairs) -> float:
    """An honest pair's likelihood ratio passes x with a chance under about 1 / x, and each pair has several tries."""
    tries = len(pairs.first) * len(_TOLERANCES)
    return float(np.log(tries / _FALSE_ALARM))


def _beside_model(labels: Labels, is_suspect: Bools, model_answer: Ints) -> _SideBySide:
    """The suspects' labels, and for each suspect some of the model's answers to tasks that they did not label."""
    their_rows = np.flatnonzero(is_suspect[labels.worker])
    rows = sample_by_worker(labels, their_rows, is_shared=model_answer[labels.task[their_rows]] != _NONE)

    model_tasks = np.random.default_rng(0).permutation(np.flatnonzero(model_answer != _NONE))
    background = model_tasks[: background_for_each(is_suspect)]
    # A pair of a worker and a task is coded as worker × T + task.
    offered = np.flatnonzero(is_suspect)[:, None] * labels.tasks + background
    labelled = labels.worker[their_rows].astype(np.int64) * labels.tasks + labels.task[their_rows]
    unlabelled = np.setdiff1d(offered.ravel(), labelled, assume_unique=True)
    other_worker, other_task = np.divmod(unlabelled, labels.tasks)

    task = np.concatenate([labels.task[rows], other_task])
    return _SideBySide(
        task=task,
        worker=np.concatenate([labels.worker[rows], other_worker]),
        own_answer=np.concatenate([labels.value[rows], np.full(len(other_task), _NONE)]),
        source_answer=model_answer[task],
    )


def _beside_group(labels: Labels, is_suspect: Bools, group: Ints) -> _SideBySide:
    """The suspects' labels. Their source is the commonest answer among the rest of their group [W]."""
    rows = np.flatnonzero((group != _NONE)[labels.worker])
    worker = labels.worker[rows]
    # Each group holds a vote of its own on each task.
    ballots, ballot = np.unique(group[worker] * labels.tasks + labels.task[rows], return_inverse=True)
    votes = Labels(ballot, worker, labels.value[rows], len(ballots), labels.workers, labels.classes)
    source_answer = np.full(len(labels.task), _NONE)
    source_answer[rows] = np.where(votes.per_task[ballot] > 1, likeliest(votes.peers()), _NONE)

    their_rows = rows[is_suspect[worker]]
    kept = sample_by_worker(labels, their_rows, is_shared=source_answer[their_rows] != _NONE)
    return _SideBySide(labels.task[kept], labels.worker[kept], labels.value[kept], source_answer[kept])


def _evidence_of_copying(labels: Labels, answers: _SideBySide, is_witness: Bools) -> Floats:
    """The log likelihood ratio [W] of copying the source to working alone. Each explanation gets its best fit."""
    has_witness = totals(labels.task, is_witness[labels.worker], labels.tasks)[answers.task] > 0
    if not has_witness.any():
        return np.zeros(labels.workers)
    own = answers.own_answer[has_witness]
    source = answers.source_answer[has_witness]
    evidence = testimony(labels, answers.task[has_witness], is_witness)
    workers, suspect = np.unique(answers.worker[has_witness], return_inverse=True)
    is_shared = (own != _NONE) & (source != _NONE)

    def log_chance_if_independent(own_answers: Ints) -> Floats:
        # Suspect s plays worker 2s, and their source plays worker 2s + 1.
        said = np.stack([own_answers, source])
        side, entry = np.nonzero(said != _NONE)
        both = Labels(entry, 2 * suspect[entry] + side, said[side, entry], len(own), 2 * len(workers), labels.classes)
        # The tasks that the two share may be easier than the rest, so they get a prior of their own.
        return fit_skills(both, evidence, task_set=2 * suspect + is_shared).log_likelihood

    if_alone = log_chance_if_independent(own)
    # A copier's answers to the shared tasks come from the source, so skill has only the rest to explain.
    if_copying = log_chance_if_independent(np.where(is_shared, _NONE, own))
    copied = _chance_if_copied(suspect[is_shared], own[is_shared], source[is_shared], len(workers), labels.classes)
    if_copying[is_shared] += np.log(copied)
    return totals(workers[suspect], if_copying - if_alone, labels.workers)


def _chance_if_copied(suspect: Ints, own: Ints, source: Ints, suspects: int, classes: int) -> Floats:
    """The chance [N] of each `own` answer, from a copier who strays now and then to a class that they often use."""
    uses = tally((suspects, classes), suspect, own)
    answer_count = uses.sum(axis=1)[suspect]
    faithful = totals(suspect, own == source, suspects)[suspect] / answer_count
    share_among_other_classes = ratio(uses[suspect, own], answer_count - uses[suspect, source])
    return np.asarray(np.where(own == source, faithful, (1 - faithful) * share_among_other_classes))
