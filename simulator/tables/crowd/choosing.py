"""Reading only some of a table: the rows that meet the user's conditions, and the columns that are not ignored."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from simulator.arrays import Bools
from simulator.errors import InputError, suggest
from simulator.spelling import option
from simulator.tables.canonical import commonest_spellings, is_among
from simulator.tables.crowd.columns import ALONE, find_family, unprefixed
from simulator.tables.options import Condition, CrowdOptions, listed
from simulator.tables.table import Table, folded


class NoRowsLeft(InputError):
    """The conditions leave nothing of a file. That is no fault if other files are left, so the caller may go on."""

    def __init__(self, message: str, row_count: int) -> None:
        super().__init__(message)
        self.row_count = row_count


class Choice:
    """The choice of one file's rows and columns, with an account of what it left out.

    A condition may name a column that appears only once the table has been unfolded, such as `worker`. So it waits
    until a table has its column, and `finish` refuses any that is still waiting.
    """

    def __init__(self, options: CrowdOptions) -> None:
        self._waiting = options.conditions
        self._patterns = listed(options.ignore)
        self._named_columns = options.named_columns
        self._columns_seen: list[str] = []
        self.dropped_rows = 0
        self.misses: dict[str, str] = {}  # a warning for each value or pattern that caught nothing, in case of a typo

    def rows_to_keep(self, table: Table) -> Bools:
        self._columns_seen += table.names
        conditions_by_column: dict[str, list[Condition]] = {}
        for condition in list(self._waiting):
            if column := find_family(table, condition.column).get(ALONE):
                conditions_by_column.setdefault(column, []).append(condition)
                self._waiting.remove(condition)

        keep = np.ones(len(table.frame), dtype=bool)
        for column, conditions in conditions_by_column.items():
            # A cell cannot equal two values, so to ask for both is to ask for either.
            wanted = [condition.value for condition in conditions if condition.must_equal]
            unwanted = [condition.value for condition in conditions if not condition.must_equal]
            if wanted:
                keep &= is_among(table.frame[column], wanted)
            keep &= ~is_among(table.frame[column], unwanted)
            unmet = _unmet_values(table, column, [*wanted, *unwanted])
            if not keep.any():
                problem = next(iter(unmet.values()), f"{table.file}: no row meets every condition ({option('where')}).")
                raise NoRowsLeft(problem, self.dropped_rows + len(keep))
            self.misses |= unmet
        self.dropped_rows += int((~keep).sum())
        return keep

    def chosen_rows(self, table: Table) -> Table:
        return table.where(self.rows_to_keep(table))

    def chosen_columns(self, table: Table) -> Table:
        ignored = self.ignored_among(table.names, table.file)
        return table.with_columns({}, without=ignored) if ignored else table

    def ignored_among(self, names: Collection[str], file: str) -> set[str]:
        """The names that fit a pattern. A column that another option names is needed, and so is never ignored."""
        ignored = set()
        for pattern in self._patterns:
            fitting = [name for name in names if _fits(name, pattern)]
            if not fitting:
                self.misses[pattern] = f"{file}: no column fits {option('ignore', pattern)}. {suggest(pattern, names)}"
            ignored.update(fitting)
        needed = set(map(folded, self._named_columns))
        return {name for name in ignored if folded(name) not in needed}

    def finish(self, file: str) -> None:
        if self._waiting:
            column = self._waiting[0].column
            choices = suggest(column, dict.fromkeys(self._columns_seen))
            raise InputError(f"{file}: there is no column '{column}' ({option('where')}). {choices}")


def _unmet_values(table: Table, column: str, values: Iterable[str]) -> dict[str, str]:
    """A sentence for each value that no row has."""
    cells = table.frame[column]
    unmet = [value for value in values if value and not is_among(cells, [value]).any()]
    choices = commonest_spellings(cells).values() if unmet else ()
    sentences = {}
    for value in unmet:
        problem = f"no row has '{value}' in '{column}' ({option('where')})"
        sentences[f"{column}={value}"] = f"{table.file}: {problem}. {suggest(value, choices)}"
    return sentences


def _fits(name: str, pattern: str) -> bool:
    """Only a star is special in a pattern, because column names are full of brackets and question marks."""
    expression = ".*".join(map(re.escape, folded(pattern).split("*")))
    return any(re.fullmatch(expression, folded(spelling), re.DOTALL) for spelling in (name, unprefixed(name)))
