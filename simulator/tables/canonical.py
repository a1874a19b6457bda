"""The one spelling by which answers are compared, so that Yes and yes, or 1 and 1.0, are the same answer."""

import re
from collections.abc import Callable, Collection, Iterable

import numpy as np
import pandas as pd

from simulator.arrays import Bools
from simulator.tables.table import folded
from simulator.tables.ticks import ticked

YES_WORDS = frozenset({"1", "true", "yes", "positive", "accept"})
NO_WORDS = frozenset({"0", "-1", "false", "no", "negative", "reject"})
# Three digits after a comma mark thousands. Other such numbers need no care, since they are not taken for whole ones.
_ROUND_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})*,000")
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0*)?(?:e\+0+)?")


def canonical(answer: str) -> str:
    """The answer's canonical spelling, which is "1" for each of 1, +1, 1.0, 1,0 and ["1"], but "1000" for 1,000."""
    answer = folded(_unwrapped(answer))
    if _ROUND_THOUSANDS.fullmatch(answer):
        answer = answer.replace(",", "")
    whole_number = _WHOLE_NUMBER.fullmatch(answer)
    return whole_number[1] if whole_number else answer


def is_yes_or_no(answers: Iterable[str]) -> bool:
    """Whether all these answers are ways to say yes and no."""
    keys = set(map(canonical, answers))
    is_scale = {"0", "-1"} <= keys  # Either can mean no, but together they are points of a scale.
    return keys <= YES_WORDS | NO_WORDS and not is_scale


def is_among(cells: pd.Series, answers: Collection[str]) -> Bools:
    """Which cells are one of these answers, in any spelling."""
    wanted = set(map(canonical, answers))
    codes, distinct = pd.factorize(cells)
    is_wanted = np.array([canonical(answer) in wanted for answer in distinct.tolist()], dtype=bool)
    return np.asarray(is_wanted[codes])


def commonest_spellings(cells: pd.Series, key: Callable[[str], str] = canonical) -> dict[str, str]:
    """From each answer's key to the way that the cells most often spell it. The commonest spellings come first."""
    counts = cells.value_counts().to_dict()
    spellings: dict[str, str] = {}
    for answer in sorted(counts, key=lambda answer: (-counts[answer], answer)):
        spellings.setdefault(key(answer), _unwrapped(answer))
    return spellings


def _unwrapped(answer: str) -> str:
    """A bracketed list of one option stands for that option."""
    if answer.startswith("["):
        options = ticked(answer)
        if len(options) == 1:
            return options[0]
    return answer
