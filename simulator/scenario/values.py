"""The kinds of value that a scenario's keys take, as people type them.

Each kind, at the foot of this file, is a Pydantic type. A `BeforeValidator` tidies what was typed before its type is
checked. An `AfterValidator` checks what the type cannot, and words its own `ValueError` for the user.
"""

import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag

from simulator import limits
from simulator.errors import suggest
from simulator.learning.rules import RULES
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.references import REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.registry import Registry
from simulator.spelling import option
from simulator.world.strategies import CONSTANT, STRATEGIES

LEAST_PRIOR = 1e-6  # estimates and scores divide by a class's prior, so it must stay clear of 0
ROUNDED = 0.005 + 1e-9  # shares that miss 1 by half a percentage point or less are taken to have been rounded
DEFAULT_ERROR = 0.15  # beyond two classes; it is the mean of the defaults of p_plus and p_minus
LARGEST_AMOUNT = 1e12  # beyond any real pay or cost, yet far from overflowing when it is summed or squared
PLUGGABLE: tuple[Registry[Any], ...] = (SCORES, REFERENCES, LEARNERS, RULES, STRATEGIES)  # users may add to these

# Some keys take one value or a list. These tags tell Pydantic which was meant, so that it reports only that error.
SINGLE_TAG = "<one>"
LIST_TAG = "<list>"

_NUMBER = re.compile(r" *[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)? *")


def in_known_case(name: str, known: Collection[str]) -> str:
    """The known name that differs from this one only in letter case or, if there is none, the name as it is."""
    if name in known:
        return name
    for candidate in known:
        if candidate.lower() == name.lower():
            return candidate
    return name


def one_of(choices: Collection[str]) -> AfterValidator:
    """The choices are looked at only when a value is checked, so a part that is registered later is among them."""
    return AfterValidator(lambda name: _chosen(name, choices))


def _chosen(name: str, choices: Collection[str]) -> str:
    choice = in_known_case(name, choices)
    if choice in choices:
        return choice
    message = f"'{name}' is not known. {suggest(name, choices)}"
    for registry in PLUGGABLE:
        if registry is choices:
            message += f" A {registry.kind} of your own needs {option('plugin', 'FILE')}."
    raise ValueError(message)


def _strategy(name: str) -> str:
    """A constant answer passes unchecked, because it is named after a class, and the classes are known only later."""
    return name if name.startswith(CONSTANT) else _chosen(name, STRATEGIES)


def unquoted(value: Any) -> Any:
    """A number in quotes means that number."""
    if not isinstance(value, str) or not _NUMBER.fullmatch(value):
        return value
    return int(value) if value.strip().isdigit() else float(value)


def _whole(value: Any) -> Any:
    """YAML reads 1e3 as a float, but it is a fair way to write a count."""
    number = unquoted(value)
    if isinstance(number, float) and number.is_integer():
        return int(number)
    return number


def _text(value: Any) -> Any:
    """YAML reads a name such as 2024 or true as a number or a Boolean, which is turned back into text."""
    return str(value).lower() if isinstance(value, int | float) else value


def listed(value: Any) -> list[Any]:
    """A single value stands for a list of one."""
    return value if isinstance(value, list) else [value]


def _sums_to_one(shares: list[float]) -> list[float]:
    if abs(sum(shares) - 1) > ROUNDED:
        raise ValueError(f"these shares sum to {sum(shares):g}, not 1. Correct them.")
    return shares


def _square(rows: list[list[float]]) -> list[list[float]]:
    classes = len(rows)
    is_square = all(len(row) == classes for row in rows)
    if not is_square or not 2 <= classes <= limits.CLASSES:
        raise ValueError(f"must be a square matrix: a row and a column for each of 2 to {limits.CLASSES} classes.")
    return rows


def _joint_distribution(rows: list[list[float]]) -> list[list[float]]:
    _sums_to_one([share for row in rows for share in row])
    columns = zip(*rows, strict=True)
    for row, column in zip(rows, columns, strict=True):
        if sum(row) + sum(column) == 0:
            raise ValueError("some class never occurs. Remove its row and column.")
    return rows


def _single_or_list(value: Any) -> str:
    return LIST_TAG if isinstance(value, list) else SINGLE_TAG


