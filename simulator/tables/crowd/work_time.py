"""How long each label took."""

import numpy as np
import pandas as pd

from simulator.arrays import Floats
from simulator.tables.table import Table
from simulator.tables.times import durations, moments


def seconds_per_label(answers: Table) -> Floats | None:
    """The seconds for each row, with NaN where they are unknown. The result is None if none are known.

    A duration in the export is shared equally among the answers that came from its row. Where there is none, the time
    from start to finish is shared among the answers of a page, which are those that a worker began and ended together.
    """
    frame = answers.frame
    seconds = np.full(len(frame), np.nan)
    if "seconds" in frame:
        seconds = durations(frame["seconds"]) / _group_sizes(frame, ["worker", "row"])
    if "started" in frame and "finished" in frame and np.isnan(seconds).any():
        page_seconds = moments(frame["finished"]) - moments(frame["started"])
        shares = page_seconds / _group_sizes(frame, ["worker", "started", "finished"])
        seconds = np.where(np.isnan(seconds) & (shares >= 0), shares, seconds)
    return seconds if np.isfinite(seconds).any() else None


def _group_sizes(frame: pd.DataFrame, columns: list[str]) -> Floats:
    """For each row, how many rows have the same cells in these columns."""
    group_of_row = frame.groupby(columns, sort=False).ngroup().to_numpy()
    return np.asarray(np.bincount(group_of_row)[group_of_row], dtype=float)
