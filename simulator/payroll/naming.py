"""Naming workers in a warning."""

import pandas as pd

_MOST_NAMED = 10  # enough to start looking, and few enough to keep a warning to a line or two


def named(worker_ids: pd.Index | list[str]) -> str:
    """The first few ids, and a count of the rest."""
    first = ", ".join(worker_ids[:_MOST_NAMED])
    if len(worker_ids) <= _MOST_NAMED:
        return first
    return f"{first} and {len(worker_ids) - _MOST_NAMED:,} more"
