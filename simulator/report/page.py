"""A result as HTML: report.html, one file that works offline, and its short form for a notebook."""

import base64
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, Template

from simulator.report.words import story_of
from simulator.report.words.phrases import cell
from simulator.store.result import Result

_MOST_ROWS = 200


def page(result: Result, pictures: list[tuple[str, bytes]]) -> str:
    """`pictures` holds each figure's caption and PNG."""
    return _filled(
        "page.html",
        result,
        pictures=[(caption, base64.b64encode(png).decode()) for caption, png in pictures],
        tables=[(stem, table.head(_MOST_ROWS).to_dict("records"), len(table)) for stem, table in result.tables.items()],
        scenarios={name: text for name, text in result.texts.items() if name.endswith(".yaml")},
    )


def notebook(result: Result) -> str:
    return _filled("notebook.html", result, stems=list(result.tables))


@cache
def template(name: str) -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["cell"] = cell
    return environment.get_template(name)


def _filled(name: str, result: Result, **more: object) -> str:
    return template(name).render(summary=result.summary, story=story_of(result), **more)
