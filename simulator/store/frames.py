"""The DataFrames that a Result holds. pandas is slow to load, so it is imported when the first one is made."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from simulator.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd


def frame(rows: Iterable[Mapping[str, object]], columns: Sequence[str] | None = None) -> "pd.DataFrame":
    """A table of these rows, in which None becomes a missing number."""
    import pandas as pd

    missing = float("nan")
    filled = [{column: missing if value is None else value for column, value in row.items()} for row in rows]
    return pd.DataFrame(filled, columns=columns)


def confusion_table(confusion: Floats, names: Sequence[str]) -> "pd.DataFrame":
    """The table confusion.csv, which has a row for each pair of a truth and a label."""
    import pandas as pd

    pairs = pd.MultiIndex.from_product([names, names], names=["truth", "label"])
    return pd.DataFrame({"share": confusion.ravel()}, pairs).reset_index()
