"""How to read a crowd's files."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict

from simulator.errors import require, suggest

File = str | PathLike[str]
Files = File | Sequence[File]
CHOICES = {"conflicts": ("error", "first", "last", "drop"), "missing_features": ("error", "drop", "mean")}


class CrowdKeywords(TypedDict, total=False):
    features: File | None
    texts: File | None
    gold: File | None
    task: str | None
    worker: str | None
    label: str | None
    positive: str | None
    encoding: str | None
    conflicts: str
    missing_features: str


@dataclass(frozen=True)
class CrowdOptions:
    features: File | None = None
    texts: File | None = None  # a file, or a column of the labels
    gold: File | None = None  # the same
    task: str | None = None
    worker: str | None = None
    label: str | None = None
    positive: str | None = None
    encoding: str | None = None
    conflicts: str = "error"
    missing_features: str = "error"

    def __post_init__(self) -> None:
        require(not (self.features and self.texts), "Give --features or --texts, not both.")
        for name, choices in CHOICES.items():
            value = getattr(self, name)
            require(value in choices, f"{_flag(name)}: '{value}' is not known. {suggest(value, choices)}")

    def flags(self) -> list[str]:
        """The command-line form."""
        given: list[tuple[str, Any]] = [
            (f.name, getattr(self, f.name)) for f in fields(self) if getattr(self, f.name) != f.default
        ]
        return [word for name, value in given for word in (_flag(name), str(value))]


def paths_of(files: Files) -> list[Path]:
    paths = [Path(files)] if isinstance(files, str | PathLike) else [Path(file) for file in files]
    require(paths, "Name at least one file of labels.")
    return paths


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
