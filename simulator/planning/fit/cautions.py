"""What the reader of a fit must be warned of: whatever the pilot could not show, or showed only roughly."""

import numpy as np

from simulator.answers.best import against_gold
from simulator.arrays import Floats
from simulator.planning.accuracy import LITTLE_GOLD, advice_on_gold
from simulator.planning.fit.imitation import Imitation
from simulator.spelling import option

# Both are judgements of when a warning is worth the reader's attention. Neither changes the fit.
_FEW_SHARED_TASKS = 30
_HARDLY_ANY_SKILL = 0.15


def fit_warnings(imitation: Imitation) -> list[str]:
    crowd = imitation.crowd
    return [
        *_about_default_cost(imitation),
        *_about_little_gold(imitation),
        *_about_weak_groups(imitation),
        *_about_thin_evidence(imitation),
        *against_gold(imitation.right_on_gold, len(crowd.gold.task), crowd.labels.classes),
        *crowd.warnings,
        *imitation.scenario.warnings,
    ]


def about_cost(imitation: Imitation) -> str:
    """Say where the scenario's cost of effort came from, since every verdict on the scenario rests on it."""
    origin = "your own figure"
    if _cost_is_default(imitation):
        origin = f"only a default: give {option('cost')}, in the money that you pay"
    return f"Labels cannot reveal the cost of effort. The {_costs(imitation)} a label here is {origin}."


def _costs(imitation: Imitation) -> str:
    distinct = dict.fromkeys(f"{group.cost:g}" for group in imitation.scenario.game.groups)
    return " or ".join(distinct)


def _cost_is_default(imitation: Imitation) -> bool:
    assumptions = imitation.assumptions
    overridden = _costs(imitation) != f"{assumptions.cost_or_default:g}"
    return assumptions.cost is None and not overridden


def _about_default_cost(imitation: Imitation) -> list[str]:
    return [about_cost(imitation)] if _cost_is_default(imitation) else []


def _about_little_gold(imitation: Imitation) -> list[str]:
    gold = len(imitation.crowd.gold.task)
    if gold >= LITTLE_GOLD:
        return []
    if gold == 0:
        problem = "Without gold, mistakes that workers share cannot be seen, and those often cost 10 points or more."
    else:
        problem = f"The forecast is rough, because the true answer is known for only {gold} of the tasks."
    return [f"{problem} {advice_on_gold(imitation.scenario)}"]


def _about_weak_groups(imitation: Imitation) -> list[str]:
    warnings = []
    for group in imitation.scenario.game.groups:
        if group.plays is None and _skill(group.confusion) < _HARDLY_ANY_SKILL:
            as_shirkers = option("overrides", [f"workers.{group.name}.plays=shirk"])
            warnings.append(
                f"Group '{group.name}' is hardly better than chance, so only a very large bonus will buy its effort. "
                f"A plan can keep it out with a test. To count it as guessing instead, plan with {as_shirkers}."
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
            "With no task labelled three times, it is hard to tell how common each true answer is. "
            f"Give {option('prior')} if you know."
        )
    return warnings
