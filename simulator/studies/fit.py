"""A scenario that imitates a real crowd, and the accuracy that it promises."""

import json
import shlex
from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from simulator.answers.best import against_gold
from simulator.arrays import Floats
from simulator.errors import require
from simulator.market.game import Game
from simulator.parallel import on_one_thread
from simulator.payroll.rule import check_prior, given_prior
from simulator.planning.accuracy import answer_accuracy, caveat, ceiling
from simulator.planning.fit.agreement import imitated_statistics, statistics
from simulator.planning.fit.parameters import Imitation
from simulator.scenario.draft import Overrides, read_overrides
from simulator.scenario.scenario import Scenario, load
from simulator.scenario.schema import GroupSettings
from simulator.scenario.template import spelled
from simulator.store.frames import confusion_table
from simulator.store.result import Result, new_result
from simulator.tables.crowd.reading import Crowd, read_crowd
from simulator.tables.options import CrowdKeywords, CrowdOptions, Files

_COPIES = range(1, 10)
_FEW_SHARED = 30
_HARDLY = 0.15  # balanced accuracy, on a scale from 0 at chance to 1


def fit(
    labels: Files,
    *,
    cost: float | None = None,
    prior: float | Sequence[float] | None = None,
    overrides: Overrides | None = None,
    **reading: Unpack[CrowdKeywords],
) -> Result:
    """Fit the prior, groups of workers, redundancy, predictability and, given gold, the errors that workers share.

    The other keywords are as for `pay`.
    """
    options = CrowdOptions(**reading)
    check_prior(prior)
    require(cost is None or 0 <= cost <= 1e12, f"--cost is what effort costs per label: 0 or more, not {cost}.")
    crowd = on_one_thread(read_crowd, labels, options)
    require(
        crowd.labels.per_task.max() > 1,
        "No task has two labels, so nothing shows how accurate the workers are. Add overlap.",
    )
    used = GroupSettings().cost if cost is None else cost
    imitation = on_one_thread(
        Imitation, crowd, used, None if prior is None else given_prior(prior, crowd.classes.names)
    )
    load(imitation.at(0.0), overrides)  # a bad --set is refused before the long part
    scenario = load(on_one_thread(imitation.settings), overrides)
    curve = [on_one_thread(answer_accuracy, scenario, 1.0, copies) for copies in _COPIES]
    warnings = [_about_cost(scenario, cost, used), *_cautions(scenario, crowd, prior is not None)]
    warnings += against_gold(imitation.right_on_gold, len(crowd.gold.task), crowd.labels.classes)
    rerun = ["crowdeq", "fit", *options.arguments(labels), "--cost", str(used)]
    rerun += ["--prior", ",".join(map(str, np.ravel(prior)))] if prior is not None else []
    rerun += [word for o in read_overrides(overrides) for word in ("--set", f"{o.key}={spelled(o.value)}")]
    highest = ceiling(scenario, curve)
    summary = {
        "counts": crowd.counts(),
        "classes": list(crowd.classes.names),
        "class_counts": crowd.class_counts,
        "right_on_gold": imitation.right_on_gold,
        "ceiling": highest.value,
        "ceiling_low": highest.low,
        "ceiling_high": highest.high,
        "caveat": caveat(scenario),
        "dropped": crowd.dropped,
        "notes": crowd.notes,
        "warnings": warnings + crowd.warnings + scenario.warnings,
        "rerunnable": options.rerunnable(labels),
        "rerun": shlex.join(rerun),
        "settings": scenario.to_dict(),
    }
    real, imitated = statistics(crowd.labels), on_one_thread(imitated_statistics, scenario.game)
    tables = {
        "agreement": pd.DataFrame({"statistic": list(real), "real": list(real.values()), "imitated": imitated}),
        "groups": _groups(scenario.game),
        "confusion": _confusion(scenario.game, crowd.classes.names),
        "accuracy": pd.DataFrame(
            [(copies, found.value, found.low, found.high) for copies, found in zip(_COPIES, curve, strict=True)],
            columns=["copies", "accuracy", "accuracy_low", "accuracy_high"],
        ),
    }
    order = f"# Its classes, in order: {json.dumps(summary['classes'])}\n"
    text = f"# Imitates a real crowd. {warnings[0]}\n{order}{scenario.to_yaml()}"
    return new_result("fit", crowd.name, summary, tables, {"fitted.yaml": text})


def _about_cost(scenario: Scenario, cost: float | None, used: float) -> str:
    costs = " or ".join(dict.fromkeys(f"{group.cost:g}" for group in scenario.game.groups))
    given = cost is not None or costs != f"{used:g}"
    told = "your own figure" if given else "only a default: give --cost, in the money that you pay"
    return f"Labels cannot reveal the cost of effort. The {costs} a label here is {told}."


def _cautions(scenario: Scenario, crowd: Crowd, has_prior: bool) -> list[str]:
    warnings = [
        f"Group '{group.name}' is hardly better than chance, so only a very large bonus will buy its effort. "
        f"If it was not trying, add --set workers.{group.name}.plays=shirk."
        for group in scenario.game.groups
        if np.trace(group.confusion) - 1 < _HARDLY * (len(group.confusion) - 1) and not group.plays
    ]
    if (shared := int(np.sum(crowd.labels.per_task > 1))) < _FEW_SHARED:
        warnings.append(
            f"The workers' accuracy is a rough guess: two labels or more are on only {shared} of the tasks."
        )
    if not has_prior and crowd.labels.per_task.max() < 3:
        warnings.append(
            "With no task labelled three times, the prior is poorly determined. Give --prior if you know it."
        )
    if crowd.features is None:
        warnings.append("Without features or texts, the tasks are imitated as unpredictable.")
    return warnings


def _against_truth(game: Game) -> Floats:
    """[G, K, K]: each group's confusion, shared errors included."""
    own = np.array([group.confusion for group in game.groups])
    return own if game.world.misleading is None else game.world.misleading @ own


def _groups(game: Game) -> pd.DataFrame:
    return pd.DataFrame(
        {"name": group.name, "count": group.count}
        | ({"p_plus": real[1, 0], "p_minus": real[0, 1]} if len(real) == 2 else {})
        | {"cost": group.cost, "accuracy": game.world.source.prior @ np.diag(real)}
        for group, real in zip(game.groups, _against_truth(game), strict=True)
    )


def _confusion(game: Game, names: Sequence[str]) -> pd.DataFrame:
    shares = np.average(_against_truth(game), axis=0, weights=[group.count for group in game.groups])
    return confusion_table(shares, names)
