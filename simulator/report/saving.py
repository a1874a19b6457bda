"""Writing a result's folder: its tables, figures and page."""

from collections.abc import Iterator
from importlib import import_module
from itertools import chain
from os import PathLike
from pathlib import Path

from simulator.errors import InputError, require, suggest
from simulator.parallel import all_cores, can_fork, in_parallel
from simulator.spelling import option
from simulator.store.folder import check_finished, check_writable, read_result, result_files, write_files
from simulator.store.lock import holding
from simulator.store.result import Result

FORMATS = ("png", "svg", "pdf")
_MOST_ROWS_TO_SEND = 20_000  # a judgement of where copying tables to a job costs more than its drawing saves


def save(
    result: Result, folder: str | PathLike[str], *, plots: bool = True, format: str = "png", jobs: int | None = 1
) -> Path:
    """Write the tables, the figures, report.html and summary.json. Returns the folder. `jobs` may share the drawing."""
    check_format(format)
    require(not result.summary.get("dry_run"), "A dry run has no results to save.")

    def write(figure_format: str | None) -> None:
        report = _report(result, figure_format, style=None, view={}, jobs=jobs)
        write_files(Path(folder), result.summary["command"], chain(report, result_files(result)))

    try:
        write(format if plots else None)
    except (InputError, OSError):
        raise
    except Exception:
        write(None)  # a figure that cannot be drawn must not cost the tables
        raise
    return Path(folder)


def plot(
    folder: str | PathLike[str],
    *,
    x: str | None = None,
    y: str | None = None,
    metric: str | None = None,
    style: str | None = None,
    format: str = "png",
) -> Result:
    """Redraw a folder's figures and report.html from its tables, and return what it holds.

    `x`, `y` and `metric` choose a sweep's map. `style` is a matplotlib style's name or file.
    """
    check_format(format)
    folder = Path(folder)
    check_finished(folder)
    check_writable(folder, "Copy it, and plot the copy.")
    view = {name: value for name, value in (("x", x), ("y", y), ("metric", metric)) if value}
    with holding(folder):
        result = read_result(folder)
        command = result.summary["command"]
        require(
            not view or command == "sweep",
            f"{option('x')}, {option('y')} and {option('metric')} are for sweeps, and {folder} is not one.",
        )
        try:
            files = list(_report(result, format, style, view))
        except InputError:
            raise
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(_why_not_drawn(folder, result, error)) from error
        write_files(folder, command, files, keep_rest=True)
    return result


def _why_not_drawn(folder: Path, result: Result, error: Exception) -> str:
    if isinstance(error, KeyError) and isinstance(error.args[0], str):
        return f"{folder} lacks the column or figure {error}. Run its command again."
    tables = ", ".join(f"{stem}.csv" for stem in result.tables)
    return f"{folder} cannot be drawn from {tables} ({error}). If one was edited, run its command again."


def check_format(format: str) -> None:
    require(format in FORMATS, f"{option('format')}: '{format}' is not known. {suggest(format, FORMATS)}")


def _report(
    result: Result, format: str | None, style: str | None, view: dict[str, str], jobs: int | None = 1
) -> Iterator[tuple[str, bytes]]:
    """Each figure's file, unless `format` is None, and then report.html. `view` chooses what a sweep's map shows."""
    from simulator.report.page import page

    pictures = []
    if format is not None:
        from simulator.report.figures.rendering import render

        figures = import_module(f"simulator.report.figures.{result.summary['command']}")
        drawings = list(figures.drawings(result, **view))
        # The page embeds a PNG, whatever the format of the files beside it.
        calls = [(render, drawing, {"png", format}, style) for drawing in drawings]
        rendered = in_parallel(calls, _jobs_for_drawing(result, len(drawings), jobs))
        for drawing, images in zip(drawings, rendered, strict=True):
            pictures.append((drawing.caption, images["png"]))
            yield f"{drawing.stem}.{format}", images[format]
    yield "report.html", page(result, pictures).encode(errors="replace")


def _jobs_for_drawing(result: Result, figures: int, jobs: int | None) -> int:
    """Only forked jobs start soon enough to help, and each must be sent the whole result."""
    rows = sum(len(table) for table in result.tables.values())
    if can_fork() and figures > 2 and rows < _MOST_ROWS_TO_SEND:
        return jobs or all_cores()
    return 1
