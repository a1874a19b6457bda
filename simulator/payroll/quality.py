"""What the labels say about tasks and workers: the best answers, the block list and copiers. None of it moves money."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simulator.answers.best import answers_for, best_answers
from simulator.answers.blocklist import blocklist
from simulator.answers.copying import Copying, find_copiers
from simulator.mechanism.assess import Mechanism
from simulator.payroll.naming import named
from simulator.summaries.pay_answers import AnswersPart
from simulator.tables.crowd.reading import Crowd
from simulator.world.randomness import Purpose, stream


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
    # The answers have a random stream of their own, so that finding them changes no score.
    answers = answers_for(crowd, mechanism, stream(seed, Purpose.MECHANISM, 1))
    tables, figures, warnings = best_answers(crowd, answers)
    tables["blocklist"] = blocklist(crowd, answers)
    return cast(AnswersPart, figures), tables, warnings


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
