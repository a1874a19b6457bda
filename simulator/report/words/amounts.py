"""Real money as text. It is paid in whole cents, so it always has two decimals."""

import math

import numpy as np


def amount(money: float) -> str:
    return "–" if math.isnan(money) else f"{money:z,.2f}"


def in_cents(cents: int) -> str:
    return amount(cents / 100)


def rate(bonus: float) -> str:
    """A bonus is a rate, and keeps every digit so that a reader can check a payment by hand."""
    return "–" if math.isnan(bonus) else np.format_float_positional(bonus, min_digits=2)
