"""Columns of text to features: numbers as people write them, and categories in one-hot encoding."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from simulator import limits
from simulator.arrays import Bools, Floats
from simulator.errors import require
from simulator.tables.table import Table, folded

_MOST_CATEGORIES = 100  # One text column gives no more, since the time to train grows with the square of the features.
_LARGEST_NUMBER = 1e150  # Training squares the features and adds them up, which must not overflow.
_LEAST_SHARE_OF_NUMBERS = 0.8  # Above this share, a column's other cells are typos to refuse, and not categories.
_FEW_VALUES = 5  # A column with no more values than this may lack repeats by chance, so it is never taken for ids.
_LEAST_ROWS_PER_CATEGORY = 2  # Categories repeat, and ids do not.
_LEAST_ROWS_PER_CATEGORY_IF_MANY = 5  # More is asked of a column with too many values to keep them all.

_ID_NAME = re.compile(r"(?i:(^|[ _.])id$|^(index|row|unnamed: \d+)$)|[a-z]I[dD]$")
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-"}
_DECORATION = re.compile(r"[\s'’$€£%]")
_ACCOUNTANTS_MINUS = re.compile(r"^\((.+)\)$|^(.+)-$")  # Both (5) and 5- mean −5.
_THOUSANDS_MARK = {".": ",", ",": "."}  # by decimal mark


def _number_pattern(decimal_mark: str) -> re.Pattern[str]:
    sign = r"[-+]?"
    digit_ahead = rf"(?=[{decimal_mark}]?\d)"
    grouped_digits = rf"[1-9]\d{{0,2}}(?:[{_THOUSANDS_MARK[decimal_mark]}]\d{{3}})+"
    fraction = rf"[{decimal_mark}]\d*"
    exponent = r"e[-+]?\d+"
    return re.compile(rf"{sign}{digit_ahead}(?:{grouped_digits}|\d*)(?:{fraction})?(?:{exponent})?")


_NUMBER_PATTERNS = {decimal_mark: _number_pattern(decimal_mark) for decimal_mark in ".,"}


def feature_rows(table: Table, names: list[str], *, allow_missing: bool) -> tuple[Floats, list[str]]:
    """The named columns as an array of [feature, table row], and any warnings. A missing number is NaN.

    Columns of ids are left out, so there may be no features at all.
    """
    require(names, f"{table.file} has no feature columns. Add at least one.")
    columns = []
    warnings = []
    for name in names:
        column = _read_column(table, name)
        if column.looks_like_ids():
            warnings.append(
                f"Column '{name}' of {table.file} is left out: its values, such as '{table.frame[name].max()[:30]}', "
                "hardly repeat, so it looks like an id, a link or free text. If it is a measurement, write it as plain "
                "numbers."
            )
            continue
        if isinstance(column, _WrittenColumn) and column.has_too_many_categories():
            warnings.append(
                f"Column '{name}' of {table.file} has {len(column.values):,} values. The commonest "
                f"{_MOST_CATEGORIES} are features."
            )
        columns.append(column)

    feature_count = sum(column.feature_count() for column in columns)
    require(
        feature_count * len(table.frame) <= limits.FEATURE_CELLS,
        f"{table.file}: {feature_count:,} features (text columns count once per value) on {len(table.frame):,} rows "
        f"are over the limit of {limits.FEATURE_CELLS:,} task-feature cells. Remove some columns.",
    )

    # A column whose own cells leave the decimal mark in doubt follows the other columns, if those agree.
    proven_marks = {column.decimal_mark for column in columns} - {None}
    table_mark = proven_marks.pop() if len(proven_marks) == 1 else None
    no_features = np.empty((0, len(table.frame)))
    features = [column.features(table_mark, allow_missing) for column in columns]
    return np.concatenate([no_features, *features]), warnings


def number_column(table: Table, name: str) -> Floats:
    """The numbers in a column, with NaN where one is missing."""
    column = _read_column(table, name)
    if isinstance(column, _PlainNumbers):
        return column.numbers
    return column.as_numbers(table_mark=None, allow_missing=True)


def _read_column(table: Table, name: str) -> "_PlainNumbers | _WrittenColumn":
    cells = table.frame[name]
    try:
        numbers = np.asarray(pa.array(cells).cast(pa.float64()))
    except pa.ArrowInvalid:
        return _WrittenColumn(table, name)
    has_points = cells.str.contains(".", regex=False).any()
    points_may_group_thousands = has_points and all(map(_NUMBER_PATTERNS[","].fullmatch, cells))
    if points_may_group_thousands or not (np.abs(numbers) < _LARGEST_NUMBER).all():
        return _WrittenColumn(table, name)
    return _PlainNumbers(name, numbers)


class _PlainNumbers:
    """A column in which every cell is a number that has only one reading. It is the common case, and is read fast."""

    def __init__(self, name: str, numbers: Floats) -> None:
        self.name = name
        self.numbers = numbers
        has_fractions = (numbers != np.rint(numbers)).any()
        self.decimal_mark = "." if has_fractions else None

    def looks_like_ids(self) -> bool:
        if not _ID_NAME.search(self.name) or self.decimal_mark:
            return False
        never_repeats = len(np.unique(self.numbers)) == len(self.numbers)
        return never_repeats and len(self.numbers) > _FEW_VALUES

    def feature_count(self) -> int:
        return 1

    def features(self, table_mark: str | None, allow_missing: bool) -> Floats:
        return self.numbers[np.newaxis]


class _WrittenColumn:
    """A column of categories, or of numbers such as "€1.234,50". Each distinct value is examined once."""

    def __init__(self, table: Table, name: str) -> None:
        self.table = table
        self.name = name
        self.value_of_row, distinct = pd.factorize(table.frame[name])
        self.values: list[str] = distinct.tolist()
        self.bare_values = [_undecorated(value) for value in self.values]
        self.is_missing = np.array([value in _MISSING for value in self.bare_values])
        self.is_number_with = {mark: _are_numbers(self.bare_values, mark) for mark in ".,"}

        self.filled_rows = self._count_rows(~self.is_missing)
        rows_with_point = self._count_rows(self.is_number_with["."])
        rows_with_comma = self._count_rows(self.is_number_with[","])
        self.is_numeric = max(rows_with_point, rows_with_comma) > _LEAST_SHARE_OF_NUMBERS * self.filled_rows
        self.decimal_mark: str | None = None  # It stays None unless the cells prove one.
        if self.is_numeric and rows_with_point != rows_with_comma:
            self.decimal_mark = "." if rows_with_point > rows_with_comma else ","

    def has_too_many_categories(self) -> bool:
        return not self.is_numeric and len(self.values) > _MOST_CATEGORIES

    def looks_like_ids(self) -> bool:
        categories = int((~self.is_missing).sum())
        if self.is_numeric or categories <= _FEW_VALUES:
            return False
        least_rows = _LEAST_ROWS_PER_CATEGORY_IF_MANY if self.has_too_many_categories() else _LEAST_ROWS_PER_CATEGORY
        return self.filled_rows < least_rows * categories

    def feature_count(self) -> int:
        return 1 if self.is_numeric else min(len(self.values), _MOST_CATEGORIES)

    def features(self, table_mark: str | None, allow_missing: bool) -> Floats:
        if self.is_numeric:
            return self.as_numbers(table_mark, allow_missing)[np.newaxis]
        return self._one_hot()

    def as_numbers(self, table_mark: str | None, allow_missing: bool) -> Floats:
        """Each row's number. `table_mark` is the decimal mark to use if this column proves none."""
        mark = self.decimal_mark or table_mark
        if mark is None:
            has_comma = np.array(["," in value for value in self.bare_values])
            self._refuse(
                has_comma & self.is_number_with["."],
                "could have a decimal comma or a thousands comma",
                "Write decimals with a point and no thousands separator.",
            )
            mark = "."
        numbers = np.full(len(self.values), np.nan)
        for position in np.flatnonzero(self.is_number_with[mark]).tolist():
            ungrouped = self.bare_values[position].replace(_THOUSANDS_MARK[mark], "")
            numbers[position] = float(ungrouped.replace(mark, "."))
        if not allow_missing:
            self._refuse(self.is_missing, "is a missing value", "Fill it in, or delete the row.")
        is_usable = self.is_missing | (np.abs(numbers) < _LARGEST_NUMBER)
        self._refuse(~is_usable, "is not a usable number, as the rest of the column is", "Correct it.")
        return np.asarray(numbers[self.value_of_row])

    def _one_hot(self) -> Floats:
        """An array of [category, row] for the commonest categories, which is 1 where the row is of that category."""
        # Letter case and a final full stop do not make a new category.
        plain_values = [folded(value).rstrip(".") for value in self.values]
        categories, category_of_value = np.unique(plain_values, return_inverse=True)
        category_of_row = category_of_value[self.value_of_row]
        counts = np.bincount(category_of_row, minlength=len(categories))
        commonest_first = np.argsort(-counts, kind="stable")
        kept = np.sort(commonest_first[:_MOST_CATEGORIES])
        return np.asarray(kept[:, np.newaxis] == category_of_row, dtype=float)

    def _count_rows(self, wanted_values: Bools) -> int:
        return int(wanted_values[self.value_of_row].sum())

    def _refuse(self, faulty_values: Bools, problem: str, fix: str) -> None:
        self.table.require_none(faulty_values[self.value_of_row], f"{{}} in '{self.name}' {problem}", fix, self.name)


def _undecorated(value: str) -> str:
    """The value without spaces, currencies and per cent signs, and with any minus sign in front."""
    bare = _DECORATION.sub("", folded(value))
    return _ACCOUNTANTS_MINUS.sub(r"-\1\2", bare)


def _are_numbers(values: list[str], decimal_mark: str) -> Bools:
    pattern = _NUMBER_PATTERNS[decimal_mark]
    return np.array([bool(pattern.fullmatch(value)) for value in values])
