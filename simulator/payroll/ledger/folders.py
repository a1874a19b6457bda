"""What result folders know of a ledger's runs. A folder that is used again keeps each earlier run in run_N/."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulator.store.folder import finish_move, latest_summary
from simulator.store.result import Result

EARLIER_RUN = "run_"


@dataclass(frozen=True)
class SavedFolder:
    path: Path
    summary: dict[str, Any]  # as it was written; empty unless the folder holds a whole result

    @property
    def ledger(self) -> dict[str, Any]:
        state = self.summary.get("ledger")
        return state if isinstance(state, dict) else {}

    @property
    def receipts(self) -> list[str]:
        """One for each recorded run whose files are here."""
        own = [self.summary["ledger_receipt"]] if "ledger_receipt" in self.summary else []
        return [*self.summary.get("earlier_receipts", []), *own]

    @property
    def latest_run(self) -> int:
        """The latest run that the ledger is known to have had when this folder was written."""
        last = self.ledger.get("last") or {}
        return int(self.ledger.get("run") or self.ledger.get("runs_before") or last.get("run") or 0)

    def used(self, ledger: Path) -> bool:
        """Whether its last run used this ledger. The two may have been moved or copied together since."""
        if self.ledger.get("file") == str(ledger):
            return True
        from_here = self.ledger.get("file_from_folder")
        return isinstance(from_here, str) and (self.path / from_here).resolve() == ledger


def saved_folder(path: Path) -> SavedFolder:
    return SavedFolder(path, latest_summary(path))


def folders_near(ledger: Path, known: Iterable[Path]) -> Iterator[SavedFolder]:
    """The known folders, and those beside them, beside the ledger, and where results go by default."""
    known = [folder.resolve() for folder in known]
    homes = [ledger.parent, Path.cwd()]
    parents = [*homes, *(home / "results" for home in homes), *(folder.parent for folder in known)]
    found = [*known, *homes]
    for parent in dict.fromkeys(parents):
        with suppress(OSError):
            found += sorted(parent.iterdir())
    return (saved_folder(path) for path in dict.fromkeys(found) if os.path.isdir(path))


def placed_in(result: Result, folder: Path) -> Result:
    """Note in a result how to reach its ledger from the folder that it will be saved in."""
    state = dict(result.summary["ledger"])
    # On Windows, no relative path leads to another drive.
    with suppress(ValueError):
        state["file_from_folder"] = os.path.relpath(state["file"], folder.resolve())
    return Result(result.summary | {"ledger": state}, result.tables, result.texts)


def with_earlier_runs(result: Result, folder: Path) -> tuple[Result, bool]:
    """Add to a result the files in its folder that a ledger recorded, so that saving it there loses none of them.

    A ledger never writes those payments again, and they may not have been sent yet. The second value says whether
    the folder's last run had a ledger, in which case all its payments are kept. The caller must hold the folder.
    """
    finish_move(folder)
    earlier = saved_folder(folder)
    texts = dict(result.texts)
    for new_name, old_name in _files_to_keep(earlier).items():
        path = (folder / old_name).resolve()
        # The names come from a summary that anyone could have edited, so they may not lead out of the folder.
        if path.is_file() and path.is_relative_to(folder.resolve()):
            texts[new_name] = path.read_bytes().decode(errors="replace")
    summary = result.summary | {"texts": list(texts)}
    if earlier.receipts:
        summary["earlier_receipts"] = earlier.receipts
    return Result(summary, result.tables, texts), bool(earlier.ledger)


def _files_to_keep(earlier: SavedFolder) -> dict[str, str]:
    """For each file of a recorded run, the name that it will have and the name that it has."""
    texts = earlier.summary.get("texts", [])
    kept_already = {name: name for name in texts if name.startswith(EARLIER_RUN)}
    if not earlier.ledger.get("run"):
        return kept_already

    subfolder = f"{EARLIER_RUN}{earlier.ledger['run']}"
    # A run of another ledger can have had the same number.
    while f"{subfolder}/payments.csv" in kept_already:
        subfolder += "_again"
    last_runs_texts = [name for name in texts if name not in kept_already]
    moved = {f"{subfolder}/{name.replace('/', '_')}": name for name in ["payments.csv", *last_runs_texts]}
    return kept_already | moved
