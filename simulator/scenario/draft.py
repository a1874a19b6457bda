"""A scenario as it was written, before any check, with the place that each key came from."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from simulator.mechanism.presets import PRESET_KEYS
from simulator.scenario.errors import SettingError
from simulator.scenario.overrides import FROM_SWEEP_BLOCK, Override
from simulator.scenario.yaml_text import KeyPath, plain


@dataclass(frozen=True)
class Draft:
    file: str  # as messages name it
    folder: Path  # what the paths in the file are relative to
    content: dict[str, Any]  # what the file says, before any override
    lines: dict[KeyPath, int] = field(default_factory=dict)
    overrides: tuple[Override, ...] = ()

    def changed(self, overrides: Iterable[Override]) -> "Draft":
        return replace(self, overrides=(*self.overrides, *overrides))

    @cached_property
    def data(self) -> dict[str, Any]:
        """The file's content with the overrides applied in order."""
        data: dict[str, Any] = plain(self.content)
        for key in self.dropped_keys:
            del data["mechanism"][key]
        for override in self.overrides:
            override.apply_to(data)
        return data

    @property
    def dropped_keys(self) -> list[str]:
        """The file's mechanism keys that give way to a preset chosen from outside the file.

        If they stayed, every preset in a comparison would be bent toward the file's own mechanism.
        """
        mechanism = self.content.get("mechanism")
        preset_is_overridden = any(override.key == "mechanism.preset" for override in self.overrides)
        if isinstance(mechanism, dict) and preset_is_overridden:
            return [key for key in PRESET_KEYS if key in mechanism]
        return []

    @property
    def preset_overrides(self) -> dict[str, Any]:
        """The keys of a preset that were set from outside the file, and so outlast a change of preset."""
        mechanism = self.data.get("mechanism") or {}
        overridden = [key for key in PRESET_KEYS if key in mechanism and self._override_of(("mechanism", key))]
        return {f"mechanism.{key}": mechanism[key] for key in overridden}

    @property
    def table_folder(self) -> Path:
        """What `tasks.source` is relative to: the file's folder, or the working folder for a path from outside."""
        override = self._override_of(("tasks", "source"))
        if override is None or override.origin == FROM_SWEEP_BLOCK:
            return self.folder
        return Path.cwd()

    def locate(self, error: SettingError) -> SettingError:
        """The same error, with the file and the line or option at which the user can mend it."""
        return SettingError(error.path, error.problem, error.related, self._place_of(error))

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Locate any `SettingError` that the block raises."""
        try:
            yield
        except SettingError as error:
            raise self.locate(error) from error.__cause__

    def _place_of(self, error: SettingError) -> str:
        related_paths = [tuple(key.split(".")) for key in error.related]
        for path in [error.path, *related_paths]:
            override = self._override_of(path)
            if override is not None:
                return f"{self.file}, {override.place}"
            if path in self.lines:
                return f"{self.file}, line {self.lines[path]}"
        # The user wrote none of these keys, so point to the innermost section in which the key would stand.
        for length in reversed(range(len(error.path))):
            section = error.path[:length]
            if section in self.lines:
                return f"{self.file}, line {self.lines[section]}"
        return self.file

    def _override_of(self, path: KeyPath) -> Override | None:
        """The last override that touched this key."""
        for override in reversed(self.overrides):
            if override.touches(path):
                return override
        return None
