"""Result folders. A write that is cut short leaves the earlier results whole.

New files gather in `.staging`. Renaming that to `.ready` commits them, and they then move into place,
`summary.json` last; whoever next opens the folder finishes a move that was cut short. All this happens under its lock.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from simulator.errors import InputError, require
from simulator.store.lock import holding, remove_if_empty
from simulator.store.result import FORMAT, Result, row_counts
from simulator.store.row_checks import check_rows

SUMMARY = "summary.json"
_FOREIGN = "is not an earlier result, so it stays. Move it, or choose another --out."
_OWNER = ".crowdeq"  # the command that owns the folder, and the files that are its to replace
_NAME = re.compile(r"[^./\\\0][^/\\\0]*(/(?!\.+$)[^/\\\0]+)?")  # a file or subfolder that is not hidden; a file in it

Content = bytes | Iterable[bytes]


def check_writable(folder: Path, advice: str) -> None:
    try:
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. {advice}") from error
    require(existing.is_dir(), f"{existing} is a file. {advice}")
    require(os.access(existing, os.W_OK), f"{existing} is read-only. {advice}")


def check_folder(folder: Path, command: str) -> None:
    """Refuse a folder that cannot take this command's results. Creates nothing."""
    check_writable(folder, "Choose another folder with --out.")
    # Files first: one that another command is just writing arrives after its owner is recorded.
    present = [name for name in (SUMMARY, "scenario.yaml", "report.html") if (folder / name).exists()]
    _finish_move(folder)
    owner = _ownership(folder)["command"]
    if present and not owner:
        raise InputError(f"{folder / present[0]} {_FOREIGN}")
    require(owner in (None, command), f"{folder} holds the results of crowdeq {owner}. Choose another with --out.")


def check_finished(folder: Path) -> None:
    _finish_move(folder)
    require((folder / SUMMARY).is_file(), f"{folder} has no {SUMMARY}. Name a folder that crowdeq finished writing.")


def protect_payments(folder: Path, result: Result) -> None:
    """Exports often share a name, and so a default folder, but one batch's record of money must outlive the next.

    Hold the folder from this check until the result is saved.
    """
    _finish_move(folder)
    earlier = _json(folder / SUMMARY)
    require(
        not earlier.get("money") or earlier.get("labels_digest") == result.summary.get("labels_digest"),
        f"{folder} holds the payments for other labels. Choose a new folder with --out, "
        "or name this one to replace them.",
    )


def claim(folder: Path, command: str) -> None:
    """Mark the folder as this command's before its results exist."""
    check_folder(folder, command)
    with holding(folder):
        if _ownership(folder)["command"] != command:
            write_files(folder, command, [])


def write_files(folder: Path, command: str, files: Iterable[tuple[str, Content]], keep_rest: bool = False) -> None:
    """Put these files in place of the command's earlier ones, or beside them with `keep_rest`."""
    check_folder(folder, command)
    with holding(folder):
        check_folder(folder, command)  # another command may have come first
        ownership, staging = _ownership(folder), folder / ".staging"
        earlier = set(ownership["files"])
        names = set(earlier) if keep_rest else set()
        shutil.rmtree(staging, ignore_errors=True)
        try:
            staging.mkdir()
            for name, content in files:
                path = folder / name
                require(_is_inside(folder, name), f"{path} cannot be written: it must be a plain file in {folder}.")
                require(
                    name in earlier or ("partial" in ownership and "/" not in name) or not path.exists(),
                    f"{path} {_FOREIGN}",
                )
                require(not (staging / name).exists(), f"{path} cannot be written: two files would share that name.")
                (staging / name).parent.mkdir(exist_ok=True)
                # A subfolder may hold a file for each worker, too many to wait for the disk on each.
                write_durably(staging / name, content, sync="/" not in name)
                names.add(name)
            write_durably(staging / _OWNER, json.dumps({"command": command, "files": sorted(names)}).encode())
            staging.rename(folder / ".ready")
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        _finish_move(folder)


def write_durably(path: Path, content: Content, sync: bool = True) -> None:
    with path.open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)
        if sync:
            file.flush()
            os.fsync(file.fileno())


def result_files(result: Result) -> Iterable[tuple[str, Content]]:
    from simulator.store.csv_files import csv_blocks

    for stem, table in result.tables.items():
        yield f"{stem}.csv", csv_blocks(table)
    for name, text in result.texts.items():
        yield name, text.encode(errors="replace")
    summary = result.summary | row_counts(result.tables)  # a program may have changed the tables
    yield SUMMARY, (json.dumps(summary, indent=2, ensure_ascii=False) + "\n").encode(errors="replace")


def read_result(folder: Path) -> Result:
    from simulator.store.csv_files import from_csv

    check_finished(folder)
    summary = _json(folder / SUMMARY)
    require(
        summary.get("format", FORMAT) == FORMAT,
        f"{folder} has format {summary.get('format')}, and this version reads {FORMAT}. Upgrade crowdeq.",
    )

    def inside(name: str) -> Path:
        require(_is_inside(folder, name), f"{name} is not a plain file in the folder")
        return folder / name

    try:
        require({"command", "tables", "texts"} <= set(summary), f"{SUMMARY} is cut short or damaged")
        tables = {stem: from_csv(inside(f"{stem}.csv"), text) for stem, text in summary["tables"].items()}
        result = Result(summary, tables, {name: inside(name).read_text("utf-8") for name in summary["texts"]})
        check_rows(result)
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} is not a whole result folder: {error}. Run its command again.") from error
    return result


def _is_inside(folder: Path, name: str) -> bool:
    """Names may come from ids, or from a folder that somebody sent, so none may lead elsewhere."""
    if not _NAME.fullmatch(name) or Path(name).drive or (folder / name).is_dir():
        return False
    parent = (folder / name).parent
    return parent == folder or not (parent.is_symlink() or parent.is_file())


def _json(path: Path) -> dict[str, Any]:
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return data if isinstance(data, dict) else {}


def _ownership(folder: Path) -> dict[str, Any]:
    if owner := _json(folder / _OWNER):
        return owner
    # A folder that was copied without its hidden files: the summary lists all but the report and figures.
    summary = _json(folder / SUMMARY)
    if "format" not in summary:
        return {"command": None, "files": []}
    names = [SUMMARY, *(f"{stem}.csv" for stem in summary.get("tables", [])), *summary.get("texts", [])]
    return {"command": summary.get("command"), "files": names, "partial": True}


def _finish_move(folder: Path) -> None:
    ready = folder / ".ready"
    if not ready.is_dir():
        return
    with holding(folder):
        if owner := _json(ready / _OWNER):
            stale = [
                name for name in set(_ownership(folder)["files"]) - set(owner["files"]) if _is_inside(folder, name)
            ]
            for name in stale:
                (folder / name).unlink(missing_ok=True)
            remove_if_empty(list({(folder / name).parent for name in stale} - {folder}))
            (ready / _OWNER).replace(folder / _OWNER)
        for path in sorted(filter(Path.is_file, ready.rglob("*")), key=lambda path: path == ready / SUMMARY):
            place = folder / path.relative_to(ready)
            place.parent.mkdir(exist_ok=True)
            path.replace(place)
        shutil.rmtree(ready, ignore_errors=True)
