"""A result as HTML: report.html, one file that works offline, and its short form for a notebook."""

import base64
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, Template

from simulator.report.page_tables import MOST_CELLS, MOST_CELLS_EMBEDDED, PageTable
from simulator.report.story import ShownRow
from simulator.report.words import story_of
from simulator.report.words.phrases import cell
from simulator.report.words.table_meanings import meaning_of
from simulator.store.result import Result

_LONG_CELL = 40  # characters; a longer cell is taken for prose, and gets a wide column


def page(result: Result, pictures: list[tuple[str, bytes]]) -> str:
    """`pictures` holds each figure's caption and PNG."""
    command = result.summary["command"]
    tables = [PageTable(stem, meaning_of(command, stem), table) for stem, table in result.tables.items() if len(table)]
    return _filled(
        "page.html",
        result,
        pictures=[(caption, base64.b64encode(png).decode()) for caption, png in pictures],
        tables=tables,
        scenarios={name: text for name, text in result.texts.items() if name.endswith(".yaml")},
    )


def notebook(result: Result) -> str:
    return _filled("notebook.html", result, stems=list(result.tables))


@cache
def template(name: str) -> Template:
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["texts_of_row"] = _texts_of_row
    environment.globals.update(MOST_CELLS=MOST_CELLS, MOST_CELLS_EMBEDDED=MOST_CELLS_EMBEDDED, LONG_CELL=_LONG_CELL)
    return environment.get_template(name)


def _texts_of_row(row: ShownRow) -> list[str]:
    return [cell(value) for value in row.values()]


def _filled(name: str, result: Result, **more: object) -> str:
    return template(name).render(summary=result.summary, story=story_of(result), **more)
