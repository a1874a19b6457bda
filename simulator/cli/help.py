"""Help pages that list commands and flags under headings, and cut no description short.

Typer does this only through Rich, which is slow to load and draws boxes that suit a pipe badly. So these classes read
the heading that Typer calls a `rich_help_panel`, and write plain text.
"""

from collections.abc import Iterable
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup

Entry = tuple[str, tuple[str, str]]  # a heading, and a name with its description


class CommandsByHeading(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        entries = []
        for name, command in self.commands.items():
            heading = getattr(command, "rich_help_panel", None) or "Commands"
            first_paragraph, *_ = (command.help or "").split("\n\n")
            entries.append((heading, (name, " ".join(first_paragraph.split()))))
        _write_by_heading(entries, formatter)


class FlagsByHeading(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        entries = []
        for parameter in self.get_params(ctx):
            record = parameter.get_help_record(ctx)
            if record is not None:
                entries.append((heading_of(parameter), record))
        _write_by_heading(entries, formatter)


def heading_of(parameter: Any) -> str:
    if isinstance(parameter, TyperArgument):
        return "Arguments"
    return getattr(parameter, "rich_help_panel", None) or "Options"


def _write_by_heading(entries: Iterable[Entry], formatter: Any) -> None:
    rows_by_heading: dict[str, list[tuple[str, str]]] = {}
    for heading, row in entries:
        rows_by_heading.setdefault(heading, []).append(row)
    for heading, rows in rows_by_heading.items():
        with formatter.section(heading):
            formatter.write_dl(rows)
