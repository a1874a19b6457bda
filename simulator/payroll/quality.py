"""What the labels say about tasks and workers: the best answers, the block list and copiers. None of it moves money."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simulator.answers.best import against_gold, answers_table, best_answers, calibration_of, machine_skill, queue_of
from simulator.answers.blocklist import blocklist
from simulator.answers.copying import Copying, find_copiers
from simulator.answers.dawid_skene import Machine, infer
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.train import held_out
from simulator.payroll.naming import named
from simulator.summaries.pay_answers import AnswersPart
from simulator.tables.crowd.reading import Crowd
from simulator.world.randomness import Purpose, stream

_WEAK_MACHINE = 0.2  # on a scale from 0 at chance to 1; a judgement of when a warning is worth the reader's attention


@dataclass(frozen=True)
class Quality:
    """The answers are kept as their tables and figures, since the model behind them is too large to hold on to."""

    figures: AnswersPart
    tables: dict[str, pd.DataFrame]  # answers, queue, blocklist and, with gold, calibration
    copying: Copying
    warnings: list[str]


def judge_quality(crowd: Crowd, mechanism: Mechanism, seed: int) -> Quality:
    figures, tables, warnings = _answers_and_block_list(crowd, mechanism, seed)
    model_answer = None if crowd.model is None else crowd.model.answer
    copying = find_copiers(crowd.labels, model_answer)
    return Quality(figures, tables, copying, warnings + _copier_warnings(crowd, copying))


def _answers_and_block_list(
    crowd: Crowd, mechanism: Mechanism, seed: int
) -> tuple[AnswersPart, dict[str, pd.DataFrame], list[str]]:
    answers = infer(crowd.labels, _machine_for(crowd, mechanism, seed))
    best = best_answers(crowd, answers)
    queue_table, queue = queue_of(best)
    tables = {"answers": answers_table(best), "queue": queue_table, "blocklist": blocklist(crowd, answers)}
    figures = AnswersPart(
        machine_skill=machine_skill(answers),
        calibration=None,
        mean_confidence=float(best.confidence.mean()),
        queue=queue,
    )
    warnings = []
    gold = crowd.gold
    if len(gold.task):
        tables["calibration"], figures["calibration"] = calibration_of(best)
        right = int(np.sum(best.label[gold.task] == gold.truth))
        warnings += against_gold(right, len(gold.task), crowd.labels.classes)
    warnings += _weak_features_warnings(figures["machine_skill"], crowd.labels.classes)
    return figures, tables, warnings


def _machine_for(crowd: Crowd, mechanism: Mechanism, seed: int) -> Machine | None:
    if crowd.features is None:
        return None
    # The answers have a random stream of their own, so that finding them changes no score.
    return held_out(crowd.features, mechanism.learner, mechanism.l2, stream(seed, Purpose.MECHANISM, 1))


def _weak_features_warnings(skill: float | None, classes: int) -> list[str]:
    if skill is None or skill >= _WEAK_MACHINE:
        return []
    chance = 1 / classes
    accuracy = chance + skill * (1 - chance)
    return [
        f"The features are too weak to help: a machine on them has a balanced accuracy of about {accuracy:.2f}, where "
        f"chance is {chance:.2g}. Rely on overlap or gold instead."
    ]


def _copier_warnings(crowd: Crowd, copying: Copying) -> list[str]:
    flagged_by_source = {
        "the model, since they share its mistakes (copies_model)": copying.of_model,
        "one another, since they share their mistakes (copies_worker)": copying.of_worker,
    }
    warnings = []
    for source, flagged in flagged_by_source.items():
        if flagged.any():
            warnings.append(
                f"These workers seem to copy {source}: {named(crowd.worker_ids[flagged])}. That is no proof, and no "
                "money is withheld."
            )
    return warnings


def quality_summary(quality: Quality) -> AnswersPart:
    return quality.figures


def quality_columns(quality: Quality) -> dict[str, ArrayLike]:
    """The column of payments.csv that flags copiers. Nobody is flagged for both kinds of copying."""
    flags = np.full(len(quality.copying.of_model), "", dtype=object)
    flags[quality.copying.of_model] = "copies_model"
    flags[quality.copying.of_worker] = "copies_worker"
    return {"flags": flags}
