"""The `crowdeq` command, and its exit statuses."""

import codecs
import io
import sys
from typing import Annotated, Any
from unicodedata import normalize

import typer

from simulator.cli import design, equilibria, explore, file_commands, fit, ledger, pay, scenario_commands
from simulator.cli.flags import as_flag
from simulator.cli.help import CommandsByHeading, FlagsByHeading
from simulator.cli.start_up import tune_process
from simulator.errors import InputError
from simulator.report.printable import printable
from simulator.spelling import options_spelled
from simulator.version import __version__

_COMMANDS_BY_HEADING: dict[str, dict[str, Any]] = {
    "The simulator": {
        "run": scenario_commands.run,
        "sweep": scenario_commands.sweep,
        "plot": file_commands.plot,
        "compare": scenario_commands.compare,
        "claims": scenario_commands.claims,
        "equilibria": equilibria.equilibria,
        "basins": scenario_commands.basins,
        "explore": explore.explore,
        "list": file_commands.list_scenarios,
        "init": file_commands.init,
    },
    "Real jobs": {
        "example": file_commands.example,
        "pay": pay.pay,
        "ledger": ledger.ledger,
        "fit": fit.fit,
        "design": design.design,
    },
}

app = typer.Typer(
    cls=CommandsByHeading,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for heading, commands in _COMMANDS_BY_HEADING.items():
    for name, command in commands.items():
        app.command(name, cls=FlagsByHeading, rich_help_panel=heading)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"crowdeq {__version__}")
        raise typer.Exit


@app.callback()
def crowdeq(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """If I pay crowd workers this way, is it worth their while to try? Start with: crowdeq run baseline"""


def _plainer(error: UnicodeError) -> tuple[str, int]:
    """Stand in for characters that a terminal lacks, with the nearest that ASCII has."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = normalize("NFKD", error.object[error.start : error.end]).translate(str.maketrans("−–×", "--x"))
    return lacking.encode("ascii", "replace").decode(), error.end


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error("plainer", _plainer)
        sys.stdout.reconfigure(errors="plainer")
    tune_process()
    try:
        with options_spelled(as_flag):
            app(arguments, prog_name="crowdeq")
    except InputError as error:
        typer.echo(printable(f"Error: {error}", keep_lines=True), err=True)
        sys.exit(2)
    except OSError as error:
        typer.echo(printable(f"Error: {error}. Earlier results are whole."), err=True)
        sys.exit(1)
    except MemoryError:
        typer.echo("Error: out of memory. Use fewer tasks, features or --jobs.", err=True)
        sys.exit(1)
