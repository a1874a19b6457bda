"""Result folders. A write that is cut short leaves the earlier results whole.

New files gather in `.staging`. Renaming that to `.ready` commits them, and they then move into place,
`summary.json` last; whoever next opens the folder finishes a move that was cut short.
"""

import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from simulator.errors import InputError, require
from simulator.store.result import FORMAT, Result

SUMMARY = "summary.json"
_FOREIGN = "is not an earlier result, so it stays. Move it, or choose another --out."
_OWNER = ".crowdeq"  # the command that owns the folder, and the files that are its to replace


def check_folder(folder: Path, command: str) -> None:
    """Refuse a folder that cannot take this command's results. Creates nothing."""
    try:
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Choose another folder with --out.") from error
    require(existing.is_dir(), f"{existing} is a file. Choose a folder with --out.")
    require(os.access(existing, os.W_OK), f"{existing} is read-only. Choose another folder with --out.")
    owner = _ownership(folder)["command"]
    for name in () if owner else (SUMMARY, "scenario.yaml", "report.html"):
        require(not (folder / name).exists(), f"{folder / name} {_FOREIGN}")
    require(owner in (None, command), f"{folder} holds the results of crowdeq {owner}. Choose another with --out.")


def protect_payments(folder: Path, result: Result) -> None:
    """Exports often share a name, and so a default folder, but one batch's record of money must outlive the next."""
    earlier = _json(folder / SUMMARY)
    require(
        not earlier.get("money") or earlier.get("labels_digest") == result.summary.get("labels_digest"),
        f"{folder} holds the payments for other labels. Choose a new folder with --out, "
        "or name this one to replace them.",
    )


def claim(folder: Path, command: str) -> None:
    """Mark the folder as this command's before its results exist."""
    check_folder(folder, command)
    if _ownership(folder)["command"] is None:
        write_files(folder, command, [])


def write_files(folder: Path, command: str, files: Iterable[tuple[str, bytes]], keep_rest: bool = False) -> None:
    """Put these files in place of the command's earlier ones, or beside them with `keep_rest`."""
    check_folder(folder, command)
    ownership = _ownership(folder)
    earlier, staging, created = ownership["files"], folder / ".staging", not folder.exists()
    shutil.rmtree(staging, ignore_errors=True)
    try:
        staging.mkdir(parents=True)
        names = []
        for name, content in files:
            require(
                name in earlier or "partial" in ownership or not (folder / name).exists(),
                f"{folder / name} {_FOREIGN}",
            )
            write_durably(staging / name, content)
            names.append(name)
        kept = sorted({*names, *(earlier if keep_rest else [])})
        write_durably(staging / _OWNER, json.dumps({"command": command, "files": kept}).encode())
        staging.rename(folder / ".ready")
    except BaseException:
        shutil.rmtree(folder if created else staging, ignore_errors=True)
        raise
    _move_into_place(folder)


def write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def result_files(result: Result) -> Iterable[tuple[str, bytes]]:
    from simulator.store.csv_files import to_csv

    for stem, table in result.tables.items():
        yield f"{stem}.csv", to_csv(table).encode()
    for name, text in result.texts.items():
        yield name, text.encode(errors="replace")
    yield SUMMARY, (json.dumps(result.summary, indent=2, ensure_ascii=False) + "\n").encode(errors="replace")


def read_result(folder: Path) -> Result:
    from simulator.store.csv_files import from_csv

    _move_into_place(folder)
    require((folder / SUMMARY).is_file(), f"{folder} has no {SUMMARY}. Name a folder that crowdeq finished writing.")
    summary = _json(folder / SUMMARY)
    require(
        summary.get("format", FORMAT) == FORMAT,
        f"{folder} has format {summary.get('format')}, and this version reads {FORMAT}. Upgrade crowdeq.",
    )
    try:
        tables = {stem: from_csv(folder / Path(f"{stem}.csv").name, text) for stem, text in summary["tables"].items()}
        texts = {name: (folder / Path(name).name).read_text("utf-8") for name in summary["texts"]}
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{folder} is not a whole result folder ({error}). Run its command again.") from error
    return Result(summary, tables, texts)


def _json(path: Path) -> dict[str, Any]:
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return data if isinstance(data, dict) else {}


def _ownership(folder: Path) -> dict[str, Any]:
    _move_into_place(folder)
    return _recorded_ownership(folder)


def _recorded_ownership(folder: Path) -> dict[str, Any]:
    if owner := _json(folder / _OWNER):
        return owner
    # A folder that was copied without its hidden files: the summary lists all but the report and figures.
    summary = _json(folder / SUMMARY)
    if "format" not in summary:
        return {"command": None, "files": []}
    names = [SUMMARY, *(f"{stem}.csv" for stem in summary.get("tables", [])), *summary.get("texts", [])]
    return {"command": summary.get("command"), "files": names, "partial": True}


def _move_into_place(folder: Path) -> None:
    ready = folder / ".ready"
    if not ready.is_dir():
        return
    if (ready / _OWNER).exists():
        for stale in set(_recorded_ownership(folder)["files"]) - set(_json(ready / _OWNER)["files"]):
            (folder / Path(stale).name).unlink(missing_ok=True)
    for path in sorted(ready.iterdir(), key=lambda path: path.name == SUMMARY):
        path.replace(folder / path.name)
    ready.rmdir()
