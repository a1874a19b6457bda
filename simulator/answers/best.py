"""The best answer to each real task, how sure it is, and how well it does on gold."""

from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from simulator.answers.calibration import chance_right
from simulator.answers.dawid_skene import Answers
from simulator.answers.ratings import chance_of_next_rating, mean_rating, median_rating
from simulator.answers.waves import labels_still_needed
from simulator.arrays import Floats, Ints, one_hot, ratio, shares_of, sorted_with_places
from simulator.summaries.pay_answers import Calibration, More, Queue
from simulator.tables.crowd.reading import Crowd
from simulator.tables.table import TEXT
from simulator.world.labels import Gold

# All three are judgements of what is useful to read. None changes an answer.
_QUEUED_SHARE = 0.2  # of the tasks
_CALIBRATION_BANDS = 5
_LEAST_GOLD_TO_WARN = 10

_BEYOND_LUCK = 1.645  # standard errors, for a one-sided test at 5%
_JUST_OVER_HALF = 0.501  # with two classes, a probability always stays on its answer's side of a half
_ROUNDING = 1e-9  # tasks whose chances are closer than this keep their own order in the queue


@dataclass(frozen=True)
class BestAnswers:
    """Arrays [T]. Gold calibrates the chances, and never changes a `label`."""

    crowd: Crowd
    label: Ints
    chance_right: Floats
    probability_by_class: Floats  # [T, K], before calibration

    @property
    def is_binary(self) -> bool:
        return self.crowd.labels.classes == 2

    @property
    def gold(self) -> Ints:
        """Each task's truth, or −1."""
        return self.crowd.gold.by_task(self.crowd.labels.tasks)

    @property
    def confidence(self) -> Floats:
        """The chance of being right, as the files show it."""
        if self.is_binary and len(self.crowd.gold.task):
            return np.maximum(self.chance_right, _JUST_OVER_HALF)
        return self.chance_right

    @property
    def probability(self) -> Floats:
        """The chance of the positive class or, beyond two classes, of the label."""
        if self.is_binary:
            return np.where(self.label == 1, self.confidence, 1 - self.confidence)
        return self.confidence

    def named(self, classes: Ints) -> pd.api.extensions.ExtensionArray:
        """Spell each class as the workers did. The class −1 is left blank."""
        return pd.array([*self.crowd.classes.names, None], dtype=TEXT)[classes]


def best_answers(crowd: Crowd, answers: Answers) -> BestAnswers:
    chance = chance_right(answers.best, answers.probability, crowd.gold)
    return BestAnswers(crowd, answers.best, chance, answers.probability)


def best_ratings(crowd: Crowd) -> BestAnswers:
    """The best answers where the classes lie on a scale."""
    median = median_rating(crowd.labels)
    probability = chance_of_next_rating(crowd.labels)
    return BestAnswers(crowd, median, chance_right(median, probability, crowd.gold), probability)


def answers_table(best: BestAnswers, *, with_mean: bool, with_shares: bool) -> pd.DataFrame:
    """answers.csv, which has a row for each task."""
    crowd = best.crowd
    gold = best.gold
    table = pd.DataFrame(
        {
            "task": crowd.task_ids,
            "label": best.named(best.label),
            "probability": best.probability,
            "gold": best.named(gold),
            "final": best.named(np.where(gold >= 0, gold, best.label)),
        }
    )
    if with_mean:
        table["mean"] = mean_rating(crowd.labels)
    if with_shares:
        names = [f"share_{name}" for name in crowd.classes.names]
        table = table.join(pd.DataFrame(shares_of(crowd.labels.counts), columns=names))
    return table


def more_of(crowd: Crowd, lead: int, copies: int) -> tuple[pd.DataFrame, More]:
    """more.csv and its summary. It has the tasks of the next wave. A gold task needs no more labels."""
    labels = crowd.labels
    needed = labels_still_needed(labels.counts, lead, copies)
    needed[crowd.gold.task] = 0
    tasks = np.flatnonzero(needed)
    table = pd.DataFrame(
        {"task": crowd.task_ids[tasks], "labels": labels.per_task[tasks].astype(int), "needed": needed[tasks]}
    )
    return table, More(tasks=len(tasks), labels=int(needed.sum()), lead=lead, copies=copies)


