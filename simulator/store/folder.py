"""Result folders. A write that is cut short leaves the earlier results whole.

New files gather in `.staging`. Renaming that folder to `.ready` commits them. They then move into place, with
`summary.json` last, and whoever next opens the folder finishes a move that was cut short. All of this happens under
the folder's lock.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulator.errors import InputError, require
from simulator.spelling import option
from simulator.store.lock import holding, remove_if_empty
from simulator.store.result import FORMAT, Result, row_counts
from simulator.store.row_checks import check_rows

SUMMARY = "summary.json"
_OWNER = ".crowdeq"  # the file that records a folder's Ownership
# A file or a subfolder that is not hidden, or a file in such a subfolder.
_PLAIN_NAME = re.compile(r"[^./\\\0][^/\\\0]*(/(?!\.+$)[^/\\\0]+)?")

Content = bytes | Iterable[bytes]


@dataclass(frozen=True)
class Ownership:
    """Which command wrote a folder, and so which of its files a rerun may replace. The rest are the user's."""

    command: str | None
    files: frozenset[str]
    lists_figures: bool = True

    def may_replace(self, name: str) -> bool:
        could_be_a_figure = not self.lists_figures and "/" not in name
        return name in self.files or could_be_a_figure


def check_writable(folder: Path, advice: str) -> None:
    try:
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. {advice}") from error
    require(existing.is_dir(), f"{existing} is a file. {advice}")
    require(os.access(existing, os.W_OK), f"{existing} is read-only. {advice}")


def check_folder(folder: Path, command: str) -> None:
    """Refuse a folder that cannot take this command's results. Nothing is created."""
    check_writable(folder, f"Choose another folder with {option('folder')}.")
    # Another command may be writing here. It records its ownership before its files, so look in the opposite order.
    present = [name for name in (SUMMARY, "scenario.yaml", "report.html") if (folder / name).exists()]
    finish_move(folder)
    owner = _ownership(folder).command
    if present and not owner:
        raise _not_ours(folder / present[0])
    require(
        owner in (None, command),
        f"{folder} holds the results of crowdeq {owner}. Choose another with {option('folder')}.",
    )


def check_finished(folder: Path) -> None:
    finish_move(folder)
    require((folder / SUMMARY).is_file(), f"{folder} has no {SUMMARY}. Name a folder that crowdeq finished writing.")


def protect_payments(folder: Path, result: Result) -> None:
    """Exports often share a name, and so a default folder, but one batch's record of money must outlive the next.

    Hold the folder from this check until the result is saved.
    """
    finish_move(folder)
    earlier = _json(folder / SUMMARY)
    require(
        _are_same_labels(earlier, result.summary) or not earlier.get("money"),
        f"{folder} holds the payments for other labels. Choose a new folder with {option('folder')}, "
        "or name this one to replace them.",
    )


def _are_same_labels(earlier: dict[str, Any], summary: dict[str, Any]) -> bool:
    """Two weeks' sheets can have the same workers and rows, so the answers must be the same too."""
    if earlier.get("labels_digest") != summary.get("labels_digest"):
        return False
    if "answers_digest" in earlier:
        return bool(earlier["answers_digest"] == summary.get("answers_digest"))
    # All that an older folder says of its answers is how many each class has.
    return "class_counts" not in earlier or _class_sizes(earlier) == _class_sizes(summary)


def _class_sizes(summary: dict[str, Any]) -> list[int]:
    return sorted(count for count in summary["class_counts"].values() if count)


def latest_summary(folder: Path) -> dict[str, Any]:
    """The summary that was last committed in a folder, or nothing. This takes no lock, and so never waits or writes."""
    return _json(folder / ".ready" / SUMMARY) or _json(folder / SUMMARY)


def claim(folder: Path, command: str) -> None:
    """Mark the folder as this command's before its results exist."""
    check_folder(folder, command)
    with holding(folder):
        if _ownership(folder).command != command:
            write_files(folder, command, [])


