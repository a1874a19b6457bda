"""The values that one key takes in a sweep, from a list or from a range such as "linspace(0, 1, 11)"."""

import re
from typing import Any

import numpy as np

from simulator import limits
from simulator.errors import InputError, require
from simulator.scenario.schema import SECTIONS
from simulator.scenario.template import spelled
from simulator.scenario.values import listed
from simulator.scenario.yaml_text import parse, plain

TOO_MANY_CELLS = f"over the limit of {limits.REPEATS:,} sweep cells. Use fewer values."

_RANGE = re.compile(r"\s*(?P<spacing>linspace|logspace)\s*\((?P<arguments>.*)\)\s*", re.DOTALL)
_ATTEMPT_AT_RANGE = re.compile(r"[\w.]*(space|range)\s*\(")  # such as np.linspace( or range(

# No key takes a number as large as 1e19: the largest is the seed, which is below 2**63.
_LARGEST_POWER_OF_TEN = 18
_TOO_LARGE = 1e19

_DIGITS_IN_CSV = 8  # the significant digits that sweep.csv keeps
_DIGITS_OF_RANGE = 12  # more than anyone types, and few enough to drop the error of floating point


def axis_values(key: str, given: Any) -> list[Any]:
    """`given` is a list, a single value, or a text that holds a range or values with commas between them."""
    is_whole = _takes_whole_numbers(key)
    values = _values_in_text(given, is_whole) if isinstance(given, str) else listed(plain(given))
    require(values, "there are no values. Write a,b,c or linspace(start, stop, count).")
    distinct = {_as_in_csv(value, is_whole) for value in values}
    require(len(distinct) == len(values), "a value is repeated. List each once, with a point for decimals (0.1,0.2).")
    return values


def _takes_whole_numbers(key: str) -> bool:
    name = key.rpartition(".")[2]
    if name in ("seed", "min_labels"):  # the first is in no section, and the second may also be null
        return True
    fields = [section.model_fields[name] for section in SECTIONS.values() if name in section.model_fields]
    return any(field.annotation is int for field in fields)


def _values_in_text(text: str, is_whole: bool) -> list[Any]:
    written_range = _RANGE.fullmatch(text)
    if written_range is None:
        return _comma_separated(text)
    values = _range_values(written_range["spacing"], written_range["arguments"])
    if is_whole:
        # Neighbours may round to the same whole number, which is then kept once.
        return list(dict.fromkeys(round(value) for value in values))
    return values


def _comma_separated(text: str) -> list[Any]:
    require(
        not _ATTEMPT_AT_RANGE.match(text), "write a range as linspace(start, stop, count), and quote it in a shell."
    )
    values, _ = parse(f"[{text}]", "the list")
    require(isinstance(values, list), "write the values with commas between them.")
    had_own_brackets = len(values) == 1 and isinstance(values[0], list)
    return list(values[0] if had_own_brackets else values)


def _range_values(spacing: str, arguments: str) -> list[float]:
    usage = f"write {spacing}(start, stop, count), with a whole count of 1 or more."
    try:
        start, stop, count = map(float, arguments.split(","))
    except ValueError:
        raise InputError(usage) from None
    require(count.is_integer() and count >= 1, usage)
    require(count <= limits.REPEATS, f"{spacing} is {TOO_MANY_CELLS}")

    if spacing == "logspace":
        require(
            abs(start) <= _LARGEST_POWER_OF_TEN and abs(stop) <= _LARGEST_POWER_OF_TEN,
            "logspace takes powers of ten, as in NumPy: logspace(2, 4, 3) is 100, 1000, 10000.",
        )
        exact = np.logspace(start, stop, int(count))
    else:
        require(abs(start) < _TOO_LARGE and abs(stop) < _TOO_LARGE, "the ends must be finite and below 1e19.")
        exact = np.linspace(start, stop, int(count))

    # Rounding makes 0.3 the same cell whether it was typed or computed.
    values = [_rounded(value, _DIGITS_OF_RANGE) for value in exact]
    if all(value.is_integer() for value in values):
        return [int(value) for value in values]
    return values


def _as_in_csv(value: Any, is_whole: bool) -> object:
    """The value as sweep.csv would show it, since values that it could not tell apart must count as one."""
    if isinstance(value, float) and not is_whole:
        return _rounded(value, _DIGITS_IN_CSV)
    if type(value) in (int, float):
        return value
    return spelled(value)


def _rounded(value: float, significant_digits: int) -> float:
    return float(f"{value:.{significant_digits}g}")
