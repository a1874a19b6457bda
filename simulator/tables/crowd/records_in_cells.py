"""Nested records in a table. Parquet holds them as JSON does, and CSV holds them as text."""

import ast
from contextlib import suppress
from typing import Any

from simulator.tables.crowd.documents import Flattened, flatten_records, shows_worker
from simulator.tables.crowd.nested import find_routes
from simulator.tables.options import CrowdOptions
from simulator.tables.platforms.argilla import is_argilla
from simulator.tables.records import parse_json
from simulator.tables.table import Table
from simulator.tables.ticks import ticked

_SAMPLE_ROWS = 50  # Every table that shows no worker is tested, so the test looks at only a few rows.


def flatten_cells(table: Table, options: CrowdOptions) -> Flattened:
    """The table with its lists opened, if that is where the workers are. Any other table is left as it is."""
    has_argilla_lists = bool(table.matching(r".*\.responses\.users"))
    if not has_argilla_lists:
        if options.is_wide or options.worker_per_file or shows_worker(table, options):
            return Flattened(table)
        sample = table.frame.head(_SAMPLE_ROWS)
        has_objects = any(cells.str.match(r"\[?\s*\{").any() for _, cells in sample.items())
        if not has_objects:
            return Flattened(table)
    records = [{name: _parsed(cell) for name, cell in row.items()} for row in table.frame.to_dict("records")]
    if is_argilla(records) or find_routes(records, options) != [()]:
        return flatten_records(table.file, records, options)
    return Flattened(table)


def _parsed(cell: str) -> Any:
    """The list or object in a cell, whether JSON, Python or NumPy wrote it. Any other cell stays as it is."""
    if not cell.startswith(("[", "{")):
        return cell
    with suppress(ValueError, RecursionError):
        return parse_json(cell)
    # NumPy puts no commas between texts, and Python would read them all as one.
    if "," in cell or "{" in cell:
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
            return ast.literal_eval(cell)
    options = ticked(cell)
    return options if "'" in cell or len(options) != 1 else options[0].split()
