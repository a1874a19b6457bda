"""Commands that list, start or redraw files, and simulate nothing new."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

import simulator
from simulator.cli.options import Format, Plugin
from simulator.mechanism.presets import PRESETS
from simulator.report.printable import printable


def list_scenarios() -> None:
    """Show the bundled scenarios, with the question that each answers, and the presets."""
    for name, question in simulator.list_scenarios().items():
        echo(f"{name:<21} {question}")
    echo("\nPresets, for mechanism.preset and --mechanisms:")
    for name, preset in PRESETS.items():
        parts = [f"{preset.reference} reference", f"{preset.score} score"]
        if preset.gold:
            parts.append(f"{preset.gold} gold tasks")
        echo(f"{name:<21} {', '.join(parts)}")


def init(path: Annotated[Path, Argument(metavar="FILE", help="The file to write.")] = Path("scenario.yaml")) -> None:
    """Write a scenario to edit, with the defaults as comments."""
    simulator.init(path)
    echo(printable(f"Wrote {path}. Edit it, then: crowdeq run {shlex.quote(str(path))}"))


def example(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to write to.")] = Path("example"),
    platform: Annotated[
        str,
        Option(
            metavar="NAME",
            help="Whose export to imitate: prolific, label_studio or mturk. Mechanical Turk has closed, "
            "so its form serves only to read old exports.",
        ),
    ] = "mturk",
) -> None:
    """Write a simulated export with features and gold, to try pay and fit on."""
    labels, features, gold = map(str, simulator.example(folder, platform))
    command = shlex.join(["crowdeq", "pay", labels, "--features", features, "--gold", gold, "--budget", "50"])
    echo(printable(f"Wrote simulated labels to {folder}. Try: {command}"))


def plot(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder of results.")],
    x: Annotated[str | None, Option("--x", metavar="KEY", help="A sweep's key to draw across.")] = None,
    y: Annotated[str | None, Option("--y", metavar="KEY", help="A sweep's key to draw upward.")] = None,
    metric: Annotated[str | None, Option(metavar="COLUMN", help="The column of sweep.csv to draw.")] = None,
    style: Annotated[str | None, Option(metavar="NAME", help="A matplotlib style, or a style file.")] = None,
    format: Format = "png",
    plugin: Plugin = None,  # accepted, since scripts pass it to every command; drawing needs no score
) -> None:
    """Redraw a folder's figures and report.html from its tables."""
    from simulator.report.terminal import show

    show(simulator.plot(folder, x=x, y=y, metric=metric, style=style, format=format), folder)
