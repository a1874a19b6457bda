"""Who copies a model's answers, or a colleague's.

Agreement alone shows nothing, since good workers agree. Copiers also share their mistakes. So workers whose answers
are nearly another's are only suspects, and everyone else is a witness to what each task seemed to be and how hard it
was. A suspect is flagged when "copies the source" explains the two far better than "each worked alone", however
skilled each may be. Suspects never testify, so they gain nothing by being the majority; but where a task has no
witness, copiers cannot be told from workers who are all right.
"""

from dataclasses import dataclass

import numpy as np

from simulator.answers.lookalikes import Pairs, groups_of, pairs_of_workers, pairs_with_model
from simulator.answers.skills import fit_skills, habits_of
from simulator.arrays import Bools, Floats, Ints, likeliest, pick, ratio, row_totals, tally, totals
from simulator.world.labels import Labels

FALSE_ALARM = 0.01  # for a whole job and each kind of flag; nominal, since the witnesses are themselves estimated
TOLERANCES = (0.35, 0.15, 0.03)  # a suspect's differences from the source, as a share of those that chance would give
MISLED = 0.05  # the share of tasks on which the witnesses, however sure, are taken to know nothing
ENOUGH = 400  # labels to judge a worker by
MOST_BACKGROUND = 40_000  # answers to other tasks that are read in all, to judge the model or the witnesses by
WITNESS_CAUTION = 4.0  # labels' worth of belief that a witness is like the rest


@dataclass(frozen=True)
class Copying:
    """Flags [W]. Answers do not show who copied whom, so `of_worker` names both; it leaves out those `of_model`."""

    of_model: Bools
    of_worker: Bools


@dataclass(frozen=True)
class _Dossier:
    """Arrays [N]: what a suspect and their source said of a task, or −1. What either said alone shows their skill."""

    task: Ints
    worker: Ints
    own: Ints
    source: Ints


def find_copiers(labels: Labels, model_answer: Ints | None) -> Copying:
    """`model_answer` is [T], and −1 where it is not known."""
    model, habits = np.full(labels.tasks, -1) if model_answer is None else model_answer, habits_of(labels)
    with_model, with_colleague = pairs_with_model(labels, model, habits), pairs_of_workers(labels, habits)
    of_model, of_worker = np.zeros((2, labels.workers), dtype=bool)
    # A loose tolerance finds noisy copiers. A tight one leaves witnesses even where all good workers look alike.
    for tolerance in TOLERANCES:
        near_model = np.isin(np.arange(labels.workers), with_model.first[with_model.distance <= tolerance])
        group = groups_of(with_colleague, tolerance, labels.workers)
        witness = ~(near_model | (group >= 0) | of_model | of_worker)
        if not witness.any():
            continue
        if (suspect := near_model & ~of_model).any():
            of_model |= _log_ratio(labels, _beside_model(labels, suspect, model), witness) > _threshold(with_model)
        if (suspect := (group >= 0) & ~of_model & ~of_worker).any():
            dossier = _beside_group(labels, suspect, np.where(of_model, -1, group))
            of_worker |= _log_ratio(labels, dossier, witness) > _threshold(with_colleague)
    return Copying(of_model, of_worker & ~of_model)


def _threshold(pairs: Pairs) -> float:
    """An honest pair's likelihood ratio passes x with chance under about 1/x, and each pair has several tries."""
    return float(np.log(len(pairs.first) * len(TOLERANCES) / FALSE_ALARM))


def _beside_model(labels: Labels, suspect: Bools, model: Ints) -> _Dossier:
    """The suspects' labels, and for each suspect some of the model's answers to other tasks."""
    all_rows = np.flatnonzero(suspect[labels.worker])
    rows = _enough_of(labels, all_rows, model[labels.task[all_rows]] >= 0)
    known = np.random.default_rng(0).permutation(np.flatnonzero(model >= 0))
    sample = np.flatnonzero(suspect)[:, None] * labels.tasks + known[: _ration(suspect)]
    done = labels.worker[all_rows].astype(np.int64) * labels.tasks + labels.task[all_rows]
    worker, task = np.divmod(np.setdiff1d(sample.ravel(), done, assume_unique=True), labels.tasks)
    tasks, own = np.r_[labels.task[rows], task], np.r_[labels.value[rows], np.full(len(task), -1)]
    return _Dossier(tasks, np.r_[labels.worker[rows], worker], own, model[tasks])


def _beside_group(labels: Labels, suspect: Bools, group: Ints) -> _Dossier:
    """The suspects' labels. Their source is the commonest answer among the rest of their group."""
    source, rows = np.full(len(labels.task), -1), np.flatnonzero((group >= 0)[labels.worker])
    meetings, meeting = np.unique(group[labels.worker[rows]] * labels.tasks + labels.task[rows], return_inverse=True)
    votes = Labels(meeting, labels.worker[rows], labels.value[rows], len(meetings), labels.workers, labels.classes)
    source[rows] = np.where(votes.per_task[meeting] > 1, likeliest(votes.peers()), -1)
    theirs = rows[suspect[labels.worker[rows]]]
    kept = _enough_of(labels, theirs, source[theirs] >= 0)
    return _Dossier(labels.task[kept], labels.worker[kept], labels.value[kept], source[kept])


