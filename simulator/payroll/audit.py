"""An audit of a real job, in two runs: the first draws the tasks, and the second is given their truth."""

import zlib
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from simulator.arrays import Floats, Ints
from simulator.tables.crowd.reading import Crowd
from simulator.tables.table import joined, some
from simulator.world.labels import Gold
from simulator.world.randomness import Purpose, stream


@dataclass
class Audit:
    """The draw depends on the labels and the seed, never on gold, so both runs make the same one."""

    crowd: Crowd
    seed: int
    drawn: Ints = field(init=False)
    chances: Floats = field(init=False)  # of the tasks that were drawn
    truth: Ints = field(init=False)  # −1 where it is still to come, or the expert could not say

    def __call__(self, chances: Floats) -> Gold:
        # Keyed by all the job's task ids, which no worker sees, so that knowing the seed does not tell where to try.
        job = zlib.crc32(joined(self.crowd.task_ids, "\0").encode())
        self.drawn = np.flatnonzero(stream(self.seed, Purpose.AUDIT, job).random(len(chances)) < chances)
        self.chances, self.truth = chances[self.drawn], self.crowd.gold.by_task(len(chances))[self.drawn]
        return Gold(self.drawn[self.truth >= 0], self.truth[self.truth >= 0])

    @property
    def declined(self) -> dict[str, str]:
        """The drawn tasks whose gold was skipped, with what the expert said. The model's guess stands for them."""
        skipped = self.crowd.skipped_gold
        return {task: skipped[task] for task in self.crowd.task_ids[self.drawn[self.truth < 0]] if task in skipped}

    @property
    def waiting(self) -> int:
        return int((self.truth < 0).sum()) - len(self.declined)

    def counts(self) -> dict[str, int]:
        unused = len(self.crowd.gold.task) - int((self.truth >= 0).sum())
        return {"drawn": len(self.drawn), "waiting": self.waiting, "unused_gold": unused}

    def warnings(self) -> list[str]:
        return [
            f"The expert gave no class for {len(self.declined):,} of the {len(self.drawn):,} audited tasks "
            f"({some(self.declined)}), so the model's guess stands there. Its errors on such tasks go uncorrected."
        ] * bool(self.declined)

    def table(self) -> pd.DataFrame:
        """With its blanks filled in, it serves as --gold."""
        names = np.array([*self.crowd.classes.names, None], dtype=object)
        tasks, declined = self.crowd.task_ids[self.drawn], self.declined
        labels = [declined.get(task, name) for task, name in zip(tasks, names[self.truth], strict=True)]
        return pd.DataFrame({"task": tasks, "chance": self.chances, "label": np.array(labels, dtype=object)})
