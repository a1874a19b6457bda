"""The flags that say how to read a crowd's files, which `pay` and `fit` share. They are made from `CrowdOptions`."""

from dataclasses import Field, fields
from inspect import Parameter, Signature
from typing import Annotated, Any

from typer import Option

from simulator.cli.flags import flag
from simulator.tables.options import CrowdOptions


def reading_flags(**given: object) -> dict[str, object]:
    """The flags' values, as keywords for a study. Its signature, set below, has a parameter for each option."""
    return given


def _as_parameter(declared: Field[Any]) -> Parameter:
    meaning = declared.metadata["meaning"]
    placeholder = declared.metadata["placeholder"]
    kind: object = str | None
    if declared.metadata["repeats"]:
        meaning += " Repeatable."
        kind = list[str] | None
    elif declared.default is False:
        kind = bool
    described = Option(flag(declared.name), metavar=placeholder, help=meaning, rich_help_panel="How to read the files")
    annotation = Annotated[kind, described]  # type: ignore[valid-type]
    return Parameter(declared.name, Parameter.KEYWORD_ONLY, default=declared.default, annotation=annotation)


reading_flags.__signature__ = Signature([_as_parameter(declared) for declared in fields(CrowdOptions)])  # type: ignore[attr-defined]
