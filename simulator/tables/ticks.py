"""Tick-all-that-apply answers, which list several options in one cell, as "boat|bird" does.

A column has one separator throughout. The difficulty is that a comma may also be part of a single answer, as in
"yes, but off topic". So a mark counts as the separator only if the parts that it cuts behave as options do.
"""

import json
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from simulator.tables.table import cleaned, folded

Separator = re.Pattern[str] | None  # None means that only brackets make a list.

# Chinese and Japanese write these marks with characters of their own.
_BAR = re.compile(r"[|\uff5c]")
_LINE_BREAK = re.compile(r"[\r\n]")
_SEMICOLON = re.compile(r"[;\uff1b]")
_HASH_BETWEEN_WORDS = re.compile(r"(?<=\w)#(?=[^\W\d])")
_COMMA = re.compile(r"[,\uff0c\u3001]")
_NOT_IN_PROSE = (_BAR, _LINE_BREAK)
_SEPARATORS = (*_NOT_IN_PROSE, _SEMICOLON, _HASH_BETWEEN_WORDS, _COMMA)  # The least ambiguous comes first.
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"|\'([^\']*)\'')


class _Evidence(NamedTuple):
    """The reasons to take a mark for the separator. They are compared in this order."""

    list_count: int  # how many answers it shows to be lists
    reveals_named_option: bool  # whether it cuts out an option that the user named and that never stands alone
    is_not_in_prose: bool


def ticked(answer: str, separator: Separator = None) -> list[str]:
    """The options that an answer lists. An ordinary answer lists only itself."""
    if _is_bracketed(answer):
        return _bracketed_options(answer)
    parts = separator.split(answer) if separator else [answer]
    return [part for part in map(str.strip, parts) if part]


def plainest_separator(lists: Collection[str]) -> Separator:
    """The separator of cells that are known to be lists, which is the least ambiguous mark in any of them."""
    for mark in _SEPARATORS:
        if any(map(mark.search, lists)):
            return mark
    return None


def separator_of(answers: Collection[str], named_options: Collection[str] = ()) -> Separator:
    """The mark with the best evidence of being the separator of these answers, if any mark has some."""
    unbracketed = {folded(answer) for answer in answers if not _is_bracketed(answer)}
    seen_whole = unbracketed | {folded(option) for answer in answers for option in ticked(answer)}
    never_alone = set(map(folded, named_options)) - seen_whole

    evidence = {}
    for mark in _SEPARATORS:
        if any(map(mark.search, unbracketed)):
            evidence[mark] = _Evidence(
                list_count=len(_lists_among(unbracketed, mark, strict=False)),
                reveals_named_option=any(never_alone.intersection(ticked(answer, mark)) for answer in unbracketed),
                is_not_in_prose=mark in _NOT_IN_PROSE,
            )
    supported = [mark for mark, reasons in evidence.items() if any(reasons)]
    return max(supported, key=lambda mark: evidence[mark], default=None)


def sure_list(answers: Collection[str]) -> str | None:
    """One of the answers that is surely a list of several options, if there is one."""
    for answer in answers:
        if len(ticked(answer)) > 1:
            return answer
    separator = separator_of(answers)
    lists = _lists_among(answers, separator, strict=separator not in _NOT_IN_PROSE)
    return lists[0] if lists else None


def possible_list(answers: Collection[str]) -> str | None:
    """One of the answers that holds the separator, or else one with a part that is an answer too."""
    separator = separator_of(answers)
    for answer in answers:
        if len(ticked(answer, separator)) > 1:
            return answer
    for answer in answers:
        if may_list(answer, answers):
            return answer
    return None


def may_list(answer: str, options: Collection[str]) -> bool:
    """Whether any mark, taken as the separator, would make the answer a list that holds one of the options."""
    for mark in _SEPARATORS:
        parts = ticked(answer, mark)
        if len(parts) > 1 and any(folded(part) in options for part in parts):
            return True
    return False


def _lists_among(answers: Collection[str], separator: Separator, *, strict: bool) -> list[str]:
    """The answers whose parts behave as options do: they come in another order elsewhere, or stand alone.

    Unless the test is `strict`, it is enough that a later part of one answer comes first in another.
    """
    parts_of = {answer: tuple(map(folded, ticked(answer, separator))) for answer in answers}
    standing_alone = {parts[0] for parts in parts_of.values() if len(parts) == 1}
    coming_first = {parts[0] for parts in parts_of.values() if parts}
    known_options = standing_alone if strict else coming_first
    orders_seen = Counter(frozenset(parts) for parts in set(parts_of.values()))

    def is_list(answer: str, parts: tuple[str, ...]) -> bool:
        if re.fullmatch(r"-?\d+,\d+", answer):
            # This may be one number with a decimal comma, and 2,0 and 2,5 are usual on a rating scale.
            is_whole_or_half = re.fullmatch("5?0*", parts[-1])
            return set(parts) <= standing_alone and not is_whole_or_half
        if separator in _NOT_IN_PROSE and parts[0] in standing_alone:
            return True
        return orders_seen[frozenset(parts)] > 1 or any(part in known_options for part in parts[1:])

    return [answer for answer, parts in parts_of.items() if len(parts) > 1 and is_list(answer, parts)]


def _is_bracketed(answer: str) -> bool:
    return answer.startswith("[") and answer.endswith("]")


def _bracketed_options(answer: str) -> list[str]:
    """The members of a list that is written in JSON, or as Python and NumPy print one."""
    with suppress(ValueError, RecursionError):
        members = json.loads(answer)
        if all(isinstance(member, str) for member in members):
            return [cleaned(member.encode(errors="replace").decode()) for member in members]
    quoted = [in_double or in_single for in_double, in_single in _QUOTED.findall(answer)]
    if quoted:
        return quoted
    inside = answer.strip("[] ")
    return ticked(inside, plainest_separator([inside]))
