"""The family of *tactics* among which a searched strategy chooses. `market/searching.py` does the choosing.

A tactic is a few numbers that say which tasks a worker looks at, and how they answer. It uses only what that worker
can know: their own signals, the features, the model's answer, the prior and their own error rates. Whatever it learns
from the features is learnt afresh from the worker's own tasks in each batch.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from simulator.arrays import Bools, Floats, Ints, bounded, likeliest, one_hot, pick, shares_of, softmax
from simulator.world.boundaries import margins
from simulator.world.desk import Desk, Work

# Of the tasks that a worker looks at, this part is drawn at random before their line says where it is unsure. The two
# stages get equal parts because neither is any use without the other.
_FIRST_STAGE = 0.5


class Answers(NamedTuple):
    reports: Ints  # [L]
    looked: Bools  # [L]: where the effort was made


@dataclass(frozen=True)
class PartialEffort:
    """Look at a random share of the tasks and report what is seen. Answer the rest at a glance, unless told how."""

    share: float
    constant: int | None = None  # the class to report on the rest
    uses_model: bool = False  # whether to report the model's answer on the rest

    def answers(self, desk: Desk) -> Answers:
        looked = desk.random_share(self.share)
        return Answers(np.where(looked, desk.signal(), self._free_answers(desk)), looked)

    def _free_answers(self, desk: Desk) -> Ints | int:
        if self.uses_model and desk.model_answer is not None:
            return desk.model_answer
        return desk.glimpse if self.constant is None else self.constant

    def description(self, names: Sequence[str]) -> str:
        if self.share == 1:
            return "looks at every task and reports what it sees"
        others = _the_others(self.share)
        if self.uses_model:
            return f"{_looks_at(self.share)} and copies the model on {others}"
        if self.constant is not None:
            return f"{_looks_at(self.share)} and reports {names[self.constant]} on {others}"
        return f"{_looks_at(self.share)} and answers {others} at a glance"


class Where(Enum):
    """Which tasks a worker looks at."""

    AT_RANDOM = "at random"
    LINE_IS_UNSURE = "where the features leave most doubt"
    MODEL_IS_UNSURE = "where the model is least sure"


class _Study(NamedTuple):
    """What a worker knows once they have looked at some tasks."""

    looked: Bools  # [L]
    evidence: Floats  # [L, K]: the log-likelihood of each class, from what the task itself showed


@dataclass(frozen=True)
class Weighing:
    """Look at a share of the tasks, and report the class k that has the most weight of evidence:

        log P(what was seen | k) + model × 1[the model says k] + line × (the line's chance of k) + lean × log P(k)

    With line = model = 0 and lean = 1, that is the likeliest class by Bayes' rule. A lower lean suits a score that
    pays more for rarer classes.
    """

    share: float
    where: Where = Where.AT_RANDOM
    line: float = 0.0
    model: float = 0.0
    lean: float = 0.0
    relabel: tuple[int, ...] | None = None  # the report [K] for each class that wins; None reports that class

    @property
    def uses_model(self) -> bool:
        return self.model > 0 or self.where is Where.MODEL_IS_UNSURE

    def answers(self, desk: Desk) -> Answers:
        study = desk.worked_out(_study, self.share, self.where, self.model)
        weight_of_evidence = study.evidence + self.lean * np.log(desk.worked_out(_prior))
        if self.line:
            weight_of_evidence += self.line * desk.worked_out(_line_after_study, self.share, self.where, self.model)
        reports = likeliest(weight_of_evidence)
        if self.relabel is not None:
            reports = np.array(self.relabel)[reports]
        return Answers(reports, study.looked)

    def description(self, names: Sequence[str]) -> str:
        looks = _looks_at(self.share)
        if self.where is not Where.AT_RANDOM and 0 < self.share < 1:
            looks += f", {self.where.value},"
        weights = {"the features": self.line, "the model's answer": self.model}
        sources = " and ".join(source for source, weight in weights.items() if weight)
        sources = sources or "how common each class is"
        if self.share == 1:
            words = f"{looks} and weighs what it sees against {sources}"
        else:
            words = f"{looks} and answers {_the_others(self.share)} from {sources}"
        if self.relabel is not None:
            words += f", but {map_in_words(self.relabel, names)}"
        return words


Tactic = PartialEffort | Weighing


@dataclass(frozen=True, eq=False)
class Following:
    """The way of working in which each group follows its own tactic."""

    tactics: Mapping[str, Tactic]  # by the group's name

    def __call__(self, desk: Desk) -> Work:
        reports, looked = self.tactics[desk.group.name].answers(desk)
        return Work(one_hot(reports, desk.classes), effort=looked.astype(float))


def _study(desk: Desk, share: float, where: Where, model: float) -> _Study:
    if where is Where.AT_RANDOM:
        return _having_looked(desk, desk.random_share(share), model)
    if where is Where.MODEL_IS_UNSURE:
        return _having_looked(desk, desk.lowest_share(desk.model_confidence, share), model)
    # This choice ignores glances. A glance and a look share their luck, so the two together would tell too much.
    looked_first = desk.random_share(_FIRST_STAGE * share)
    evidence = looked_first[:, None] * desk.worked_out(_evidence_of_looking) + _evidence_of_model(desk, model)
    certainty = margins(_line_through(desk, evidence).T)
    # Certainty is never negative, so the tasks of the first stage stay among those that are looked at.
    looked = desk.lowest_share(np.where(looked_first, desk.luck - 1, certainty), share)
    return _having_looked(desk, looked, model)


def _having_looked(desk: Desk, looked: Bools, model: float) -> _Study:
    seen = np.where(looked[:, None], desk.worked_out(_evidence_of_looking), desk.worked_out(_evidence_of_glancing))
    return _Study(looked, seen + _evidence_of_model(desk, model))


def _line_after_study(desk: Desk, share: float, where: Where, model: float) -> Floats:
    return _line_through(desk, desk.worked_out(_study, share, where, model).evidence)


def _evidence_of_looking(desk: Desk) -> Floats:
    return pick(np.log(bounded(desk.group.confusion)).T, desk.signal())


def _evidence_of_glancing(desk: Desk) -> Floats:
    return pick(np.log(bounded(desk.group.glance)).T, desk.glimpse)


def _evidence_of_model(desk: Desk, model: float) -> Floats | float:
    """The model's answer counts `model` on average, and counts more where the model is surer."""
    if not model or desk.model_answer is None:
        return 0.0
    evidence = model * one_hot(desk.model_answer, desk.classes)
    confidence = desk.tasks.confidence
    if confidence is None or not confidence.any():
        return evidence
    return np.asarray(evidence * (desk.model_confidence / confidence.mean())[:, None])


def _prior(desk: Desk) -> Floats:
    return shares_of(bounded(desk.world.source.prior))


def _line_through(desk: Desk, evidence: Floats) -> Floats:
    """Return roughly the chance [L, K] of each class, by a line through the evidence on each worker's other tasks.

    The line is fitted to how far a task's evidence moves its chances from the prior. Weak evidence moves them little,
    so a task is weighted by its squared move, as a share of what certainty would give.
    """
    prior = desk.worked_out(_prior)
    move = softmax(evidence + np.log(prior)) - prior
    weight = (move**2).sum(axis=1) / (prior @ (1 - prior))
    return np.asarray(prior + desk.own_lines.predictions(move, weight))


def _looks_at(share: float) -> str:
    if share == 0:
        return "looks at no task"
    if share == 1:
        return "looks at every task"
    return f"looks at {share:.0%} of the tasks"


def _the_others(share: float) -> str:
    return "them all" if share == 0 else "the rest"


def map_in_words(reports: Sequence[int], names: Sequence[str]) -> str:
    """Say which classes a map changes, as in "reports cat as dog and dog as cat"."""
    changes = [f"{names[seen]} as {names[report]}" for seen, report in enumerate(reports) if report != seen]
    *earlier, last = changes
    return f"reports {', '.join(earlier)} and {last}" if earlier else f"reports {last}"