def _ration(workers: Bools) -> int:
    return min(ENOUGH, MOST_BACKGROUND // int(workers.sum()))


def _enough_of(labels: Labels, rows: Ints, kind: Bools | bool = False, enough: int = ENOUGH) -> Ints:
    """About `enough` of each worker's `rows` of either `kind`, on the same tasks for all as far as can be."""
    pile = 2 * labels.worker[rows] + kind
    turn = np.random.default_rng(0).random(labels.tasks)[labels.task[rows]]
    return rows[turn * totals(pile, None, 2 * labels.workers)[pile] < enough]


def _log_ratio(labels: Labels, dossier: _Dossier, witness: Bools) -> Floats:
    """[W]: the log likelihood ratio of copying the source to working alone. Each side gets its best fit."""
    seen = totals(labels.task, witness[labels.worker], labels.tasks)[dossier.task] > 0
    if not seen.any():
        return np.zeros(labels.workers)
    own, source, evidence = dossier.own[seen], dossier.source[seen], _testimony(labels, dossier.task[seen], witness)
    suspects, suspect = np.unique(dossier.worker[seen], return_inverse=True)
    shared = (own >= 0) & (source >= 0)

    def if_independent(answers: Ints) -> Floats:
        said = np.stack([answers, source])
        side, entry = np.nonzero(said >= 0)
        two = Labels(entry, 2 * suspect[entry] + side, said[side, entry], len(own), 2 * len(suspects), labels.classes)
        # The tasks that the two share may be easier than the rest, so they get a prior of their own.
        return fit_skills(two, evidence, case=2 * suspect + shared).log_likelihood

    copying = if_independent(np.where(shared, -1, own))
    copying[shared] += np.log(_if_copied(suspect[shared], own[shared], source[shared], len(suspects), labels.classes))
    return totals(suspects[suspect], copying - if_independent(own), labels.workers)


def _if_copied(suspect: Ints, own: Ints, source: Ints, suspects: int, classes: int) -> Floats:
    """The chance of each `own` answer, from a copier who strays now and then to a class that they often use."""
    uses = tally((suspects, classes), suspect, own)
    count = uses.sum(axis=1)[suspect]
    faithful = totals(suspect, own == source, suspects)[suspect] / count
    strayed = (1 - faithful) * ratio(uses[suspect, own], count - uses[suspect, source])
    return np.asarray(np.where(own == source, faithful, strayed))


def _testimony(labels: Labels, asked: Ints, witness: Bools) -> Floats:
    """[2, K, N]: the chance of what the witnesses said of each task `asked`, by its difficulty and class."""
    wanted = totals(asked, None, labels.tasks) > 0
    present = witness & (totals(labels.worker[wanted[labels.task]], None, labels.workers) > 0)
    # Their other tasks show how far each is to be believed.
    rows = np.flatnonzero(present[labels.worker])
    wanted[labels.task[_enough_of(labels, rows, enough=_ration(present))]] = True
    rows, place = rows[wanted[labels.task[rows]]], np.cumsum(wanted) - 1
    heard = Labels(
        place[labels.task[rows]], labels.worker[rows], labels.value[rows], wanted.sum(), labels.workers, labels.classes
    )
    fit = fit_skills(heard, np.ones((2, heard.classes, 1)), np.zeros(heard.tasks, dtype=int), WITNESS_CAUTION)
    evidence = fit.likelihood.take(place[asked], axis=2)
    whatever_the_class = (evidence * fit.prior).sum(axis=1, keepdims=True) / fit.prior.sum(axis=1, keepdims=True)
    trust = (1 - MISLED) * _credibility(heard)
    return np.asarray(trust * evidence + (1 - trust) * whatever_the_class)


def _credibility(witnesses: Labels) -> float:
    """0 until they agree three standard errors more than their habits explain, then rising to 1.

    EM finds some skill even in random answers, and good workers would seem to share mistakes against those.
    """
    habit = pick(habits_of(witnesses), witnesses.worker)
    by_habit = (row_totals(witnesses.task, habit, witnesses.tasks) ** 2).sum() - (habit**2).sum()
    agreed = (witnesses.counts**2).sum() - len(habit)
    met = (witnesses.per_task**2).sum() - len(habit)  # each pair counts twice, here and above
    variance = 2 * by_habit * (1 - ratio(by_habit, met))
    return max(1 - float(ratio(3**2 * variance, max(agreed - by_habit, 0) ** 2, otherwise=1)), 0.0)
