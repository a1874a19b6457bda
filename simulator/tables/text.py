"""Users' files as text."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from simulator.errors import InputError, require, suggest


def _only_member(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
        require(len(names) == 1, f"{path} holds {len(names)} files, not one. Unpack it, and name the files.")
        return archive.open(names[0])


def _zstandard(path: Path) -> Any:
    import pyarrow

    return pyarrow.input_stream(path, compression="zstd")


UNPACKERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _only_member, ".zst": _zstandard,
}  # fmt: skip
_DAMAGED = (EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def unpacked_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in UNPACKERS else path


def check_file(path: Path, most_bytes: int) -> None:
    try:
        require(not path.is_dir(), f"{path} is a folder. Name a file in it.")
        if not path.is_file():
            beside = sorted(p.name for p in path.parent.glob(f"*{path.suffix}")) if path.suffix else []
            hint = suggest(path.name, beside) if beside else "Check the path."
            raise InputError(f"{path}: no such file. {hint}")
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    limit = f"{most_bytes / 1e9:g} GB" if most_bytes >= 1e9 else f"{most_bytes / 1e6:g} MB"
    require(size <= most_bytes, f"{path} has {size:,} bytes, over the size limit of {limit}. Use a smaller file.")


def _unpacked(path: Path, most_bytes: int) -> bytes:
    chunks, size = [], 0
    with UNPACKERS[path.suffix.lower()](path) as file:
        while chunk := file.read(1 << 24):
            chunks.append(chunk)
            size += len(chunk)
            require(size <= most_bytes, f"{path} unpacks to over the size limit. Use a smaller file.")
    return b"".join(chunks)


def read_text(path: Path, most_bytes: int, encoding: str | None = None) -> str:
    check_file(path, most_bytes)
    from charset_normalizer import from_bytes

    try:
        data = _unpacked(path, most_bytes) if path.suffix.lower() in UNPACKERS else path.read_bytes()
        if encoding:
            return data.decode(encoding).removeprefix("\ufeff")
    except (OSError, LookupError, UnicodeError, *_DAMAGED) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error
    # With one character to judge by, the first encoding that fits wins. Judging more takes odd UTF-8 for Windows-1252.
    best = from_bytes(data, steps=1, chunk_size=1, threshold=10.0, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    text = None if best is None else str(best)
    if text is None or "\0" in text:
        raise InputError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or name its --encoding."
        )
    return text.removeprefix("\ufeff")
