"""Users' own Python files, which run only when named on the command line."""

import hashlib
import runpy
import traceback
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

from simulator import limits
from simulator.errors import InputError
from simulator.registry import Part
from simulator.scenario.values import PLUGGABLE
from simulator.spelling import option
from simulator.tables.text import check_file

_loaded: dict[Path, str] = {}  # the digest of each plugin's file, in order of loading
_parts_from_plugins: list[Part] = []


def load_plugin(path: Path) -> None:
    """Run the file, which registers its own parts."""
    check_file(path, limits.SCENARIO_BYTES)
    path = path.absolute()
    earlier_parts = _registered_parts()
    try:
        # No module is left to import, so the functions travel to other processes by value.
        runpy.run_path(str(path), run_name="crowdeq_plugin")
    except (Exception, SystemExit) as error:
        place = _place_of_failure(path, error)
        raise InputError(f"{place}: the plugin failed: {type(error).__name__}: {error}") from error
    _loaded[path] = hashlib.sha256(path.read_bytes()).hexdigest()
    _parts_from_plugins.extend(part for part in _registered_parts() if not _is_among(part, earlier_parts))


def loaded_paths() -> list[str]:
    """The plugins that a rerun must load again, in order."""
    return [str(path) for path in _loaded]


def why_not_rerunnable(parts: Iterable[Part]) -> str | None:
    """A rerun loads plugin files again, but nothing can bring back a part that a program supplied."""
    users_parts = [part for part in parts if part.own_code is not None]
    names = [_name_of(part) for part in users_parts if not _is_among(part, _parts_from_plugins)]
    if not names:
        return None
    distinct_names = ", ".join(dict.fromkeys(names))
    return f"{distinct_names} came from Python, not from a {option('plugin')} file"


def _place_of_failure(path: Path, error: BaseException) -> str:
    """The plugin's file, with the last of its lines that ran if any did."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    return f"{path}, line {lines[-1]}" if lines else str(path)


def _registered_parts() -> list[Part]:
    return [part for registry in PLUGGABLE for part in registry.own.values()]


def _is_among(part: Part, others: Iterable[Part]) -> bool:
    """Parts are compared by identity, since an equal part that a program registered did not come from the file."""
    return any(part is other for other in others)


def _name_of(part: Part) -> str:
    """The name under which a user registered the part or, if they handed it to a study directly, its description."""
    for registry in PLUGGABLE:
        for name, registered in registry.own.items():
            if registered is part:
                return f"'{name}'"
    return part.description


@cache
def code_digest(part: Part) -> str:
    """A digest that changes when the code behind a user's part does, or any value that the code refers to.

    A sweep keys its stored cells by it. A part may change its own state while it runs, so the digest is taken once and
    cached, and the cache is cleared as each study starts.
    """
    fingerprints = [*_loaded.values(), *_fingerprints(part.own_code, seen=set()), repr(part.settings)]
    return hashlib.sha256(" ".join(fingerprints).encode()).hexdigest()


def _fingerprints(value: object, seen: set[int]) -> Iterator[str]:
    """Texts that between them change whenever the value does. `seen` holds the ids of functions already visited."""
    import joblib

    if isinstance(value, ModuleType):
        return
    if isinstance(value, FunctionType):
        yield from _function_fingerprints(value, seen)
        return
    try:
        yield joblib.hash(value)
    except Exception:
        # A plugin's own class or an open file cannot be hashed. At worst, the address in its repr prevents reuse.
        yield repr(value)


def _function_fingerprints(function: FunctionType, seen: set[int]) -> Iterator[str]:
    if id(function) in seen:  # a function may refer to itself
        return
    seen.add(id(function))
    yield from _code_fingerprints(function.__code__, function.__globals__, seen)
    enclosed_values = [cell.cell_contents for cell in function.__closure__ or ()]
    for value in (function.__defaults__, function.__kwdefaults__, *enclosed_values):
        yield from _fingerprints(value, seen)


def _code_fingerprints(code: CodeType, module_globals: dict[str, object], seen: set[int]) -> Iterator[str]:
    yield f"{code.co_code.hex()} {code.co_names}"
    used_globals = [module_globals[name] for name in code.co_names if name in module_globals]
    for value in (*code.co_consts, *used_globals):
        if isinstance(value, CodeType):  # a nested function or a lambda
            yield from _code_fingerprints(value, module_globals, seen)
        else:
            yield from _fingerprints(value, seen)
