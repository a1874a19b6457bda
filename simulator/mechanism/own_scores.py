"""Scores that users register themselves."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from simulator.arrays import Floats
from simulator.errors import InputError, require
from simulator.mechanism.scores import SCORES, Facts, Score, averaged

Function = TypeVar("Function", bound=Callable[..., Any])
_BUILT_IN = frozenset(SCORES)


def register_score(name: str, *, lowest: float = 0.0, per_worker: bool = False) -> Callable[[Function], Function]:
    """A decorator that makes a function available as `score: <name>`.

    The function takes `(report, reference, facts)`, where the first two are 0 or 1, and returns the pay for
    that pair: a number, or an array with an entry per label. `facts.prior(answer)`, `facts.share(answer)`
    and `facts.error_rate(truth)` are such arrays. With `per_worker`, it takes joint counts indexed
    [worker, half, report, reference] and returns each worker's score. It may never go below `lowest`.
    """
    require(isinstance(name, str) and name, 'register_score needs a name: write @register_score("my_score").')
    require(name not in _BUILT_IN, f"'{name}' is a built-in score. Register yours under another name.")
    require(math.isfinite(lowest), f"score '{name}': lowest must be a finite number.")

    def register(function: Function) -> Function:
        def checked(length: int, *arguments: Any) -> Floats:
            try:
                values = np.broadcast_to(np.asarray(function(*arguments), dtype=float), length)
            except Exception as error:
                raise InputError(f"score '{name}' failed: {type(error).__name__}: {error}") from error
            require(np.isfinite(values).all(), f"score '{name}' gave NaN or infinity. Guard its divisions.")
            if (values < lowest - 1e-9).any():
                raise InputError(f"score '{name}' gave {values.min():g}, below lowest={lowest:g}. Lower that.")
            return values

        def pairwise(report: int, reference: int, facts: Facts) -> Floats:
            return checked(len(facts.worker), report, reference, facts)

        SCORES[name] = Score(
            (function.__doc__ or f"given by the rule '{name}'").strip().splitlines()[0].rstrip("."),
            per_label=None if per_worker else averaged(pairwise),
            per_worker=(lambda counts: checked(len(counts), counts)) if per_worker else None,
            lowest=lowest,
            own_code=function,
        )
        return function

    return register
