"""What the reader of a fit must be warned of: whatever the pilot could not show, or showed only roughly."""

import numpy as np

from simulator.answers.best import against_gold
from simulator.arrays import Floats
from simulator.planning.fit.imitation import Imitation
from simulator.spelling import option

# Both are judgements of when a warning is worth the reader's attention. Neither changes the fit.
_FEW_SHARED_TASKS = 30
_HARDLY_ANY_SKILL = 0.15


def fit_warnings(imitation: Imitation) -> list[str]:
    crowd = imitation.crowd
    return [
        about_cost(imitation),
        *_about_weak_groups(imitation),
        *_about_thin_evidence(imitation),
        *against_gold(imitation.right_on_gold, len(crowd.gold.task), crowd.labels.classes),
        *crowd.warnings,
        *imitation.scenario.warnings,
    ]


def about_cost(imitation: Imitation) -> str:
    """Say where the scenario's cost of effort came from, since every verdict on the scenario rests on it."""
    assumptions = imitation.assumptions
    distinct_costs = dict.fromkeys(f"{group.cost:g}" for group in imitation.scenario.game.groups)
    costs = " or ".join(distinct_costs)
    overridden = costs != f"{assumptions.cost_or_default:g}"
    if assumptions.cost is not None or overridden:
        origin = "your own figure"
    else:
        origin = f"only a default: give {option('cost')}, in the money that you pay"
    return f"Labels cannot reveal the cost of effort. The {costs} a label here is {origin}."


def _about_weak_groups(imitation: Imitation) -> list[str]:
    warnings = []
    for group in imitation.scenario.game.groups:
        if group.plays is None and _skill(group.confusion) < _HARDLY_ANY_SKILL:
            as_shirkers = option("overrides", [f"workers.{group.name}.plays=shirk"])
            warnings.append(
                f"Group '{group.name}' is hardly better than chance, so only a very large bonus will buy its effort. "
                f"If it was not trying, add {as_shirkers}."
            )
    return warnings


def _skill(confusion: Floats) -> float:
    """Balanced accuracy on a scale from 0 at chance to 1 without error: (trace − 1) / (K − 1)."""
    return float((np.trace(confusion) - 1) / (len(confusion) - 1))


def _about_thin_evidence(imitation: Imitation) -> list[str]:
    labels_per_task = imitation.crowd.labels.per_task
    shared_tasks = int(np.sum(labels_per_task > 1))
    warnings = []
    if shared_tasks < _FEW_SHARED_TASKS:
        warnings.append(
            f"The workers' accuracy is a rough guess: two labels or more are on only {shared_tasks} of the tasks."
        )
    if imitation.assumptions.prior is None and labels_per_task.max() < 3:
        warnings.append(
            f"With no task labelled three times, the prior is poorly determined. Give {option('prior')} if you know it."
        )
    if imitation.crowd.features is None:
        warnings.append("Without features or texts, the tasks are imitated as unpredictable.")
    return warnings
