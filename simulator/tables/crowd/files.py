"""The files that the user's arguments stand for, and the ids that their names can give."""

import re
from pathlib import Path

from simulator.errors import require
from simulator.tables.options import CrowdOptions, File, Files, is_path, result_name, sources_of
from simulator.tables.text import unpacked_name

_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".parquet", ".pq")
_HIDDEN = (".", "~$", "__MACOSX")  # Systems and spreadsheets leave files of their own, whose names start like this.
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def label_sources(labels: Files, options: CrowdOptions, ledger: Path | None) -> list[File]:
    """The files and DataFrames to read, with each folder replaced by the tables in it and in its subfolders.

    A job's folder may also hold its gold, its ledger and its results. None of those is an export.
    """
    other_tables = {Path(table).resolve() for table in options.side_tables if is_path(table)}
    if ledger is not None:
        other_tables.add(ledger.resolve())
    sources: list[File] = []
    for source in sources_of(labels):
        if is_path(source) and Path(source).is_dir():
            sources += _tables_in(Path(source), other_tables)
        else:
            sources.append(source)
    return sources


def _tables_in(folder: Path, other_tables: set[Path]) -> list[Path]:
    reports = folder.glob("*/**/report.html")
    result_folders = {report.parent for report in reports if report.with_name("summary.json").exists()}
    tables = []
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(_HIDDEN) for part in path.relative_to(folder).parts)
        is_table = unpacked_name(path).suffix.lower() in _TABLE_SUFFIXES and path.is_file()
        is_result = not result_folders.isdisjoint(path.parents)
        if is_table and not is_hidden and not is_result and path.resolve() not in other_tables:
            tables.append(path)
    require(tables, f"{folder} holds no file that ends in {', '.join(_TABLE_SUFFIXES)}. Name the files of labels.")
    return tables


def worker_of_each_file(sources: list[File]) -> list[str]:
    """A worker is named for their file or, if all the files have one name, for the folder that it is in."""
    require(all(map(is_path, sources)), "worker_per_file needs files. Give each DataFrame a worker column.")
    names = [result_name(source) for source in sources]
    if len(sources) > 1 and len(set(names)) == 1:
        return [Path(source).absolute().parent.name for source in sources]
    return names


def task_of_each_file(paths: list[Path]) -> tuple[list[str], str]:
    """The task that each file is about, and words for where those names come from.

    A task is named for its file, unless the files have one name or are named for when they were written.
    """
    names = [result_name(path) for path in paths]
    folders = [path.resolve().parent for path in paths]
    names_say_nothing = len(set(names)) == 1 or all(map(_DATE.match, names))
    if not names_say_nothing or len(set(folders)) == 1:
        return names, "the files' names"
    # Two jobs may each have a folder called 7, so a name takes in as much of the path as tells them apart.
    depth = 1
    while len({folder.parts[-depth:] for folder in folders}) < len(set(folders)):
        depth += 1
    origin = "the folders' names" if depth == 1 else f"the last {depth} parts of the folders' paths"
    return ["/".join(folder.parts[-depth:]) for folder in folders], origin
