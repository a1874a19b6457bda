"""Named parts of one kind: those that are built in, and those that users add."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from simulator.errors import require


@dataclass(frozen=True)
class Part:
    """A piece of a game that a scenario chooses by name, such as a strategy, a score or a learning rule.

    A built-in part has only its description. The other two fields say what a user registered, so that a sweep can
    tell when their part has changed and its stored results are out of date.
    """

    description: str
    own_code: object = field(default=None, kw_only=True)  # the user's function or estimator
    # The arguments that it was registered with, such as the 0.4 in `register_strategy("skim", effort=0.4)`.
    settings: tuple[object, ...] = field(default=(), kw_only=True)


P = TypeVar("P", bound=Part)


class Registry(dict[str, P]):
    """All the parts of one kind, by name."""

    def __init__(self, kind: str, built_in: Mapping[str, P]) -> None:
        super().__init__(built_in)
        self.kind = kind
        self.built_in = frozenset(built_in)

    @property
    def own(self) -> dict[str, P]:
        """The parts that users have added."""
        return {name: part for name, part in self.items() if name not in self.built_in}

    def check_name(self, name: object) -> None:
        """Refuse a name that a user cannot register a part under."""
        example = f'register_{self.kind}("my_{self.kind}")'
        is_text = isinstance(name, str) and name != ""
        require(is_text, f"register_{self.kind} needs a name: write @{example}.")
        require(name not in self.built_in, f"'{name}' is a built-in {self.kind}. Register yours under another name.")
