"""The wording that all answers share."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from simulator.summaries.common import BonusBounds

# The name of a strategy that always gives one answer is this prefix and then the class.
CONSTANT = "uninformative_"

_DOING = {
    "effort": "making an effort",
    "shirk": "shirking",
    "permuted": "flipping",
    "uninformative": "guessing",
    "shirk_permuted": "flipping a glance",
    "shortcut": "using the shortcut",
    "relabelled": "relabelling",
    "check_unsure": "checking only where the model is unsure",
    "self_trained": "training a classifier of their own",
    "spot_gold": "working only on gold",
    "adaptive": "working adaptively",
    "partial_effort": "looking at only some tasks",
    "leave": "leaving the job",
}

# A sentence that names more strategies than this is hard to take in.
MOST_NAMED = 4
# In a mix, smaller shares are not worth a name, and a smaller remainder is not worth a mention.
_LEAST_NAMED_SHARE = 0.03
_LEAST_REMAINDER = 0.01
_LEAST_MONEY = 1e-10  # a smaller amount is an error of floating point


def short(strategy: str) -> str:
    """A strategy's name as a table shows it, such as "always positive". It also suits a profile's name."""
    name = strategy.replace(CONSTANT, "always ")
    return name.replace("shirk_permuted", "shirk, permuted").replace("partial_effort", "partial effort")


def doing(strategy: str, classes: int = 2) -> str:
    """A strategy as a phrase that can follow "everyone" or "by", such as "making an effort"."""
    is_mix = "%" in strategy  # the name of a mixed profile gives each strategy's share
    if strategy.startswith(CONSTANT) and not is_mix:
        return f"always saying {strategy.removeprefix(CONSTANT)}"
    phrase = _DOING.get(strategy, f"playing {short(strategy)}")
    if classes == 2:
        return phrase
    return phrase.replace("flipping", "permuting")


def mix_in_words(shares: Mapping[str, float]) -> str:
    """A mix such as "71% effort + 29% shirk". The largest shares are named, and the rest are taken together."""
    largest_first = sorted(shares, key=lambda strategy: -shares[strategy])
    named = [strategy for strategy in largest_first[:MOST_NAMED] if shares[strategy] >= _LEAST_NAMED_SHARE]
    parts = [f"{shares[strategy]:.0%} {short(strategy)}" for strategy in named]
    remainder = 1 - sum(shares[strategy] for strategy in named)
    if remainder > _LEAST_REMAINDER:
        parts.append(f"{remainder:.0%} others")
    return " + ".join(parts)


def bonuses(bounds: BonusBounds) -> str:
    """A range of bonuses in a few words, such as "from 0.155" or "none"."""
    if "bonus_to" not in bounds:
        return "none"
    low = bounds["bonus_from"]
    high = bounds["bonus_to"]
    if low is None and high is None:
        return "any"
    if high is None:
        return f"from {money(low)}"
    if low:
        return f"{money(low)} to {money(high)}"
    if high:
        return f"up to {money(high)}"
    return "only 0"


def bonuses_by_verdict(holds: BonusBounds, not_failing: BonusBounds) -> dict[str, str]:
    """The bonuses at which a profile holds, is too close to call and fails, as three columns of a table."""
    return {
        "holds at a bonus of": bonuses(holds),
        "too close to call": _bonuses_between(holds, not_failing),
        "fails": _bonuses_outside(not_failing),
    }


def _bonuses_between(inner: BonusBounds, outer: BonusBounds) -> str:
    if "bonus_to" not in inner:
        return bonuses(outer)
    stretches = []
    outer_low = money(outer.get("bonus_from") or 0)
    inner_low = money(inner["bonus_from"] or 0)
    if outer_low != inner_low:
        stretches.append(f"{outer_low} to {inner_low}")

    inner_high = money(inner["bonus_to"])
    outer_high = money(outer.get("bonus_to"))
    if inner_high != outer_high:
        has_no_end = outer.get("bonus_to") is None
        stretches.append(f"above {inner_high}" if has_no_end else f"{inner_high} to {outer_high}")
    return series(stretches)


def _bonuses_outside(bounds: BonusBounds) -> str:
    if "bonus_to" not in bounds:
        return "any"
    stretches = []
    if bounds["bonus_from"]:
        stretches.append(f"below {money(bounds['bonus_from'])}")
    if bounds["bonus_to"] is not None:
        stretches.append(f"above {money(bounds['bonus_to'])}")
    return series(stretches)


def classes_of(summary: Mapping[str, Any]) -> list[str]:
    """The names of the classes. The oldest folders do not list them, because there were always these two."""
    return list(summary.get("classes") or ("negative", "positive"))


def cell(value: object, digits: int = 3) -> str:
    """A value as a table shows it: a number to so many significant digits, and a dash where there is no value."""
    is_nan = value != value
    if value is None or is_nan:
        return "–"
    if not isinstance(value, float):
        return str(value)
    if abs(value) >= 10**digits:
        return f"{value:,.0f}"  # in full, because 1,234 reads better than 1.23e+03
    return f"{value + 0.0:.{digits}g}"  # adding zero turns -0 into 0


def money(amount: float | None, *, signed: bool = False) -> str:
    """An amount with two decimals, such as "1.56". One below 1 keeps more digits where it has them: 0.155, 0.0033."""
    if amount is None or not math.isfinite(amount):
        return "–"
    if abs(amount) < _LEAST_MONEY:
        return "0.00"
    sign = "+" if signed else ""
    if abs(amount) >= 1:
        return f"{amount:{sign},.2f}"
    # This is three decimals, or as many as two significant digits need. Zeros after the second decimal are dropped.
    decimals = max(3, 1 - math.floor(math.log10(abs(amount))))
    whole, fraction = f"{amount:{sign}.{decimals}f}".split(".")
    return f"{whole}.{fraction.rstrip('0').ljust(2, '0')}"


def series(words: Iterable[str], last: str = "and") -> str:
    """Words listed as in a sentence: "a, b and c"."""
    words = list(words)
    if not words:
        return "none"
    if len(words) == 1:
        return words[0]
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def first_few(names: Sequence[str]) -> list[str]:
    """As many names as a sentence can carry, and then a count of the rest, such as "3 more"."""
    kept = list(names[:MOST_NAMED])
    if len(names) > MOST_NAMED:
        kept.append(f"{len(names) - MOST_NAMED} more")
    return kept


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 cell" or "1,200 cells"."""
    if count == 1:
        return f"{count:,} {noun}"
    return f"{count:,} {noun}s"


def intake(summary: Mapping[str, Any]) -> list[str]:
    """Sentences on how a crowd's files were read, from the summary of `pay` or of `fit`."""
    sentences = list(summary["notes"])
    dropped = [f"{count:,} {reason.replace('_', ' ')}" for reason, count in summary["dropped"].items() if count]
    if dropped:
        sentences.append(f"Answers dropped: {series(dropped)}.")
    return sentences
