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
from simulator.tables.text import check_file

_loaded: dict[Path, str] = {}  # each plugin's digest, in order of loading
_from_files: list[Part] = []  # what they registered


def load_plugin(path: Path) -> None:
    check_file(path, limits.SCENARIO_BYTES)
    path, before = path.absolute(), _registered()
    try:
        # No module is left to import, so the functions travel to other processes by value.
        runpy.run_path(str(path), run_name="crowdeq_plugin")
    except (Exception, SystemExit) as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else str(path)
        raise InputError(f"{place}: the plugin failed: {type(error).__name__}: {error}") from error
    _loaded[path] = hashlib.sha256(path.read_bytes()).hexdigest()
    _from_files.extend(part for part in _registered() if not any(part is old for old in before))


def _registered() -> list[Part]:
    return [part for registry in PLUGGABLE for part in registry.own.values()]


def why_not_rerunnable(parts: Iterable[Part]) -> str | None:
    """A rerun loads plugin files again, but nothing can bring back what a program supplied."""
    supplied = [part for part in parts if part.own_code is not None and not any(part is p for p in _from_files)]
    known = {id(part): f"'{name}'" for registry in PLUGGABLE for name, part in registry.own.items()}
    names = ", ".join(dict.fromkeys(known.get(id(part), part.description) for part in supplied))
    return f"{names} came from Python, not from a --plugin file" if supplied else None


def loaded_paths() -> list[str]:
    """The plugins that a rerun must load again, in order."""
    return [str(path) for path in _loaded]


def flags() -> list[str]:  # TRANSITIONAL
    """What a rerun needs in order to load the same plugins."""
    return [word for path in _loaded for word in ("--plugin", str(path))]


@cache
def code_digest(part: Part) -> str:
    """Changes when the code behind a user's part does, or any value that it refers to.

    Cached, and cleared as each study starts: a part may change its own state while it runs.
    """
    return hashlib.sha256(
        " ".join([*_loaded.values(), *_parts(part.own_code, set()), repr(part.settings)]).encode()
    ).hexdigest()


def _parts(thing: object, seen: set[int]) -> Iterator[str]:
    import joblib

    if isinstance(thing, FunctionType):
        if id(thing) not in seen:
            seen.add(id(thing))
            yield from _code_parts(thing.__code__, thing.__globals__, seen)
            for value in (
                thing.__defaults__,
                thing.__kwdefaults__,
                *(c.cell_contents for c in thing.__closure__ or ()),
            ):
                yield from _parts(value, seen)
    elif not isinstance(thing, ModuleType):
        try:
            yield joblib.hash(thing)
        except Exception:  # a class from a plugin, or an open file; at worst its address prevents reuse
            yield repr(thing)


def _code_parts(code: CodeType, names: dict[str, object], seen: set[int]) -> Iterator[str]:
    yield f"{code.co_code.hex()} {code.co_names}"
    for value in (*code.co_consts, *(names[name] for name in code.co_names if name in names)):
        yield from _code_parts(value, names, seen) if isinstance(value, CodeType) else _parts(value, seen)