def write_files(
    folder: Path,
    command: str,
    files: Iterable[tuple[str, Content]],
    keep_rest: bool = False,
    remove: Iterable[str] = (),
) -> None:
    """Put these files in place of the command's earlier ones. With `keep_rest`, only those in `remove` go."""
    check_folder(folder, command)
    with holding(folder):
        # Another command may have taken the folder while this one waited for the lock.
        check_folder(folder, command)
        earlier = _ownership(folder)
        staging = folder / ".staging"
        shutil.rmtree(staging, ignore_errors=True)
        try:
            staging.mkdir()
            names = {_stage(name, content, staging, earlier) for name, content in files}
            if keep_rest:
                names |= earlier.files - set(remove)
            write_durably(staging / _OWNER, json.dumps({"command": command, "files": sorted(names)}).encode())
            staging.rename(folder / ".ready")
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        finish_move(folder)


def _stage(name: str, content: Content, staging: Path, earlier: Ownership) -> str:
    """Write one file to the staging folder, if it may later move into place. Returns its name."""
    folder = staging.parent
    place = folder / name
    staged = staging / name
    require(_is_inside(folder, name), f"{place} cannot be written: it must be a plain file in {folder}.")
    if place.exists() and not earlier.may_replace(name):
        raise _not_ours(place)
    require(not staged.exists(), f"{place} cannot be written: two files would share that name.")
    staged.parent.mkdir(exist_ok=True)
    # A subfolder may hold a file for each worker, which is too many to wait for the disk on each.
    write_durably(staged, content, sync="/" not in name)
    return name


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
    # The rows are counted again because a program may have changed the tables.
    yield SUMMARY, summary_bytes(result.summary | row_counts(result.tables))


def summary_bytes(summary: dict[str, Any]) -> bytes:
    return (json.dumps(summary, indent=2, ensure_ascii=False) + "\n").encode(errors="replace")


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
        tables = {stem: from_csv(inside(f"{stem}.csv"), columns) for stem, columns in summary["tables"].items()}
        texts = {name: inside(name).read_text("utf-8") for name in summary["texts"]}
        result = Result(summary, tables, texts)
        check_rows(result)
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} is not a whole result folder: {error}. Run its command again.") from error
    return result


def _not_ours(path: Path) -> InputError:
    return InputError(f"{path} is not an earlier result, so it stays. Move it, or choose another {option('folder')}.")


def _is_inside(folder: Path, name: str) -> bool:
    """Names may come from ids, or from a folder that somebody sent, so none may lead elsewhere."""
    if not _PLAIN_NAME.fullmatch(name) or Path(name).drive or (folder / name).is_dir():
        return False
    parent = (folder / name).parent
    return parent == folder or not (parent.is_symlink() or parent.is_file())


def _json(path: Path) -> dict[str, Any]:
    """What a JSON file holds, or nothing if it is missing or damaged."""
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return data if isinstance(data, dict) else {}


def _ownership(folder: Path) -> Ownership:
    if recorded := _json(folder / _OWNER):
        return Ownership(recorded["command"], frozenset(recorded["files"]))
    # A folder may have been copied without its hidden files. Its summary lists all but the report and the figures.
    summary = _json(folder / SUMMARY)
    if "format" not in summary:
        return Ownership(None, frozenset())
    tables = [f"{stem}.csv" for stem in summary.get("tables", [])]
    files = frozenset([SUMMARY, *tables, *summary.get("texts", [])])
    return Ownership(summary.get("command"), files, lists_figures=False)


def finish_move(folder: Path) -> None:
    """Move committed files into place, if any are waiting. It is safe to stop anywhere and to start again."""
    ready = folder / ".ready"
    if not ready.is_dir():
        return
    with holding(folder):
        if committed := _json(ready / _OWNER):
            _remove(folder, _ownership(folder).files - set(committed["files"]))
            (ready / _OWNER).replace(folder / _OWNER)
        waiting = [path for path in ready.rglob("*") if path.is_file()]
        for path in sorted(waiting, key=lambda path: path == ready / SUMMARY):
            place = folder / path.relative_to(ready)
            place.parent.mkdir(exist_ok=True)
            path.replace(place)
        shutil.rmtree(ready, ignore_errors=True)


def _remove(folder: Path, names: Iterable[str]) -> None:
    """Delete these files of an earlier result, and any subfolders that this empties."""
    paths = [folder / name for name in names if _is_inside(folder, name)]
    for path in paths:
        path.unlink(missing_ok=True)
    remove_if_empty(list({path.parent for path in paths} - {folder}))
