"""What the labels say about tasks and workers: the best answers, the block list and copiers. None of it moves money."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simulator.answers.best import (
    against_gold,
    answers_table,
    best_answers,
    best_ratings,
    calibration_of,
    harm_by_machine,
    machine_skill,
    more_of,
    queue_of,
)
from simulator.answers.blocklist import blocklist
from simulator.answers.blocs import find_bloc
from simulator.answers.copying import Copying, find_copiers
from simulator.answers.dawid_skene import Answers, infer
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.train import held_out
from simulator.payroll.naming import named
from simulator.scenario.schema import AssignmentSettings
from simulator.spelling import option
from simulator.summaries.pay_answers import AnswersPart
from simulator.tables.crowd.reading import Crowd
from simulator.world.labels import Gold
from simulator.world.randomness import Purpose, stream

_WEAK_MACHINE = 0.2  # on a scale from 0 at chance to 1; a judgement of when a warning is worth the reader's attention


@dataclass(frozen=True)
class Quality:
    """The answers are kept as their tables and figures, since the model behind them is too large to hold on to."""

    figures: AnswersPart
    tables: dict[str, pd.DataFrame]  # answers, queue and blocklist; with gold, calibration; in waves, more
    copying: Copying
    warnings: list[str]


def judge_quality(
    crowd: Crowd,
    mechanism: Mechanism,
    seed: int,
    *,
    ordered: bool = False,
    subjective: bool = False,
    assignment: AssignmentSettings | None = None,
) -> Quality:
    """The mechanism supplies only the kind of machine. `ordered` and `subjective` are as in `PayRule`."""
    figures, tables, warnings = _answers_and_block_list(crowd, mechanism, seed, ordered, subjective)
    if assignment is not None and assignment.lead is not None:
        tables["more"], figures["more"] = more_of(crowd, assignment.lead, assignment.copies)

    model_answer = None if crowd.model is None else crowd.model.answer
    copying = find_copiers(crowd.labels, model_answer, subjective=subjective)

    if not subjective:
        warnings += _bloc_warnings(crowd, ordered)
    return Quality(figures, tables, copying, warnings + _copier_warnings(crowd, copying))


def _answers_and_block_list(
    crowd: Crowd, mechanism: Mechanism, seed: int, ordered: bool, subjective: bool
) -> tuple[AnswersPart, dict[str, pd.DataFrame], list[str]]:
    machine = None
    if crowd.features is not None and not ordered:
        # The answers have a random stream of their own, so that finding them changes no score.
        machine = held_out(crowd.features, mechanism.learner, mechanism.l2, stream(seed, Purpose.MECHANISM, 1))
    answers = infer(crowd.labels, machine)
    best = best_ratings(crowd) if ordered else best_answers(crowd, answers)

    queue_table, queue = queue_of(best)
    tables = {
        "answers": answers_table(best, with_mean=ordered, with_shares=subjective),
        "queue": queue_table,
        "blocklist": blocklist(crowd, answers, ordered=ordered, subjective=subjective),
    }
    figures = AnswersPart(
        machine_skill=machine_skill(answers),
        calibration=None,
        mean_confidence=float(best.confidence.mean()),
        queue=queue,
    )
    if len(crowd.gold.task):
        tables["calibration"], figures["calibration"] = calibration_of(best)
    warnings = _weak_features_warnings(figures["machine_skill"], crowd.labels.classes)
    if not (ordered or subjective):  # where honest answers differ, they may well differ from the gold too
        # Gold that is itself in doubt cannot judge the features.
        warnings += _gold_warnings(figures, crowd) or _misleading_features_warnings(answers, crowd.gold)
    return figures, tables, warnings


def _gold_warnings(figures: AnswersPart, crowd: Crowd) -> list[str]:
    if figures["calibration"] is None:
        return []
    gold = len(crowd.gold.task)
    right = round(figures["calibration"]["accuracy"] * gold)
    return against_gold(right, gold, crowd.labels.classes)


def _weak_features_warnings(skill: float | None, classes: int) -> list[str]:
    if skill is None or skill >= _WEAK_MACHINE:
        return []
    chance = 1 / classes
    accuracy = chance + skill * (1 - chance)
    return [
        f"The features are too weak to help: a model trained on them is about {accuracy:.0%} right, where guessing is "
        f"{chance:.0%}. Rely on several labels a task, or on gold."
    ]


def _misleading_features_warnings(answers: Answers, gold: Gold) -> list[str]:
    harm = harm_by_machine(answers, gold)
    if not harm:
        return []
    return [
        f"The features make the answers worse: without them, {harm:,} more of the {len(gold.task):,} gold tasks are "
        f"right. For better answers, run again without {option('features')} or {option('texts')}."
    ]


def _bloc_warnings(crowd: Crowd, ordered: bool) -> list[str]:
    bloc = find_bloc(crowd.labels, ordered)
    if len(bloc) == 0:
        return []
    return [
        f"A bloc of about {len(bloc)} workers agree with one another but consistently disagree with the rest: "
        f"{named(crowd.worker_ids[bloc])}. If that is an honest view, add {option('subjective', True)}, so that they "
        "do not lose pay for it."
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
