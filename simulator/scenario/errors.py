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
        super().__init__(key, problem, related, place)
        # A name that the user chose may hold a dot, so such a key is given as a path.
        self.path = tuple(key.split(".")) if isinstance(key, str) else key
        self.problem = problem
        self.related = related
        self.place = place

    @property
    def key(self) -> str:
        return ".".join(self.path)

    def __str__(self) -> str:
        if self.place is None:
            return f"{self.key}: {self.problem}"
        return f"{self.place}: {self.key}: {self.problem}"