def believed_prior(value: Any) -> Any:
    """What the principal takes the prior to be: None for the true one, "estimate", a number, or a list of shares."""
    prior = [unquoted(share) for share in value] if isinstance(value, list) else unquoted(value)
    if prior in (None, "estimate"):
        return prior
    for share in listed(prior):
        if not (isinstance(share, float) and LEAST_PRIOR <= share <= 1 - LEAST_PRIOR):
            advice = "Write null, estimate, a number between 0 and 1, or a list with one for each class."
            raise ValueError(f"{prior!r} is not a prior. {advice}")
    if isinstance(prior, list):
        _sums_to_one(prior)
    return prior


def _threshold(value: Any) -> Any:
    threshold = unquoted(value)
    if threshold is None:
        return None
    if isinstance(threshold, str) and threshold.strip().lower() == "guess":
        return "guess"
    if type(threshold) not in (int, float) or not abs(threshold) <= LARGEST_AMOUNT:
        raise ValueError(f"{value!r} is not a threshold. Write a score, or guess for the score that guessing earns.")
    return float(threshold)


def is_mix(play: Mapping[str, Any]) -> bool:
    """Whether a checked play gives a share for each strategy, and not a play for each group."""
    return all(isinstance(share, float) for share in play.values())


def _play(value: Any) -> Any:
    """What a profile has the crowd do: a strategy, a mix of strategies, or one of those for each group."""
    if isinstance(value, dict) and value:
        is_by_group = all(isinstance(unquoted(entry), str | dict) for entry in value.values())
        if is_by_group:
            return {group: _strategy_or_mix(play) for group, play in value.items()}
    return _strategy_or_mix(value)


def _strategy_or_mix(value: Any) -> str | dict[str, float]:
    if isinstance(value, str):
        return _strategy(value)
    if isinstance(value, dict) and value:
        shares = {name: unquoted(share) for name, share in value.items()}
        if all(type(share) in (int, float) and 0 <= share <= 1 for share in shares.values()):
            _sums_to_one(list(shares.values()))
            return {_strategy(name): float(share) for name, share in shares.items()}
    raise ValueError(
        "write a strategy, shares such as {effort: 0.75, shirk: 0.25}, or one of those for each group, such as "
        "{experts: shirk, novices: effort}."
    )


Number = Annotated[float, BeforeValidator(unquoted)]
Whole = Annotated[int, BeforeValidator(_whole)]
Text = Annotated[str, BeforeValidator(_text), Field(min_length=1)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(unquoted)]
Amount = Annotated[float, Field(ge=0, le=LARGEST_AMOUNT), BeforeValidator(unquoted)]
SignedAmount = Annotated[float, Field(ge=-LARGEST_AMOUNT, le=LARGEST_AMOUNT), BeforeValidator(unquoted)]
Threshold = Annotated[float | Literal["guess"] | None, BeforeValidator(_threshold)]
StrategyName = Annotated[str, AfterValidator(_strategy)]
Play = Annotated[Any, AfterValidator(_play)]

_ClassShare = Annotated[float, Field(ge=LEAST_PRIOR, le=1 - LEAST_PRIOR), BeforeValidator(unquoted)]
_ClassShares = Annotated[list[_ClassShare], AfterValidator(_sums_to_one)]
_ConfusionRow = Annotated[list[Share], AfterValidator(_sums_to_one)]
Confusion = Annotated[list[_ConfusionRow], AfterValidator(_square)]
Joint = Annotated[list[list[Share]], AfterValidator(_square), AfterValidator(_joint_distribution)]

Prior = Annotated[
    Annotated[_ClassShare, Tag(SINGLE_TAG)] | Annotated[_ClassShares, Tag(LIST_TAG)],
    Discriminator(_single_or_list),
]
Errors = Annotated[
    Annotated[Share, Tag(SINGLE_TAG)] | Annotated[Confusion, Tag(LIST_TAG)],
    Discriminator(_single_or_list),
]
Answers = Annotated[
    Annotated[Text, Tag(SINGLE_TAG)] | Annotated[list[Text], Tag(LIST_TAG)],
    Discriminator(_single_or_list),
]
