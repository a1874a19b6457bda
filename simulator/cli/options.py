"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simulator.mechanism.presets import PRESETS

ScenarioName = Annotated[str, Argument(metavar="SCENARIO", help="A YAML file, or a name from crowdeq list.")]
Set = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a scenario key. Repeatable.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="Where results go. By default, results/NAME-COMMAND.")]
Jobs = Annotated[int | None, Option(metavar="N", min=1, help="Processes to use. By default, all cores.")]
NoPlots = Annotated[bool, Option("--no-plots", help="Draw no figures.")]
Format = Annotated[str, Option("--format", metavar="KIND", help="Figures as png, svg or pdf.")]
Plugin = Annotated[
    list[Path] | None, Option(metavar="FILE", help="Run this Python file first, to register your own score.")
]
Mechanisms = Annotated[str | None, Option(metavar="A,B", help=f"Presets: your own, or {', '.join(PRESETS)}.")]

LabelFiles = Annotated[
    list[Path], Argument(metavar="LABELS...", help="Tables of task, worker and label, or platforms' exports.")
]
Features = Annotated[Path | None, Option(metavar="FILE", help="A table of each task's features.")]
Texts = Annotated[str | None, Option(metavar="FILE|COLUMN", help="Each task's text, to make features from.")]
Gold = Annotated[str | None, Option(metavar="FILE|COLUMN", help="Known answers.")]
Prior = Annotated[
    float | None, Option(metavar="P", help="The share of tasks that are positive. By default, estimated.")
]
TaskColumn = Annotated[str | None, Option("--task", metavar="COLUMN", help="The column of task ids.")]
WorkerColumn = Annotated[str | None, Option("--worker", metavar="COLUMN", help="The column of worker ids.")]
LabelColumn = Annotated[str | None, Option("--label", metavar="COLUMN", help="The column of answers.")]
Positive = Annotated[str | None, Option(metavar="ANSWER", help="The positive answer; all others count as negative.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Needed unless files are UTF-8, UTF-16 or Windows-1252.")]
Conflicts = Annotated[
    str, Option(metavar="RULE", help="For a worker's two different answers: error, first, last or drop.")
]
MissingFeatures = Annotated[str, Option(metavar="RULE", help="For a task that lacks features: error, drop or mean.")]
