"""Spellings that may stand for one id, such as Ann and ann, or 0001, 1 and 1.0.

Ids are text, and nothing here ever merges two of them. It serves only to stop a run that would pay twice.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

import pandas as pd

from simulator.tables.table import folded

_PADDED_NUMBER = re.compile(r"(?<![\w.])0*(\d+)(?:\.0+)?(?![\w.])")
_WITH_EXPONENT = re.compile(r"\d(?:[.,]\d+)?e\+\d+")
_DIGITS_KEPT = (6, 15, 17)  # of a long number, by Excel, by LibreOffice and by a float
_FEWEST_DIGITS_ROUNDED = 12  # Excel writes shorter numbers in full

Shorten = Callable[[str], Iterator[str]]


def simplified(written: str) -> str:
    """One spelling for ids that differ in letter case, in width, in padding with zeros, or by a final full stop."""
    text = folded(written).removesuffix(".")
    if _WITH_EXPONENT.fullmatch(text):
        return f"{float(text.replace(',', '.')):.16e}"
    return _PADDED_NUMBER.sub(r"\1", text)


def shortened_task(written: str) -> Iterator[str]:
    """Where several numbered questions are read at once, each task's id ends with # and the question's number."""
    yield from _garbled(written)
    if "#" in written:
        yield written.rpartition("#")[0]


def shortened_worker(written: str) -> Iterator[str]:
    """Prodigy writes a worker as DATASET-SESSION, of which the user may keep the session alone."""
    yield from _garbled(written)
    for hyphen in re.finditer("-", written):
        yield written[hyphen.end() :]


def _garbled(written: str) -> Iterator[str]:
    """What a program may have made of the id: a rounded number, or UTF-8 that was read as Windows-1252."""
    if written.isdecimal() and len(written) >= _FEWEST_DIGITS_ROUNDED:
        for digits in _DIGITS_KEPT:
            yield f"{float(written):.{digits - 1}e}"
    if not written.isascii():
        with suppress(UnicodeError):
            yield written.encode().decode("cp1252")


def shared_keys(old_ids: pd.Series, new_ids: pd.Series, shorten: Shorten) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each cell on each side, a `key` that is equal where ids may be one, and whether it `is_shortened`."""
    old = {written: simplified(written) for written in old_ids.unique().tolist()}
    new = {written: simplified(written) for written in new_ids.unique().tolist()}
    return _keys(old_ids, old, set(new.values()), shorten), _keys(new_ids, new, set(old.values()), shorten)


def _keys(ids: pd.Series, simple: dict[str, str], on_other_side: set[str], shorten: Shorten) -> pd.DataFrame:
    """Shortening loses detail, so an id is shortened only to a form that the other side really has."""
    short = {}
    for written, key in simple.items():
        if key not in on_other_side:
            for form in map(simplified, shorten(written)):
                if form in on_other_side:
                    short[written] = form
    return pd.DataFrame({"key": ids.map(simple | short), "is_shortened": ids.isin(list(short))})
