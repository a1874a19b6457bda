"""Moments and durations, as platforms write them."""

import numpy as np
import pandas as pd

from simulator.arrays import Floats

_ZONE_OFFSETS = {"PST": "-0800", "PDT": "-0700", "UTC": "+0000", "GMT": "+0000"}  # MTurk writes Pacific time.
_DATES = ("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%m/%d/%y", "%d/%m/%y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y")
_CLOCKS = (" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "")
_FORMATS = ("ISO8601", "%a %b %d %H:%M:%S %z %Y", *(date + clock for date in _DATES for clock in _CLOCKS))
_SAMPLE_CELLS = 200  # Every format is tried, so they are tried on a sample that is spread over the column.

# A spreadsheet counts days from 1900. Counts in this range are the years 1998 to 2099.
_FIRST_SPREADSHEET_DAY = 36_000
_LAST_SPREADSHEET_DAY = 73_000
_SPREADSHEET_DAY_OF_1970 = 25_569
_SECONDS_PER_DAY = 86_400
_LEAST_MILLISECONDS = 1e11  # JavaScript counts milliseconds. This many reach 1973, and as seconds they would pass 5000.


def durations(cells: pd.Series) -> Floats:
    """Each cell in seconds, where it is written as a number or as h:mm:ss. Any other cell gives NaN."""
    codes, distinct = pd.factorize(cells)
    seconds = np.array(pd.to_numeric(distinct.str.replace(",", "."), errors="coerce"), dtype=float)
    is_clock = np.asarray(distinct.str.fullmatch(r"\d{1,4}:\d\d:\d\d(\.\d+)?"))
    seconds[is_clock] = pd.to_timedelta(distinct[is_clock]).total_seconds()
    is_duration = np.isfinite(seconds) & (seconds >= 0)
    seconds[~is_duration] = np.nan
    return np.asarray(seconds[codes])


def moments(cells: pd.Series, *, day_first: bool = False) -> Floats:
    """Each cell in seconds since 1970, by the one format that fits the most cells. Any other cell gives NaN.

    Where dates such as 02/03/2026 fit either way round, `day_first` decides.
    """
    codes, distinct = pd.factorize(cells)
    if np.asarray(distinct.str.fullmatch(r"(\d+(\.\d+)?)?")).all():
        return _moments_from_counts(durations(cells))
    for zone, offset in _ZONE_OFFSETS.items():
        distinct = distinct.str.replace(zone, offset)
    times = pd.to_datetime(distinct, format=_best_format(distinct, day_first), errors="coerce", utc=True)
    since_1970 = times - pd.Timestamp(0, unit="s", tz="UTC")
    return np.asarray(since_1970.total_seconds()[codes], dtype=float)


def _moments_from_counts(counts: Floats) -> Floats:
    """A bare number's size shows whether it counts days, milliseconds or seconds."""
    counts_days = (counts > _FIRST_SPREADSHEET_DAY) & (counts < _LAST_SPREADSHEET_DAY)
    seconds = np.where(counts_days, (counts - _SPREADSHEET_DAY_OF_1970) * _SECONDS_PER_DAY, counts)
    return np.where(counts > _LEAST_MILLISECONDS, counts / 1000, seconds)


def _best_format(cells: pd.Index, day_first: bool) -> str:
    step = len(cells) // _SAMPLE_CELLS + 1
    sample = cells[::step]

    def cells_that_fit(time_format: str) -> int:
        return int(pd.to_datetime(sample, format=time_format, errors="coerce", utc=True).notna().sum())

    formats = list(_FORMATS)
    if day_first:
        # The earlier format wins a tie, so those that start with the month go last.
        formats.sort(key=lambda time_format: time_format.startswith("%m"))
    return max(formats, key=cells_that_fit)
