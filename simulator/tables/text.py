"""A user's file as text: checked, unpacked if it is compressed, and decoded."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from simulator import limits
from simulator.errors import InputError, require, suggest
from simulator.spelling import option

_CHUNK_BYTES = 1 << 24  # A file is unpacked in pieces, so that one past the size limit is refused early.
_DAMAGED_ARCHIVE = (EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_BYTE_ORDER_MARK = "\ufeff"


def _open_zip(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
        require(len(names) == 1, f"{path} holds {len(names)} files, not one. Unpack it, and name the files.")
        return archive.open(names[0])


def _open_zstandard(path: Path) -> Any:
    import pyarrow

    return pyarrow.input_stream(path, compression="zstd")


UNPACKERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
    ".zst": _open_zstandard,
}


def read_text(path: Path, most_bytes: int, encoding: str | None = None) -> str:
    """The file's text. Unless `encoding` names another, it must be in UTF-8, UTF-16 or Windows-1252."""
    check_file(path, most_bytes)
    try:
        data = b"".join(_chunks_within_limits(path, most_bytes))
        if encoding:
            return data.decode(encoding).removeprefix(_BYTE_ORDER_MARK)
    except (OSError, LookupError, UnicodeError, *_DAMAGED_ARCHIVE) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error
    return _decoded(path, data).removeprefix(_BYTE_ORDER_MARK)


def check_file(path: Path, most_bytes: int) -> None:
    """Refuse a path that is not a file, and a file that is too large."""
    try:
        require(not path.is_dir(), f"{path} is a folder. Name a file in it.")
        if not path.is_file():
            raise InputError(f"{path}: no such file. {_hint_for_missing(path)}")
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    limit = f"{most_bytes / 1e9:g} GB" if most_bytes >= 1e9 else f"{most_bytes / 1e6:g} MB"
    require(size <= most_bytes, f"{path} has {size:,} bytes, over the size limit of {limit}. Use a smaller file.")


def unpacked_name(path: Path) -> Path:
    """The path without its suffix of compression, so that labels.csv.gz gives labels.csv."""
    return path.with_suffix("") if path.suffix.lower() in UNPACKERS else path


def _hint_for_missing(path: Path) -> str:
    if path.suffix:
        neighbours = sorted(neighbour.name for neighbour in path.parent.glob(f"*{path.suffix}"))
        if neighbours:
            return suggest(path.name, neighbours)
    return "Check the path."


def _chunks_within_limits(path: Path, most_bytes: int) -> Iterator[bytes]:
    """The file's unpacked bytes. It is measured in a first pass that keeps nothing, so a refusal takes no memory."""
    size = 0
    rows = _RowCount(unpacked_name(path).suffix.lower() in JSON_SUFFIXES)
    for chunk in _chunks(path):
        size += len(chunk)
        require(size <= most_bytes, f"{path} unpacks to over the size limit. Use a smaller file.")
        rows.add(chunk)
        require(rows.count <= limits.TABLE_ROWS, f"{path} is over the limit of {limits.TABLE_ROWS:,} rows. Split it.")
    return _chunks(path)


def _chunks(path: Path) -> Iterator[bytes]:
    unpack = UNPACKERS.get(path.suffix.lower())
    with unpack(path) if unpack else path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


class _RowCount:
    """About how many rows a file has: its objects if it is JSON, and otherwise its line ends outside quotes."""

    def __init__(self, is_json: bool) -> None:
        self.count = 0
        self._is_json = is_json
        self._open_quotes = 0

    def add(self, chunk: bytes) -> None:
        import numpy as np

        characters = np.frombuffer(chunk, np.uint8)
        if self._is_json:
            self.count += int(np.count_nonzero(characters == ord("{")))
            return
        line_ends = np.flatnonzero(characters == ord("\n" if b"\n" in chunk else "\r"))
        if not self._open_quotes and b'"' not in chunk:
            self.count += len(line_ends)
            return
        # A line end is inside quotes if an odd number of them come before it. Only that is asked, so sums may overflow.
        is_quote = (characters == ord('"')).view(np.uint8)
        line_starts = np.append(0, line_ends)
        quotes_so_far = np.add.reduceat(is_quote, line_starts, dtype=np.uint8).cumsum() + self._open_quotes
        self.count += int(np.count_nonzero(quotes_so_far[:-1] % 2 == 0))
        self._open_quotes = int(quotes_so_far[-1] % 2)


def _decoded(path: Path, data: bytes) -> str:
    from charset_normalizer import from_bytes

    # The library is given one character to judge by, so the first encoding that fits the bytes wins. When it judges
    # more, it takes UTF-8 with unusual characters for Windows-1252. Nor may it heed a charset that a cell mentions.
    encodings = ["utf_8", "utf_16", "cp1252"]
    best = from_bytes(
        data, steps=1, chunk_size=1, threshold=10.0, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    text = None if best is None else str(best)
    if text is None or "\0" in text:
        raise InputError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or name its {option('encoding')}."
        )
    return text
