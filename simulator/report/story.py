"""The shape of what a command tells its user."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ShownRow = dict[str, object]  # a row of a table, from each heading to the value under it


@dataclass(frozen=True)
class Section:
    """A part of report.html. The page lets its reader sort and search a long table."""

    title: str
    paragraphs: list[str]
    table: list[ShownRow] = field(default_factory=list)
    in_terminal: bool = False  # A dry run writes no report, so the terminal must show what matters of it.


@dataclass(frozen=True)
class NextStep:
    """The command that someone would run next. A `Path` in it names a file of the result folder."""

    purpose: str  # completes "Next, to …", such as "compare the mechanisms"
    command: str
    arguments: Sequence[str | Path] = ()
    options: Mapping[str, object] = field(default_factory=dict)  # by their Python keywords


@dataclass(frozen=True)
class Story:
    """The terminal shows the answer, the table, the result's warnings and the next step. The page adds the sections."""

    answer: list[str]  # a sentence or two
    table: list[ShownRow] = field(default_factory=list)  # small enough for a terminal of 80 columns
    sections: list[Section] = field(default_factory=list)  # the set-up, then the reason, then whatever else there is
    next_step: NextStep | None = None
