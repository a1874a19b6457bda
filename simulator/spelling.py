"""Naming an option in a message, in the way that its reader would type it.

The rooms know an option only by its Python keyword. `option("min_labels", 3)` reads `min_labels=3` to a Python
caller. While a command runs, the command line lends its own spelling, and the same message names a flag.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

Spelling = Callable[[str, object], str]  # from a keyword and its value to text
CommandLine = Callable[[str, Sequence[str], Mapping[str, object]], str]


def as_keyword(keyword: str, value: object) -> str:
    return f"`{keyword}`" if value is None else f"{keyword}={value!r}"


_spelling: Spelling = as_keyword
_command_line: CommandLine


def option(keyword: str, value: object = None) -> str:
    """The option by itself, or with a value to give it: True for a switch, and a list for one that repeats."""
    return _spelling(keyword, value)


@contextmanager
def options_spelled(spelling: Spelling) -> Iterator[None]:
    """Spell every option in this way until the block ends."""
    global _spelling
    before = _spelling
    _spelling = spelling
    try:
        yield
    finally:
        _spelling = before


def command_line(command: str, arguments: Sequence[str], options: Mapping[str, object]) -> str:
    """A command for a shell, whoever the caller is. Options that are None or False are left out."""
    return _command_line(command, arguments, options)


def write_command_lines_with(writer: CommandLine) -> None:
    """The package calls this once, because only the command line knows how its flags are spelled."""
    global _command_line
    _command_line = writer
