"""Writing the estimates from a pilot as the keys of a scenario file."""

from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Floats
from simulator.bisection import bisect
from simulator.payroll.rule import DEFAULT_RULE
from simulator.planning.fit.estimates import PilotEstimates, matched_to_pairs
from simulator.planning.fit.predictability import predictability
from simulator.planning.fit.shared_errors import Looks, truth_and_looks
from simulator.planning.fit.workers import FittedGroup, load_spread, mean_confusion, without_blur
from simulator.scenario.schema import TaskSettings
from simulator.tables.crowd.reading import Crowd

Keys = dict[str, object]  # a block of a scenario file

_DECIMALS = 4  # of a share in the file: finer than any pilot can measure, and still easy to read
_HALVINGS = 7  # which settle the share of ambiguous tasks to the two decimals that are written


@dataclass(frozen=True)
class ScenarioKeys:
    """Everything that a fitted scenario needs, except for the share of tasks that mislead."""

    crowd: Crowd
    estimates: PilotEstimates
    cost: float  # of effort, for one label
    given_prior: Floats | None  # the user's own, which replaces the estimate

    def with_misleading(self, share: float) -> Keys:
        """The whole scenario, if this share of the tasks mislead everyone."""
        prior, looks_given_truth = truth_and_looks(self.estimates.error_kinds, self.estimates.look_shares, share)
        prior = np.array(_rounded(prior)) if self.given_prior is None else self.given_prior

        looks = Looks(prior, looks_given_truth, ambiguous=0.0)
        groups = matched_to_pairs(self.estimates.groups, self.crowd.labels, looks.shares)

        tasks = self._tasks(prior)
        if share > 0:
            looks = self._with_ambiguity(looks, groups)
            groups = without_blur(groups, looks.blur())
            tasks["misleading"] = [_rounded(row) for row in looks.given_truth]
            tasks["ambiguous"] = looks.ambiguous
        tasks["fitted_on_gold"] = len(self.crowd.gold.task)
        return {
            "name": f"{self.crowd.name}_fitted",
            "tasks": tasks,
            "workers": [self._group(group) for group in groups],
            "assignment": self._assignment(),
            **DEFAULT_RULE,
        }

    def _with_ambiguity(self, looks: Looks, groups: list[FittedGroup]) -> Looks:
        """Make as many tasks ambiguous as it takes for single labels to be right as often as the real ones.

        The more of the workers' disagreement is put down to the tasks, the more accurate the workers must be.
        """

        def labels_are_too_poor(ambiguous: float) -> bool:
            blur = replace(looks, ambiguous=ambiguous).blur()
            given_truth = looks.given_truth @ mean_confusion(without_blur(groups, blur))
            return bool(looks.prior @ np.diag(given_truth) < self.estimates.label_accuracy)

        bracket = bisect(labels_are_too_poor, passing=0.0, failing=1.0, halvings=_HALVINGS)
        return replace(looks, ambiguous=round(bracket.passing, 2))

    def _tasks(self, prior: Floats) -> Keys:
        labels = self.crowd.labels
        keys: Keys = {"count": labels.tasks, "predictability": 0.0}
        if labels.classes == 2:
            keys["prior"] = float(prior[1])
        else:
            keys["classes"] = labels.classes
            keys["prior"] = prior.tolist()
        if self.estimates.machine_accuracy is not None:
            keys["predictability"] = predictability(self.estimates.machine_accuracy, prior)
            # The boundaries between K classes need K − 1 dimensions.
            keys["features"] = max(TaskSettings().features, labels.classes - 1)
        return keys

    def _group(self, group: FittedGroup) -> Keys:
        keys: Keys = {"name": group.name, "count": group.count, "cost": self.cost}
        confusion = [_rounded(row) for row in group.confusion]
        if len(confusion) == 2:
            keys["p_plus"] = confusion[1][0]
            keys["p_minus"] = confusion[0][1]
        else:
            keys["confusion"] = confusion
        return keys

    def _assignment(self) -> Keys:
        labels = self.crowd.labels
        copies_of_shared_tasks = labels.per_task[labels.per_task > 1]
        return {
            "overlap": round(len(copies_of_shared_tasks) / labels.tasks, 6),
            "copies": round(float(copies_of_shared_tasks.mean())),
            "load_spread": load_spread(labels),
        }


def _rounded(shares: Floats) -> list[float]:
    """Round the running total and not each share, so that the shares still sum to 1."""
    running_total = np.cumsum(shares).round(_DECIMALS)
    return [float(share) for share in np.diff(running_total, prepend=0).round(_DECIMALS)]
