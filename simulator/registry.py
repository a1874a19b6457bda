"""Named parts of one kind: the built-in ones, and those that users add."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from simulator.errors import require


@dataclass(frozen=True)
class Part:
    description: str
    own_code: object = field(default=None, kw_only=True)  # what a user registered; a sweep's cells depend on it
    settings: tuple[object, ...] = field(default=(), kw_only=True)  # and on what they registered it with


P = TypeVar("P", bound=Part)


class Registry(dict[str, P]):
    def __init__(self, kind: str, built_in: Mapping[str, P]) -> None:
        super().__init__(built_in)
        self.kind, self.built_in = kind, frozenset(built_in)

    @property
    def own(self) -> dict[str, P]:
        return {name: part for name, part in self.items() if name not in self.built_in}

    def check_name(self, name: object) -> None:
        call = f'register_{self.kind}("my_{self.kind}")'
        require(isinstance(name, str) and name, f"register_{self.kind} needs a name: write @{call}.")
        require(name not in self.built_in, f"'{name}' is a built-in {self.kind}. Register yours under another name.")
