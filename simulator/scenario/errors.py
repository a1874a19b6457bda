"""The error that blames one key of a scenario."""

from collections.abc import Sequence

from simulator.errors import InputError
from simulator.scenario.yaml_text import KeyPath


class SettingError(InputError):
    """A key has a bad value. The message reads "place: key: problem", once `Draft.locate` has found the place.

    The key may be at its default and so be written nowhere. `related` names other keys that share the blame, so that
    the message can point to one that the user did write.
    """

    def __init__(self, key: str | KeyPath, problem: str, related: Sequence[str] = (), place: str | None = None) -> None:
        # A name that the user chose may hold a dot, so such a key is given as a path.
        self.path = tuple(key.split(".")) if isinstance(key, str) else key
        self.key = ".".join(self.path)
        self.problem = problem
        self.related = related
        self.place = place
        message = f"{self.key}: {problem}"
        super().__init__(message if place is None else f"{place}: {message}")

    def __reduce__(self) -> tuple[object, ...]:
        """By default an error is unpickled from its message alone, which would fail on the way from another process."""
        return SettingError, (self.path, self.problem, self.related, self.place)
