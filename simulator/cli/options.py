"""Options that several commands take."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from simulator.errors import InputError
from simulator.mechanism.presets import PRESETS

ScenarioName = Annotated[str, Argument(metavar="SCENARIO", help="A YAML file, or a name from crowdeq list.")]
SHARED_OPTIONS = "Options that most commands take"

Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Override a scenario key. Repeatable.", rich_help_panel=SHARED_OPTIONS),
]
Out = Annotated[
    Path | None,
    Option(metavar="DIR", help="Where results go. By default, results/NAME-COMMAND.", rich_help_panel=SHARED_OPTIONS),
]
Jobs = Annotated[
    int | None,
    Option(metavar="N", min=1, help="Processes to use. By default, all cores.", rich_help_panel=SHARED_OPTIONS),
]
NoPlots = Annotated[bool, Option("--no-plots", help="Draw no figures.", rich_help_panel=SHARED_OPTIONS)]
Format = Annotated[
    str, Option("--format", metavar="KIND", help="Figures as png, svg or pdf.", rich_help_panel=SHARED_OPTIONS)
]
Plugin = Annotated[
    list[Path] | None,
    Option(
        metavar="FILE",
        help="Run this Python file first, to register parts of your own.",
        rich_help_panel=SHARED_OPTIONS,
    ),
]
Mechanisms = Annotated[str | None, Option(metavar="A,B", help=f"Presets: your own, or {', '.join(PRESETS)}.")]

LabelFiles = Annotated[
    list[Path], Argument(metavar="LABELS...", help="Tables of task, worker and label, or platforms' exports.")
]
Prior = Annotated[
    str | None,
    Option(
        metavar="P", help="The share of positive tasks, or each class's with commas between. By default, estimated."
    ),
]


def prior_from(text: str | None) -> float | list[float] | None:
    """One number is the share of positive tasks, and several are a share for each class."""
    if text is None:
        return None
    try:
        shares = [float(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"--prior {text}: write a number such as 0.3, or one for each class: 0.5,0.3,0.2.") from None
    return shares[0] if len(shares) == 1 else shares


def with_flags(**groups: Callable[..., Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Let commands share a group of flags, which Typer cannot do by itself.

    With `@with_flags(session=Session)`, each parameter of `Session` becomes a flag of the command. The command receives
    the `Session` that is made from those flags, as its parameter `session`.
    """
    flags_of = {name: signature(group).parameters for name, group in groups.items()}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_groups(**given: Any) -> None:
            for name, group in groups.items():
                values = {flag: given.pop(flag) for flag in flags_of[name]}
                given[name] = group(**values)
            command(**given)

        parameters = [parameter for name, parameter in signature(command).parameters.items() if name not in groups]
        for flags in flags_of.values():
            parameters += flags.values()
        # Typer reads the signature to learn a command's flags.
        parameters = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in parameters]
        with_groups.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        with_groups.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_groups

    return decorate
