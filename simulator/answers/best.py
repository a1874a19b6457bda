"""The best answer to each real task, how sure it is, and how well it does on gold."""

from dataclasses import asdict, dataclass
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from simulator.answers.calibration import chance_right
from simulator.answers.dawid_skene import Answers, infer
from simulator.arrays import Bools, Floats, Ints, one_hot, ratio, sorted_with_places
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.train import held_out
from simulator.tables.crowd.reading import Crowd
from simulator.tables.table import TEXT

_WEAK = 0.2  # the machine's balanced accuracy, on a scale from 0 at chance to 1
_BANDS = 5
_QUEUED = 0.2  # the share of the tasks
_LEANING = 0.501  # of two classes, a probability stays on its answer's side of a half


@dataclass(frozen=True)
class OnGold:
    accuracy: float
    brier: float
    error: float  # the mean gap between a band's probability and what gold shows


def answers_for(crowd: Crowd, mechanism: Mechanism, rng: np.random.Generator) -> Answers:
    features = crowd.features
    return infer(crowd.labels, None if features is None else held_out(features, mechanism.learner, mechanism.l2, rng))


def best_answers(crowd: Crowd, answers: Answers) -> tuple[dict[str, pd.DataFrame], dict[str, Any], list[str]]:
    """Tables, summary entries and warnings. Gold calibrates the probabilities, and never changes an answer."""
    labels, gold, is_two = crowd.labels, crowd.gold, crowd.labels.classes == 2
    names, known = pd.array([*crowd.classes.names, None], dtype=TEXT), gold.by_task(labels.tasks)
    sure = chance_right(answers, gold)
    shown = np.maximum(sure, _LEANING) if is_two and len(gold.task) else sure
    about = np.ones_like(answers.best) if is_two else answers.best  # the class that `probability` speaks of
    probability = np.where(about == answers.best, shown, 1 - shown)
    _, by_doubt = sorted_with_places(np.rint(1e9 * (sure + 2 * (known >= 0))).astype(np.int64))  # gold comes last
    queued = by_doubt[: ceil(_QUEUED * labels.tasks)]
    tables = {
        "answers": pd.DataFrame(
            {"task": crowd.task_ids, "label": names[answers.best], "probability": probability, "gold": names[known]}
        ),
        "queue": pd.DataFrame(
            {
                "task": crowd.task_ids[queued],
                "label": names[answers.best[queued]],
                "confidence": shown[queued],
                "runner_up": names[_runner_up(answers, queued)],
                "labels": labels.per_task[queued].astype(int),
                "gold": names[known[queued]],
            }
        ),
    }
    skill, warnings = machine_skill(answers), []
    summary: dict[str, Any] = {"machine_skill": skill, "calibration": None, "mean_confidence": float(shown.mean())}
    summary["queue"] = {
        "tasks": len(queued),
        "share_of_errors": float(ratio((1 - shown)[queued].sum(), (1 - shown).sum())),
    }
    if len(gold.task):
        right, happened = answers.best[gold.task] == gold.truth, about[gold.task] == gold.truth
        tables["calibration"], judged = _judged(probability[gold.task], happened, right, is_two)
        summary["calibration"] = asdict(judged)
        warnings += against_gold(int(right.sum()), len(right), labels.classes)
    if skill is not None and skill < _WEAK:
        chance = 1 / labels.classes
        warnings.append(
            f"The features are too weak to help: a machine on them has a balanced accuracy of about "
            f"{chance + skill * (1 - chance):.2f}, where chance is {chance:.2g}. Rely on overlap or gold instead."
        )
    return tables, summary, warnings


def against_gold(right: int, gold: int, classes: int) -> list[str]:
    """A warning, if the answers are mostly wrong."""
    cause = "has them reversed" if classes == 2 else "has the classes mixed up, or the job is too hard for this crowd"
    return [f"Most of the best answers contradict the gold. Either the gold or the crowd {cause}."] * (
        gold >= 10 and right < gold / 2
    )


def machine_skill(answers: Answers) -> float | None:
    """The held-out machine's balanced accuracy against the answers' probabilities, from 0 at chance to 1."""
    if answers.machine is None:
        return None
    chance = answers.probability + 1e-12
    classes = chance.shape[1]
    recall = (one_hot(answers.machine_answers, classes) * chance).sum(axis=0) / chance.sum(axis=0)
    return float((recall.sum() - 1) / (classes - 1))


def _runner_up(answers: Answers, tasks: Ints) -> Ints:
    others = np.log(answers.probability[tasks] + 1e-300).round(6)
    others[np.arange(len(tasks)), answers.best[tasks]] = -np.inf
    return np.asarray(others.argmax(axis=1))


def _judged(probability: Floats, happened: Bools, right: Bools, is_two: bool) -> tuple[pd.DataFrame, OnGold]:
    column, band = "positive" if is_two else "right", np.minimum((probability * _BANDS).astype(int), _BANDS - 1)
    groups = pd.DataFrame({"probability": probability, column: happened}).groupby(band)
    table = groups.mean().assign(tasks=groups.size()).reset_index(drop=True)
    error = np.average((table["probability"] - table[column]).abs(), weights=table["tasks"])
    return table, OnGold(float(right.mean()), float(np.mean((probability - happened) ** 2)), float(error))
