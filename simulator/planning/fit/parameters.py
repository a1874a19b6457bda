"""A scenario's keys, estimated from real labels and gold."""

from typing import Any

import numpy as np

from simulator.answers.calibration import chance_right
from simulator.answers.dawid_skene import infer
from simulator.arrays import Floats, shares_of, totals
from simulator.mechanism import moments
from simulator.mechanism.confusion import confusion_from
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.train import held_out
from simulator.payroll.rule import DEFAULT_RULE
from simulator.planning.accuracy import answer_accuracy
from simulator.planning.fit.predictability import machine_accuracy, predictability
from simulator.planning.fit.shared_errors import shared_error_kinds, truth_and_looks
from simulator.planning.fit.workers import FittedGroup, fitted_groups, load_spread, mean_confusion, shifted
from simulator.scenario.scenario import load
from simulator.scenario.schema import TaskSettings
from simulator.tables.crowd.reading import Crowd
from simulator.world.randomness import Purpose, stream

_DIGITS = 4
_FEW_PAIRS = 10  # so many count for as much as the answers' own estimate
_RAREST = 0.002  # the least prior of a class


class Imitation:
    """Labels show how tasks look, and how workers report that. Only gold shows how often the looks mislead."""

    def __init__(self, crowd: Crowd, cost: float, prior: Floats | None) -> None:
        self.crowd, self.cost, self.given_prior = crowd, cost, prior
        labels, gold, learner = crowd.labels, crowd.gold, LEARNERS["logistic"]
        rng = stream(1, Purpose.MECHANISM)
        machine = None if crowd.features is None else held_out(crowd.features, learner, learner.default_l2, rng)
        answers = infer(labels, machine)
        chances = chance_right(answers, gold)
        self.accuracy = float(chances.mean())  # of the real answers; steadier than their share of the gold
        self.right_on_gold = int(np.sum(answers.best[gold.task] == gold.truth))
        self.machine_accuracy = machine_accuracy(answers, chances, gold) if answers.machine_helps else None
        self.looks = shares_of(np.maximum(answers.probability.mean(axis=0), _RAREST))
        self.kinds = shared_error_kinds(answers, gold, self.looks)
        self.groups = fitted_groups(labels, answers)
        self.pairs = moments.pairs(labels, Folds.leaving_nothing_out(labels.task, labels.tasks))

    def settings(self) -> dict[str, Any]:
        """With the share of misleading tasks at which simulated answers are as accurate as the real ones."""
        if not len(self.crowd.gold.task) or (best := self._accuracy_at(0.0)) <= self.accuracy:
            return self.at(0.0)
        # A misleading task is nearly always answered wrongly, so accuracy falls along an almost straight line.
        excess = best - self.accuracy
        share = excess / best
        return self.at(share * excess / np.clip(best - self._accuracy_at(share), excess / 2, excess * 2))

    def _accuracy_at(self, misleading: float) -> float:
        return answer_accuracy(load(self.at(misleading))).value

    def at(self, misleading: float) -> dict[str, Any]:
        labels = self.crowd.labels
        prior, looks_given_truth = truth_and_looks(self.kinds, self.looks, misleading)
        prior = np.array(_rounded(prior)) if self.given_prior is None else self.given_prior
        tasks: dict[str, Any] = {"count": labels.tasks, "prior": float(prior[1]), "predictability": 0.0}
        if labels.classes > 2:
            tasks |= {"classes": labels.classes, "prior": prior.tolist()}
        if self.machine_accuracy is not None:
            tasks["predictability"] = predictability(self.machine_accuracy, prior)
            tasks["features"] = max(TaskSettings().features, labels.classes - 1)
        if misleading:
            tasks["misleading"] = [_rounded(row) for row in looks_given_truth]
        shared = labels.per_task[labels.per_task > 1]
        return {
            "name": f"{self.crowd.name}_fitted",
            "tasks": tasks | {"fitted_on_gold": len(self.crowd.gold.task)},
            "workers": [self._keys(group) for group in self._groups(prior @ looks_given_truth)],
            "assignment": {
                "overlap": round(len(shared) / labels.tasks, 6),
                "copies": round(float(shared.mean())),
                "load_spread": load_spread(labels),
            },
        } | DEFAULT_RULE

    def _groups(self, looks: Floats) -> list[FittedGroup]:
        """Shifted so that the crowd gives each class as often as the real one, and its pairs agree as often."""
        labels, pairs = self.crowd.labels, self.pairs
        shares = shares_of(totals(labels.value, None, labels.classes))[None]
        own = mean_confusion(self.groups)
        (paired,) = confusion_from(pairs.covariance[:1], shares, looks[None], pairs.count[:1], own[None] - shares)
        return shifted(self.groups, own + (paired - own) * pairs.count[0] / (pairs.count[0] + _FEW_PAIRS))

    def _keys(self, group: FittedGroup) -> dict[str, Any]:
        rows = [_rounded(row) for row in group.confusion]
        errors = {"p_plus": rows[1][0], "p_minus": rows[0][1]} if len(rows) == 2 else {"confusion": rows}
        return {"name": group.name, "count": group.count, "cost": self.cost} | errors


def _rounded(shares: Floats) -> list[float]:
    """To a few digits that still sum to 1."""
    return [float(share) for share in np.diff(np.cumsum(shares).round(_DIGITS), prepend=0).round(_DIGITS)]
