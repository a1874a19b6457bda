"""What every study returns."""

import math
import platform
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from simulator.version import __version__

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1

# A seeded figure can depend on the versions of these, so whoever cites a result needs to know them.
_MAIN_LIBRARIES = ("numpy", "scipy", "pandas", "mesa", "scikit-learn", "matplotlib")


@dataclass(frozen=True, repr=False)
class Result:
    """`summary` is what `summary.json` holds, and `tables` has a DataFrame per CSV file, by its stem."""

    summary: dict[str, Any]
    tables: dict[str, "pd.DataFrame"]
    texts: dict[str, str] = field(default_factory=dict)  # other files, by name, such as "statements/w1.txt"

    # Only the report may put a result in words, and it sits above this room, so the package supplies the function.
    _as_html: ClassVar[Callable[["Result"], str] | None] = None

    def __repr__(self) -> str:
        return f"<Result of {self.summary['command']} {self.summary['name']!r}: {', '.join(self.tables)}>"

    def _repr_html_(self) -> str | None:
        """What a notebook shows."""
        return Result._as_html(self) if Result._as_html else None


def new_result(
    command: str, name: str, summary: Mapping[str, object], tables: dict[str, "pd.DataFrame"], texts: dict[str, str]
) -> Result:
    """The step from a study's typed results to plain data that can be written."""
    head = {"format": FORMAT, "command": command, "version": __version__, "name": name, "libraries": _libraries()}
    # A reader needs to be told which columns are text: "007" and "NA" are ids.
    text_columns = {
        stem: [column for column, kind in table.dtypes.items() if kind.kind in "OU"] for stem, table in tables.items()
    }
    contents = {"tables": text_columns, "texts": list(texts)} | row_counts(tables)
    return Result(rounded(head | dict(summary) | contents), tables, texts)


@cache
def _libraries() -> dict[str, str]:
    from importlib.metadata import version

    return {"python": platform.python_version()} | {library: version(library) for library in _MAIN_LIBRARIES}


def row_counts(tables: dict[str, "pd.DataFrame"]) -> dict[str, dict[str, int]]:
    """The part of a summary by which a reader knows that each table is whole."""
    return {"table_rows": {stem: len(table) for stem, table in tables.items()}}


def rounded(value: Any) -> Any:
    """Plain JSON data, with floats at 8 significant digits and None for NaN."""
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [rounded(item) for item in value]
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        # Adding 0 turns a negative zero into a plain one.
        return float(f"{value:.8g}") + 0.0
    return value
