"""Spellings that may stand for one id, such as Ann and ann, or 0001, 1 and 1.0.

Ids are text, and nothing here ever merges two of them. It serves only to stop a run that would pay twice.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from simulator.tables.table import folded

_PADDED_NUMBER = re.compile(r"(?<![\w.])0*(\d+)(?:\.0+)?(?![\w.])")
_WITH_EXPONENT = re.compile(r"\d(?:[.,]\d+)?e\+\d+")
_DIGITS_KEPT = (6, 15, 17)  # of a long number, by Excel, by LibreOffice and by a float
_FEWEST_DIGITS_ROUNDED = 12  # Excel writes shorter numbers in full

Shorten = Callable[[str], Iterator[str]]
Spellings = dict[str, list[str]]  # from a simplified spelling to the ids that have it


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


@dataclass(frozen=True)
class Alike:
    """A paid id and a new one that may stand for the same worker or task."""

    paid: str
    new: str
    is_shortened: bool  # One has lost detail that the other has, and so may stand for several ids.


def spelled_alike(paid_ids: Iterable[str], new_ids: Iterable[str], shorten: Shorten) -> list[Alike]:
    """Every such pair of two different spellings."""
    paid = _by_simple_spelling(paid_ids)
    new = _by_simple_spelling(new_ids)
    pairs = []
    for key in paid.keys() & new.keys():
        pairs += [Alike(one, other, False) for one, other in product(paid[key], new[key]) if one != other]
    pairs += [Alike(long, short, True) for long, short in _shortened_to(paid, new, shorten)]
    pairs += [Alike(short, long, True) for long, short in _shortened_to(new, paid, shorten)]
    return pairs


def _by_simple_spelling(ids: Iterable[str]) -> Spellings:
    spellings = defaultdict(list)
    for written in ids:
        spellings[simplified(written)].append(written)
    return dict(spellings)


def _shortened_to(one_side: Spellings, other_side: Spellings, shorten: Shorten) -> Iterator[tuple[str, str]]:
    """Each id that the other side lacks, beside any id there that is a short form of it."""
    for key in one_side.keys() - other_side.keys():
        for long in one_side[key]:
            for form in shorten(long):
                for short in other_side.get(simplified(form), []):
                    yield long, short
