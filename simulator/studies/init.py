"""A scenario to edit."""

from os import PathLike
from pathlib import Path

from simulator.scenario.template import template
from simulator.store.new_files import write_new_files


def init(path: str | PathLike[str] = "scenario.yaml") -> None:
    """Write a scenario to edit, with the defaults as comments. An existing file is refused."""
    file = Path(path)
    write_new_files(file.parent, {file.name: template()})
