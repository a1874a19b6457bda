"""The `example` command: a made-up labelling job to try `pay`, `fit` and `design` on."""

from os import PathLike
from pathlib import Path

from simulator.planning.example import example_files
from simulator.store.new_files import write_new_files


def example(folder: str | PathLike[str] = "example", platform: str = "mturk") -> list[Path]:
    """Write simulated labels, their features and some gold. Existing files are refused.

    `platform` is mturk, prolific or label_studio. Mechanical Turk has closed, but its layout is still read.
    """
    return write_new_files(Path(folder), example_files(platform))
