"""A result in the terminal: the answer, a small table, then where the files are."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from simulator.report.printable import printable
from simulator.report.words import story_of
from simulator.report.words.phrases import cell
from simulator.store.result import Result


def show(result: Result, folder: Path | None) -> None:
    story = story_of(result)
    console = Console(highlight=False)
    piped = not console.is_terminal
    for paragraph in story.answer:
        console.print(_text(paragraph), soft_wrap=piped)
    if story.table:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
        for name in story.table[0]:
            table.add_column(_text(name), overflow="fold")
        for row in story.table:
            table.add_row(*(_text(cell(value)) for value in row.values()))
        console.print(table)
    for note in story.notes:
        console.print(_text(note), soft_wrap=piped)
    for warning in result.summary["warnings"]:
        Console(stderr=True).print(Text.assemble(("Warning: ", "yellow"), _text(warning)), soft_wrap=piped)
    if folder is not None:
        console.print(_text(f"Results are in {folder}; start with report.html."), soft_wrap=True)


def _text(words: str) -> Text:
    # A Text keeps rich from reading users' brackets as markup.
    return Text(printable(words))
