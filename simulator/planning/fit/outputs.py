"""Laying out a fit as the summary, the tables and the scenario file of its result folder."""

import json

import numpy as np
import pandas as pd

from simulator.arrays import Floats
from simulator.market.game import Game
from simulator.planning.accuracy import caveat, ceiling
from simulator.planning.fit.cautions import about_cost, fit_warnings
from simulator.planning.fit.imitation import Assumptions, Imitation
from simulator.scenario.overrides import as_assignments
from simulator.spelling import command_line
from simulator.store.frames import confusion_table
from simulator.summaries.fit import AccuracyRow, FitSummary, GroupRow
from simulator.summaries.reading import reading_summary
from simulator.tables.options import CrowdOptions, Files


def fit_summary(imitation: Imitation, labels: Files, reading: CrowdOptions) -> FitSummary:
    """`labels` and `reading` say how the crowd was read, so that the summary can say how to fit it again."""
    crowd = imitation.crowd
    scenario = imitation.scenario
    highest = ceiling(scenario, imitation.accuracy_by_copies.values())
    return FitSummary(
        counts=crowd.counts(),
        classes=list(crowd.classes.names),
        class_counts=crowd.class_counts,
        right_on_gold=imitation.right_on_gold,
        ceiling=highest.value,
        ceiling_low=highest.low,
        ceiling_high=highest.high,
        caveat=caveat(scenario),
        dropped=crowd.dropped,
        notes=crowd.notes,
        reading=reading_summary(crowd),
        warnings=fit_warnings(imitation),
        rerunnable=reading.rerunnable(labels),
        rerun=_rerun(labels, reading, imitation.assumptions),
        settings=scenario.to_dict(),
    )


def fit_tables(imitation: Imitation) -> dict[str, pd.DataFrame]:
    game = imitation.scenario.game
    crowd_confusion = np.average(_confusions_with_truth(game), axis=0, weights=[group.count for group in game.groups])
    curve = [
        AccuracyRow(copies=copies, accuracy=accuracy.value, accuracy_low=accuracy.low, accuracy_high=accuracy.high)
        for copies, accuracy in imitation.accuracy_by_copies.items()
    ]
    return {
        "agreement": pd.DataFrame(imitation.agreement),
        "groups": pd.DataFrame(_group_rows(game)),
        "confusion": confusion_table(crowd_confusion, imitation.crowd.classes.names),
        "accuracy": pd.DataFrame(curve),
    }


def fit_texts(imitation: Imitation) -> dict[str, str]:
    classes = json.dumps(list(imitation.crowd.classes.names))
    heading = f"# Imitates a real crowd. {about_cost(imitation)}\n# Its classes, in order: {classes}\n"
    return {"fitted.yaml": heading + imitation.scenario.to_yaml()}


def _rerun(labels: Files, reading: CrowdOptions, assumptions: Assumptions) -> str:
    arguments, reading_options = reading.for_rerun(labels)
    prior = None
    if assumptions.prior is not None:
        prior = ",".join(str(share) for share in np.ravel(assumptions.prior))
    overrides = as_assignments(assumptions.overrides)
    options = {**reading_options, "cost": assumptions.cost_or_default, "prior": prior, "overrides": overrides}
    return command_line("fit", arguments, options)


def _group_rows(game: Game) -> list[GroupRow]:
    rows = []
    for group, confusion in zip(game.groups, _confusions_with_truth(game), strict=True):
        accuracy = game.world.source.prior @ np.diag(confusion)
        if len(confusion) == 2:
            row = GroupRow(
                name=group.name,
                count=group.count,
                p_plus=confusion[1, 0],
                p_minus=confusion[0, 1],
                cost=group.cost,
                accuracy=accuracy,
            )
        else:
            row = GroupRow(name=group.name, count=group.count, cost=group.cost, accuracy=accuracy)
        rows.append(row)
    return rows


def _confusions_with_truth(game: Game) -> Floats:
    """Each group's chance of each label given each truth [G, K, K], counting the errors that all workers share."""
    given_looks = np.array([group.confusion for group in game.groups])
    if game.world.misleading is None:
        return given_looks
    return game.world.misleading @ given_looks
