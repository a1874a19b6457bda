"""Users' own Python files, which run only when named on the command line."""

import hashlib
import runpy
import traceback
from collections.abc import Callable
from pathlib import Path

from simulator.errors import InputError
from simulator.inputs import limits
from simulator.inputs.text import check_file

_loaded: dict[Path, str] = {}  # each plugin's digest, in order of loading


def load_plugin(path: Path) -> None:
    check_file(path, limits.SCENARIO_BYTES)
    try:
        # No module is left to import, so the functions travel to other processes by value.
        runpy.run_path(str(path), run_name="crowdeq_plugin")
    except (Exception, SystemExit) as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else str(path)
        raise InputError(f"{place}: the plugin failed: {type(error).__name__}: {error}") from error
    _loaded[path] = hashlib.sha256(path.read_bytes()).hexdigest()


def flags() -> list[str]:
    """What a rerun needs in order to load the same plugins."""
    return [word for path in _loaded for word in ("--plugin", str(path))]


def code_digest(function: Callable[..., object]) -> str:
    """Changes when the code behind a user's score does."""
    import cloudpickle

    content = hashlib.sha256("".join(_loaded.values()).encode())
    file = Path(getattr(getattr(function, "__code__", None), "co_filename", ""))
    if file not in _loaded:
        content.update(file.read_bytes() if file.is_file() else b"")
        content.update(cloudpickle.dumps(function))
    return content.hexdigest()
