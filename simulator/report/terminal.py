"""A result in the terminal: the answer, a small table, the warnings, and what to do next."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from simulator.report.printable import printable
from simulator.report.story import NextStep, ShownRow
from simulator.report.words import story_of
from simulator.report.words.phrases import cell
from simulator.spelling import command_line
from simulator.store.result import Result


def show(result: Result, folder: Path | None) -> None:
    """`folder` is where the result was saved. A dry run has none."""
    story = story_of(result)
    console = Console(highlight=False)
    for section in story.sections:
        if section.in_terminal:
            _print_paragraphs(console, [f"{section.title}:", *section.paragraphs])
            _print_table(console, section.table)
            console.print()
    _print_paragraphs(console, story.answer)
    _print_table(console, story.table)
    for warning in result.summary["warnings"]:
        labelled = Text.assemble(("Warning: ", "yellow"), _text(warning))
        Console(stderr=True).print(labelled, soft_wrap=not console.is_terminal)

    # A path or a command is never broken across lines, so that it can be copied.
    if folder is not None:
        console.print(_text(f"Results are in {folder}; start with report.html."), soft_wrap=True)
    if story.next_step is not None:
        console.print(_text(f"Next, to {story.next_step.purpose}:"), soft_wrap=True)
        console.print(_text(f"  {command_for(story.next_step, folder or Path())}"), soft_wrap=True)


def command_for(step: NextStep, folder: Path) -> str:
    def located(value: object) -> object:
        return folder / value if isinstance(value, Path) else value

    arguments = [str(located(argument)) for argument in step.arguments]
    options = {keyword: located(value) for keyword, value in step.options.items()}
    return command_line(step.command, arguments, options)


def _print_paragraphs(console: Console, paragraphs: list[str]) -> None:
    for paragraph in paragraphs:
        # In a pipe a sentence stays on one line, where a script can search for it.
        console.print(_text(paragraph), soft_wrap=not console.is_terminal)


def _print_table(console: Console, rows: list[ShownRow]) -> None:
    if not rows:
        return
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in rows[0]:
        table.add_column(_text(heading), overflow="fold")
    for row in rows:
        table.add_row(*(_text(cell(value)) for value in row.values()))
    console.print(table)


def _text(words: str) -> Text:
    # A Text keeps rich from reading users' brackets as markup.
    return Text(printable(words))
