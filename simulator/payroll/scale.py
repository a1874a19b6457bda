"""Answers that lie on a scale, such as ratings from 1 to 5, where a near miss is better than a far one.

A score for such answers takes a class's number to be its place on the scale. So the user's order is applied once, by
numbering the crowd's classes afresh.
"""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from simulator import limits
from simulator.arrays import Floats, Ints
from simulator.errors import require
from simulator.mechanism.moments import Moments
from simulator.spelling import option
from simulator.tables.canonical import canonical
from simulator.tables.crowd.reading import Crowd
from simulator.tables.options import listed
from simulator.tables.table import some
from simulator.world.labels import Gold

GivenOrder = str | Sequence[str | float]  # the answers from one end to the other: "1,2,3", or a list
Order = tuple[str, ...]

_TIE_WORDS = frozenset({"tie", "draw", "equal", "same", "about the same", "neutral", "no preference"})
# These are judgements, between missing a scale and suggesting one for classes that merely get confused.
_LEAST_GAP = 0.1  # between how far neighbouring answers and distant ones go together, where chance is 1
_STANDARD_ERRORS = 3


def read_order(given: GivenOrder) -> Order:
    """In a text, commas part the answers, and an answer that holds a comma is put in double quotes."""
    if isinstance(given, str):
        given = next(csv.reader([" ".join(given.splitlines())], skipinitialspace=True))
    order = tuple(answer.strip() for answer in listed(given))
    require(
        2 <= len(order) <= limits.CLASSES and all(order),
        f"{option('order')} needs from 2 to {limits.CLASSES} answers, with none blank, and was given "
        f"'{some(order)}'. List the whole scale, as in {option('order', '1,2,3,4,5')}.",
    )
    commonest, uses = Counter(map(canonical, order)).most_common(1)[0]
    require(uses == 1, f"{option('order')} has '{commonest}' more than once. List each answer once.")
    return order


def order_as_text(order: Sequence[str]) -> str:
    """The text that `read_order` reads back."""
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(order)
    return text.getvalue()


def on_scale(crowd: Crowd, order: Order | None) -> Crowd:
    """The same crowd, with class k as step k + 1 of the scale. A step that nobody chose becomes a class too."""
    if order is None:
        return crowd
    steps = _step_of_each_class(crowd, order)
    names = list(order)
    for name, step in zip(crowd.classes.names, steps, strict=True):
        names[step] = name  # The files' own spelling is kept.
    class_by_key = {canonical(answer): step for step, answer in enumerate(order)}
    class_by_key |= {key: steps[number] for key, number in crowd.classes.class_by_key.items()}

    renumbered = np.array(steps)
    model = crowd.model
    if model is not None:
        model = replace(model, answer=np.where(model.answer >= 0, renumbered[model.answer], -1))
    return replace(
        crowd,
        labels=replace(crowd.labels, value=renumbered[crowd.labels.value], classes=len(order)),
        classes=replace(crowd.classes, names=tuple(names), class_by_key=class_by_key),
        gold=Gold(crowd.gold.task, renumbered[crowd.gold.truth]),
        model=model,
    )


def _step_of_each_class(crowd: Crowd, order: Order) -> list[int]:
    names = crowd.classes.names
    step_of = {canonical(answer): step for step, answer in enumerate(order)}
    missing = [name for name in names if canonical(name) not in step_of]
    require(
        not missing,
        f"These answers are not in {option('order', order_as_text(order))}: {some(missing)}. Add them to it, or leave "
        f"their labels out with {option('skip')}.",
    )
    steps = [step_of[canonical(name)] for name in names]
    # Of two classes the second is the positive one, and a prior is given as its share.
    require(steps != [1, 0] or len(order) > 2, f"{option('order')}: of two answers, put '{names[1]}' last.")
    return steps


def are_numbers(names: Sequence[str]) -> bool:
    """Classes that are all numbers are listed from the smallest, so they need no order to lie on a scale."""
    return bool(pd.to_numeric(pd.Series(names).str.replace(",", "."), errors="coerce").notna().all())


def likely_order(names: Sequence[str], pairs: Moments) -> Order | None:
    """The scale on which the answers seem to lie, if there is one. Fold 0 of `pairs` has all the pairs of labels."""
    ties = [name for name in names if canonical(name) in _TIE_WORDS]
    if len(names) == 3 and len(ties) == 1:
        first, last = (name for name in names if name not in ties)
        return first, ties[0], last

    shares = pairs.shares[0]
    in_use = np.flatnonzero(shares > 0)
    if len(in_use) < 3:
        return None
    joint = pairs.joint[0][np.ix_(in_use, in_use)]
    places = np.arange(len(in_use)) if are_numbers(names) else _main_direction(joint)
    if not _neighbours_go_together(joint[np.ix_(places, places)], pairs.count[0]):
        return None
    if are_numbers(names):
        return tuple(names)
    return tuple(names[number] for number in in_use[places]) if len(in_use) == len(names) else None


def _main_direction(joint: Floats) -> Ints:
    """Sort the answers by the first axis of a correspondence analysis of their pairs [K, K]."""
    root_shares = np.sqrt(joint.sum(axis=1))
    by_chance = np.outer(root_shares, root_shares)
    _, axes = np.linalg.eigh(joint / by_chance - by_chance)
    places = np.argsort(axes[:, -1] / root_shares)
    return places if places[0] < places[-1] else places[::-1]  # An axis has no sign of its own.


def _neighbours_go_together(joint: Floats, pair_count: float) -> bool:
    """Wherever a scale is cut, the two answers beside the cut share tasks more readily than other pairs across it."""
    shares = joint.sum(axis=1)
    by_chance = np.outer(shares, shares)
    for cut in range(1, len(joint)):
        near = joint[cut - 1, cut]
        near_by_chance = by_chance[cut - 1, cut]
        far = joint[:cut, cut:].sum() - near
        far_by_chance = by_chance[:cut, cut:].sum() - near_by_chance
        # The error takes each count of pairs to be a Poisson count near what chance would give.
        error = np.sqrt((1 / near_by_chance + 1 / far_by_chance) / (2 * pair_count))
        if near / near_by_chance - far / far_by_chance <= max(_LEAST_GAP, _STANDARD_ERRORS * error):
            return False
    return True
