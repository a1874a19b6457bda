"""Whether paid labels are among the new ones although their tasks, or their workers, have other ids.

Tables here have the columns worker, task and label. The ids of one kind are ignored, and those of the other compared.
"""

from collections import Counter
from functools import cached_property

import pandas as pd

from simulator.tables.canonical import canonical
from simulator.tables.crowd.account import Kind, other_kind

# In unrelated batches, a pattern of answers is equally frequent at most this often, which is the greatest chance of
# any positive Poisson count.
_CHANCE_OF_EQUAL_COUNTS = 0.37
# These two are judgements.
_SHARE_OF_PATTERNS = 0.9  # must recur, which leaves room for a few corrected answers
_FALSE_ALARM = 0.001


class Renamed:
    """The new labels, on the supposition that their ids of this kind have been changed."""

    def __init__(self, new_labels: pd.DataFrame, kind: Kind) -> None:
        self.kind = kind
        self._kept = other_kind(kind)
        self._as_written = new_labels

    def could_hold(self, paid: pd.DataFrame) -> bool:
        """Whether they have room for all the paid labels. That is weak evidence, since any larger week may have."""
        paid = _with_canonical_answers(paid)
        has_same_classes = paid["label"].isin(self._new["label"].unique()).all()
        columns = [self._kept, "label"] if has_same_classes else [self._kept]
        needed = paid.value_counts(columns)
        available = self._new.value_counts(columns).reindex(needed.index, fill_value=0)
        return bool((available >= needed).all())

    def repeat(self, paid: pd.DataFrame) -> bool:
        """Whether the paid labels' patterns recur, alone or among other work. That is strong evidence."""
        paid_patterns = self._patterns(_with_canonical_answers(paid))
        surpluses = [self._new_patterns[pattern] - count for pattern, count in paid_patterns.items()]
        if _is_beyond_luck([surplus == 0 for surplus in surpluses], _CHANCE_OF_EQUAL_COUNTS):
            return True
        return _is_beyond_luck([surplus >= 0 for surplus in surpluses], self._chance_of_holding_a_pattern)

    @cached_property
    def _chance_of_holding_a_pattern(self) -> float:
        """Good and Turing's estimate of the chance that an unrelated batch's pattern is among the new ones."""
        counts = list(self._new_patterns.values())
        return max(1 - counts.count(1) / sum(counts), _CHANCE_OF_EQUAL_COUNTS)

    @cached_property
    def _new(self) -> pd.DataFrame:
        return _with_canonical_answers(self._as_written)

    @cached_property
    def _new_patterns(self) -> Counter[int]:
        return self._patterns(self._new)

    def _patterns(self, labels: pd.DataFrame) -> Counter[int]:
        """A task's pattern is who gave it which answer, and a worker's is which answer they gave to each task.

        A sum of hashes stands for the pattern, whatever the order of the rows.
        """
        hashes = pd.util.hash_pandas_object(labels[[self._kept, "label"]], index=False)
        return Counter(hashes.groupby(labels[self.kind]).sum().tolist())


def _is_beyond_luck(recurs: list[bool], chance: float) -> bool:
    """Whether nearly all the patterns recur, and would hardly ever do so if each had only this chance."""
    from scipy.special import bdtrc

    if sum(recurs) < _SHARE_OF_PATTERNS * len(recurs):
        return False
    return bool(bdtrc(sum(recurs) - 1, len(recurs), chance) < _FALSE_ALARM)


def _with_canonical_answers(labels: pd.DataFrame) -> pd.DataFrame:
    codes, answers = pd.factorize(labels["label"])
    return labels.assign(label=answers.map(canonical)[codes])
