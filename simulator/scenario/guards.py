"""Checks around a user's own function, so that a fault in it is named and not passed on.

In each, `part` is what a message calls the function, such as "score 'mine'".
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from simulator.arrays import Floats, one_hot
from simulator.errors import InputError, require

_ROUNDING = 1e-9  # a result that is this little below its bound has only been rounded


@contextmanager
def blamed_on(part: str) -> Iterator[None]:
    """Turn any error in the block into a message that names the part."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{part} failed: {type(error).__name__}: {error}") from error


def checked_numbers(returned: Any, shape: tuple[int, ...], part: str, lowest: float = 0.0) -> Floats:
    """What a function returned, as finite numbers of this shape, none of which is below `lowest`."""
    numbers = np.broadcast_to(np.asarray(returned, dtype=float), shape)
    require(np.isfinite(numbers).all(), f"{part} gave NaN or infinity. Guard its divisions.")
    if (numbers < lowest - _ROUNDING).any():
        raise InputError(f"{part} gave {numbers.min():g}, below lowest={lowest:g}.")
    return numbers


def checked_weights(returned: Any, rows: int, classes: int, part: str) -> Floats:
    """What a function returned, as weights [row, class]. It may give those, or just one class for each row."""
    returned = np.asarray(returned)
    names_classes = returned.ndim < 2 and returned.dtype.kind in "biu"  # Booleans or integers
    if not names_classes:
        return checked_numbers(returned, (rows, classes), part)
    if (returned >= classes).any():
        raise InputError(f"{part} gave class {returned.max()}, but the last is {classes - 1}.")
    return one_hot(np.broadcast_to(returned.astype(int), rows), classes)
