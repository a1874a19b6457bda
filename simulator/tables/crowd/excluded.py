"""The list of workers who are to be neither paid nor used."""

import re
from pathlib import Path

import pandas as pd

from simulator import limits
from simulator.errors import require
from simulator.spelling import option
from simulator.tables.crowd.columns import unprefixed
from simulator.tables.options import CrowdOptions, File, is_path
from simulator.tables.platforms import WORKER_NAMES
from simulator.tables.platforms.plain import column_says
from simulator.tables.reading import read_table
from simulator.tables.records import as_cell, is_json, read_json
from simulator.tables.table import Table, cleaned, folded, name_key, quoted
from simulator.tables.text import read_text, unpacked_name

_IN_GOOD_STANDING = ("approved", "awaiting review")  # These are Prolific's words.


def read_excluded(options: CrowdOptions) -> set[str]:
    """The ids in all the lists. Each is a table with a column of workers, or only ids, one to a line."""
    names = [*([options.worker, unprefixed(options.worker)] if options.worker else []), *WORKER_NAMES, "user_id", "id"]
    ids = {worker for source in options.exclusion_lists for worker in _ids_in(source, names, options.encoding)}
    # Our own tables put an apostrophe before an id that a spreadsheet would take for a formula.
    return (ids | {re.sub(r"^'(?='*[=+@-])", "", worker) for worker in ids}) - {""}


def _ids_in(source: File, names: list[str], encoding: str | None) -> list[str]:
    if is_path(source):
        source = Path(source)
        bare_ids = _bare_ids(source, names, encoding)
        if bare_ids is not None:
            return bare_ids
    elif isinstance(source, pd.DataFrame) and source.empty:
        return []
    table = read_table(source, expect=names, encoding=encoding, header=None, name="the exclude DataFrame")
    return _listed_in(table, names)


def _bare_ids(path: Path, names: list[str], encoding: str | None) -> list[str] | None:
    """The ids in a file that is too short to be a table: a JSON list, one line of ids, or a header with no rows."""
    if is_json(path):
        document = read_json(path, encoding)
        is_bare = isinstance(document, list) and not any(isinstance(member, dict) for member in document)
        return list(map(as_cell, document)) if is_bare else None
    if unpacked_name(path).suffix.lower() in (".xlsx", ".xlsm", ".parquet", ".pq"):
        return None
    lines = read_text(path, limits.TABLE_BYTES, encoding).strip().splitlines()
    if len(lines) > 1:
        return None
    cells = [cleaned(cell).strip('"') for line in lines for cell in re.split("[,;\t]", line)]
    is_header = not set(map(name_key, names)).isdisjoint(map(name_key, cells))
    return [] if is_header else cells


def _listed_in(table: Table, names: list[str]) -> list[str]:
    column = table.find(*names)
    require(
        column or len(table.names) == 1,
        f"{table.file}: it is not clear which column lists the workers to exclude. Call it worker, or keep it alone.",
    )
    # Prolific's list of submissions has everyone in it, and only their status tells who was turned down.
    is_listed = ~column_says(table, ("Status",), _IN_GOOD_STANDING)
    return list(table.frame[column or table.names[0]][is_listed])


def unmatched_id_warnings(excluded: set[str], workers: pd.Series) -> list[str]:
    """A block list may name people from other jobs. But a list that misses everyone, or nearly hits, is suspect."""
    if not excluded:
        return []
    worker_ids = workers.unique().tolist()

    def loosely(worker: str) -> str:
        return folded(worker).lstrip("0").rstrip(".")

    unmatched = set(map(loosely, excluded.difference(worker_ids)))
    near_misses = [worker for worker in worker_ids if worker not in excluded and loosely(worker) in unmatched]
    if near_misses:
        return [f"Still paid, because {option('exclude')} spells their ids differently: {quoted(near_misses)}."]
    if excluded.isdisjoint(worker_ids):
        return [
            f"Nobody is excluded: {option('exclude')} lists ids like {quoted([min(excluded)])}, and the workers have "
            f"ids like {quoted(worker_ids[:1])}."
        ]
    return []
