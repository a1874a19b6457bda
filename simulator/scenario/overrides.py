"""Keys that are set from outside a scenario's file, such as "tasks.prior=0.7"."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from simulator import limits
from simulator.errors import InputError, require, suggest
from simulator.scenario.template import spelled
from simulator.scenario.yaml_text import KeyPath, parse, plain
from simulator.spelling import option

Overrides = Mapping[str, Any] | Iterable[str]  # dotted keys with their values, or "KEY=VALUE" texts

# An override's origin is the keyword of the option that gave it, such as "overrides" or "vary", or one of these two.
FROM_SWEEP_BLOCK = "sweep:"  # the file's own sweep block
FROM_KEYWORDS = "keyword"  # a keyword argument of CrowdModel


@dataclass(frozen=True)
class Override:
    path: KeyPath
    value: Any
    origin: str

    @property
    def key(self) -> str:
        return ".".join(self.path)

    @property
    def place(self) -> str:
        """Where the user can find this override, for a message."""
        return f"{origin_name(self.origin)} {self.key}"

    def touches(self, path: KeyPath) -> bool:
        """Whether this override sets that key, a section above it or a key below it."""
        own_path = self.path
        both_number_a_group = len(path) > 2 and len(own_path) > 2 and own_path[1].isdigit()
        if path[0] == "workers" and not both_number_a_group:
            # workers.cost and workers.novices.cost may each be what set workers.1.cost.
            path = _without_group(path)
            own_path = _without_group(own_path)
        shared_length = min(len(path), len(own_path))
        return path[:shared_length] == own_path[:shared_length]

    def apply_to(self, data: dict[str, Any]) -> None:
        """Set the key in a scenario's data, in place."""
        if self.path[0] != "workers" or len(self.path) == 1:
            self._put(data, self.path)
            return
        workers = _section(data, "workers")
        groups = workers if isinstance(workers, list) else [workers]
        below = self.path[1:]
        if len(below) == 1 and not below[0].isdigit():
            # A key that names no group, such as workers.cost, is set in all of them.
            for group in groups:
                self._put(group, below)
        else:
            # A group's number with no key after it is put in the group, where validation refuses it as unknown.
            self._put(self._group_named(below[0], groups), below[1:] or below)

    def _put(self, section: Any, path: KeyPath) -> None:
        name = path[0]
        if not isinstance(section, dict):
            raise InputError(f"{self.place}: '{name}' is inside a value that has no keys. Set it whole.")
        if len(path) == 1:
            section[name] = plain(self.value)
        elif name == "sweep":
            # The keys of a sweep block are themselves dotted keys.
            self._put(_section(section, name), (".".join(path[1:]),))
        else:
            self._put(_section(section, name), path[1:])

    def _group_named(self, name: str, groups: list[Any]) -> Any:
        """A group of workers answers to its name and to its number."""
        known = {str(group.get("name", "all")): group for group in groups if isinstance(group, dict)}
        known |= {str(index): group for index, group in enumerate(groups)}
        if name not in known:
            raise InputError(f"{self.place}: there is no group '{name}'. {suggest(name, known)}")
        return known[name]


def _without_group(path: KeyPath) -> KeyPath:
    return (path[0], *path[2:]) if len(path) > 2 else path


def _section(parent: dict[str, Any], name: str) -> Any:
    """The section of that name, which is added if it is missing or empty."""
    if parent.get(name) is None:
        parent[name] = {}
    return parent[name]


def read_overrides(given: Overrides | None, origin: str = "overrides") -> tuple[Override, ...]:
    """In a "KEY=VALUE" text, the value is read as YAML."""
    if isinstance(given, Mapping):
        return tuple(Override(key_path(key, origin), plain(value), origin) for key, value in given.items())
    overrides = []
    for key, text in split_assignments(given, origin):
        value, _ = parse(text, f"{origin_name(origin)} {key}")
        overrides.append(Override(key_path(key, origin), value, origin))
    return tuple(overrides)


def as_assignments(given: Overrides | None) -> list[str]:
    """The overrides as "KEY=VALUE" texts, for a command that repeats them."""
    return [f"{override.key}={spelled(override.value)}" for override in read_overrides(given)]


def split_assignments(texts: Iterable[str] | None, origin: str) -> list[tuple[str, str]]:
    """The key and the value of each "KEY=VALUE" text. One text may stand for a list of one."""
    if isinstance(texts, str):
        texts = [texts]
    pairs = []
    for text in texts or ():
        key, equals, value = text.partition("=")
        example = option(origin, ["tasks.prior=0.7"])
        require(equals, f"{option(origin)} {text}: write KEY=VALUE, such as {example}.")
        pairs.append((key.strip(), value.strip()))
    return pairs


def key_path(key: object, origin: str) -> KeyPath:
    path = tuple(name.strip() for name in str(key).split("."))
    if not all(path) or len(path) > limits.SCENARIO_LEVELS:
        advice = "Write names joined by dots, such as tasks.prior."
        raise InputError(f"{origin_name(origin)}: '{key}' is not a key. {advice}")
    return path


def origin_name(origin: str) -> str:
    """An origin as the reader of a message would have typed it."""
    return origin if origin in (FROM_SWEEP_BLOCK, FROM_KEYWORDS) else option(origin)
