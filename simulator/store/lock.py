"""One command at a time in a folder. The lock is the operating system's, so it ends with a killed process."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from simulator.errors import require

_LOCK = ".crowdeq.lock"
_PATIENCE = 30  # seconds: enough for another command to save, though not for a sweep to run
_held: set[tuple[int, Path]] = set()  # each folder that this process holds, with the thread that holds it


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Keep other commands out of the folder, which exists meanwhile. Holds may nest, and they leave nothing behind."""
    folder = folder.resolve()
    hold = (threading.get_ident(), folder)
    with ExitStack() as undo:
        if hold not in _held:
            new_folders = [path for path in (folder, *folder.parents) if not path.exists()]
            undo.callback(remove_if_empty, new_folders)
            undo.enter_context(_locked(folder))
            _held.add(hold)
            undo.callback(_held.remove, hold)
        yield


def remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK)
    deadline = time.monotonic() + _PATIENCE
    while not lock.is_locked:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0.1)
        except (Timeout, FileNotFoundError):
            # The folder may have vanished, because a holder that wrote nothing removes a folder that it made.
            require(
                time.monotonic() < deadline,
                f"{folder} is in use by another crowdeq command. Wait for that to end, or choose another folder.",
            )
    try:
        yield
    finally:
        # The file is removed while it is still held, so it cannot be another command's.
        # A waiting command that then locks the removed file notices, and tries again.
        with suppress(OSError):
            (folder / _LOCK).unlink()
        lock.release()
