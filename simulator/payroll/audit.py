"""An audit of a real job, in two runs: the first draws the tasks, and the second is given their truth as gold."""

import zlib
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from simulator.arrays import Bools, Floats, Ints, totals
from simulator.payroll.new_labels import NewLabels
from simulator.summaries.pay_money import AuditCounts
from simulator.tables.crowd.reading import Crowd
from simulator.tables.table import joined, some
from simulator.world.labels import Gold
from simulator.world.randomness import Purpose, stream


@dataclass
class Audit:
    """Stands in for the expert whom the mechanism consults, and remembers what it was asked.

    The draw depends on the labels and the seed, never on gold, so both runs make the same one.
    """

    crowd: Crowd
    seed: int
    auditable: Bools | None = None  # [T]: the tasks that may be drawn; None for all of them
    drawn: Ints = field(init=False)  # the tasks to audit
    chances: Floats = field(init=False)  # the chance that each of them had of being drawn
    truth: Ints = field(init=False)  # the class of each; −1 where it is still to come, or the expert could not say

    def __call__(self, chances: Floats) -> Gold:
        """Draw each task with its chance [T], and return the truth of those drawn, as far as the user has given it."""
        # The draw is keyed by all the job's task ids, which no worker sees, so the seed does not tell where to try.
        job_key = zlib.crc32(joined(self.crowd.task_ids, "\0").encode())
        rng = stream(self.seed, Purpose.AUDIT, job_key)
        self.drawn = np.flatnonzero(rng.random(len(chances)) < chances)
        self.chances = chances[self.drawn]
        self.truth = self.crowd.gold.by_task(len(chances))[self.drawn]
        answered = self.truth >= 0
        return Gold(self.drawn[answered], self.truth[answered])

    @property
    def declined(self) -> dict[str, str]:
        """What the expert wrote in place of a class, such as "unsure", by the id of each drawn task."""
        skipped = self.crowd.skipped_gold
        unanswered = self.crowd.task_ids[self.drawn[self.truth < 0]]
        return {task: skipped[task] for task in unanswered if task in skipped}

    @property
    def waiting(self) -> int:
        """How many drawn tasks the expert has still to look at."""
        return int((self.truth < 0).sum()) - len(self.declined)


def tasks_to_audit(new_labels: NewLabels, min_labels: int) -> Bools:
    """Mark [T] the tasks on which this run's pay depends. A score is unbiased only if all its tasks could be drawn."""
    labels = new_labels.crowd.labels
    # A worker with too few new labels is scored on their earlier ones too.
    has_few = (new_labels.per_worker > 0) & (new_labels.per_worker < min_labels)
    counts = new_labels.is_new | has_few[labels.worker]
    if not counts.any() and new_labels.last_run is not None:
        counts = new_labels.last_run.paid_for  # A repeated run draws what it drew before, and so needs no more gold.
    return totals(labels.task, counts, labels.tasks) > 0


def audit_summary(audit: Audit) -> AuditCounts:
    gold_used = int((audit.truth >= 0).sum())
    return {"drawn": len(audit.drawn), "waiting": audit.waiting, "unused_gold": len(audit.crowd.gold.task) - gold_used}


def audit_warnings(audit: Audit) -> list[str]:
    if not audit.declined:
        return []
    return [
        f"The expert gave no class for {len(audit.declined):,} of the {len(audit.drawn):,} audited tasks "
        f"({some(audit.declined)}), so the model's guess stands there. Its errors on such tasks go uncorrected."
    ]


def audit_table(audit: Audit) -> pd.DataFrame:
    """audit.csv. With its blank labels filled in, it serves as the second run's gold."""
    tasks = audit.crowd.task_ids[audit.drawn]
    declined = audit.declined
    labels: list[str | None] = []
    for task, truth in zip(tasks, audit.truth, strict=True):
        if truth >= 0:
            labels.append(audit.crowd.classes.names[truth])
        else:
            labels.append(declined.get(task))
    return pd.DataFrame({"task": tasks, "chance": audit.chances, "label": np.array(labels, dtype=object)})
