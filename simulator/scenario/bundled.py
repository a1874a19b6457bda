"""The scenarios that ship with the package."""

import os
from pathlib import Path

from simulator.errors import InputError, suggest

_PACKAGE = Path(__file__).parent.parent
_FOLDER_IN_WHEEL = _PACKAGE / "scenarios"
_FOLDER_IN_CHECKOUT = _PACKAGE.parent / "scenarios"


def paths() -> dict[str, Path]:
    """The file of each bundled scenario, by its name."""
    folder = _FOLDER_IN_WHEEL if _FOLDER_IN_WHEEL.is_dir() else _FOLDER_IN_CHECKOUT
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def list_scenarios() -> dict[str, str]:
    """The bundled scenarios by name, with the question that each answers."""
    return {name: _question(path) for name, path in paths().items()}


def _question(path: Path) -> str:
    """A bundled scenario opens with its question, as a comment."""
    first_line = path.read_text("utf-8").splitlines()[0]
    return first_line.lstrip("# ")


def find(source: str) -> Path:
    """The file that a path or a bundled name stands for. A user's own file comes first."""
    if os.path.isfile(source):
        return Path(source)
    bundled = paths()
    if source in bundled:
        return bundled[source]
    looks_like_path = os.path.exists(source) or bool(Path(source).suffix) or os.sep in source
    if looks_like_path:
        return Path(source)  # reading it will say what is wrong with it
    raise InputError(f"{source}: no such file or bundled scenario. {suggest(source, bundled)}")