def queue_of(best: BestAnswers) -> tuple[pd.DataFrame, Queue]:
    """queue.csv and its summary. It has the least sure tasks, which are the ones to send for more labels."""
    labels = best.crowd.labels
    gold = best.gold
    sureness = best.chance_right + 2 * (gold >= 0)  # no chance is above 1, so gold tasks come last
    _, least_sure_first = sorted_with_places(np.rint(sureness / _ROUNDING).astype(np.int64))
    queued = least_sure_first[: ceil(_QUEUED_SHARE * labels.tasks)]

    table = pd.DataFrame(
        {
            "task": best.crowd.task_ids[queued],
            "label": best.named(best.label[queued]),
            "confidence": best.confidence[queued],
            "runner_up": best.named(_runner_up(best, queued)),
            "labels": labels.per_task[queued].astype(int),
            "gold": best.named(gold[queued]),
        }
    )
    chance_wrong = 1 - best.confidence
    share_of_errors = float(ratio(chance_wrong[queued].sum(), chance_wrong.sum()))
    return table, Queue(tasks=len(queued), share_of_errors=share_of_errors)


def calibration_of(best: BestAnswers) -> tuple[pd.DataFrame, Calibration]:
    """calibration.csv and its summary. It sorts the gold tasks into bands of probability, to see if those come true."""
    gold = best.crowd.gold
    probability = best.probability[gold.task]
    right = best.label[gold.task] == gold.truth
    came_true = gold.truth == 1 if best.is_binary else right
    outcome = "positive" if best.is_binary else "right"

    band = np.minimum((probability * _CALIBRATION_BANDS).astype(int), _CALIBRATION_BANDS - 1)
    by_band = pd.DataFrame({"probability": probability, outcome: came_true}).groupby(band)
    table = by_band.mean().assign(tasks=by_band.size()).reset_index(drop=True)
    gap = (table["probability"] - table[outcome]).abs()
    summary = Calibration(
        accuracy=float(right.mean()),
        brier=float(np.mean((probability - came_true) ** 2)),
        error=float(np.average(gap, weights=table["tasks"])),
    )
    return table, summary


def against_gold(right: int, gold: int, classes: int) -> list[str]:
    """A warning, if the answers are right on fewer than half of the gold tasks."""
    if gold < _LEAST_GOLD_TO_WARN or right >= gold / 2:
        return []
    cause = "has them reversed" if classes == 2 else "has the classes mixed up, or the job is too hard for this crowd"
    return [f"Most of the best answers contradict the gold. Either the gold or the crowd {cause}."]


def harm_by_machine(answers: Answers, gold: Gold) -> int:
    """How many more gold tasks the labels alone would have got right, or 0 if luck could explain that.

    The labels cannot always show that a machine has learned the workers' own mistakes, but gold can. This is a sign
    test on the tasks where the machine changed whether the answer is right.
    """
    if answers.without_machine is None:
        return 0
    was_right = answers.without_machine[gold.task] == gold.truth
    is_right = answers.best[gold.task] == gold.truth
    harm = int(was_right.sum() - is_right.sum())
    changed = np.count_nonzero(was_right != is_right)
    return harm if harm > _BEYOND_LUCK * np.sqrt(changed) else 0


def machine_skill(answers: Answers) -> float | None:
    """The machine's balanced accuracy against the answers' chances, on a scale from 0 at chance to 1."""
    if answers.machine is None:
        return None
    chance = answers.probability + 1e-12  # so that no class is empty
    classes = chance.shape[1]
    recall = (one_hot(answers.machine_answers, classes) * chance).sum(axis=0) / chance.sum(axis=0)
    return float((recall.sum() - 1) / (classes - 1))


def _runner_up(best: BestAnswers, tasks: Ints) -> Ints:
    """The likeliest class besides the label. Chances that agree to six digits tie, and a tie goes to the first."""
    log_chance = np.log(best.probability_by_class[tasks] + np.finfo(float).tiny).round(6)
    log_chance[np.arange(len(tasks)), best.label[tasks]] = -np.inf
    return np.asarray(log_chance.argmax(axis=1))
