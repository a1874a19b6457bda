"""Write the reference pages that come from the code: the commands, the Python interface and the scenario keys.

The pages are kept in the repository, so that they can be read without building the site. A test keeps them current.
"""

import inspect
import re
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import typer

import simulator
from simulator.cli.help import heading_of
from simulator.cli.main import app
from simulator.cli.options import SHARED_OPTIONS
from simulator.scenario.schema import SECTIONS, Settings
from simulator.scenario.template import spelled
from simulator.tables.options import CrowdOptions

REFERENCE = Path(__file__).parents[1] / "reference"
_NOTICE = "This page is written from the code by `make docs`."
_WIDEST_SIGNATURE = 90  # characters; a longer one gets a line for each parameter
_PUBLIC_METHODS = {"Scenario": ("to_dict", "changed")}


def pages() -> dict[str, str]:
    """Each page's text, by its file name."""
    parts = {"commands.md": _commands(), "python.md": _python(), "scenario-keys.md": _scenario_keys()}
    return {name: "\n\n".join(paragraphs) + "\n" for name, paragraphs in parts.items()}


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "&#124;") for cell in line) + " |" for line in lines)


# The commands


def _commands() -> list[str]:
    commands: dict[str, Any] = typer.main.get_command(app).commands
    paragraphs = [
        "# Commands",
        f"{_NOTICE} `crowdeq COMMAND --help` says the same. "
        "[Result folders](result-folders.md) describes what the commands write, and their exit statuses.",
        f"## {SHARED_OPTIONS}",
        _flags([flag for flag in commands["run"].params if heading_of(flag) == SHARED_OPTIONS]),
    ]
    for name, command in commands.items():
        paragraphs += _command(name, command)
    return paragraphs


def _command(name: str, command: Any) -> list[str]:
    by_heading: dict[str, list[Any]] = {}
    for parameter in command.params:
        by_heading.setdefault(heading_of(parameter), []).append(parameter)
    shared = by_heading.pop(SHARED_OPTIONS, [])
    arguments = [_typed(argument) for argument in by_heading.get("Arguments", [])]

    paragraphs = [f"## {name}", f"`{' '.join(['crowdeq', name, *arguments])}`", inspect.cleandoc(command.help)]
    own_flags = by_heading.pop("Arguments", []) + by_heading.pop("Options", [])
    if own_flags:
        paragraphs.append(_flags(own_flags))
    for heading, flags in by_heading.items():
        paragraphs += [f"**{heading}**", _flags(flags)]
    if shared:
        paragraphs.append("It also takes " + ", ".join(f"`{flag.opts[0]}`" for flag in shared) + ".")
    return paragraphs


def _flags(parameters: list[Any]) -> str:
    return _table(["Option", "Meaning"], ([f"`{_typed(flag)}`", _meaning(flag)] for flag in parameters))


def _typed(parameter: Any) -> str:
    """A flag or an argument as it is typed, such as `--jobs N`."""
    if heading_of(parameter) == "Arguments":
        return parameter.metavar if parameter.required else f"[{parameter.metavar}]"
    return " ".join(filter(None, [parameter.opts[0], parameter.metavar]))


def _meaning(parameter: Any) -> str:
    meaning = parameter.help.replace("*", r"\*")
    has_default = parameter.default is not None and parameter.default is not False and not parameter.required
    return f"{meaning} The default is `{parameter.default}`." if has_default else meaning


# The Python interface


def _python() -> list[str]:
    paragraphs = [
        "# Python",
        f"{_NOTICE} The names below are all of the public interface, and each is an attribute of `simulator`. "
        "A keyword means the same as the [command's option](commands.md) of that name, except that `--set` is "
        "`overrides`. [Use crowdeq from Python](../how-to/use-python.md) has examples.",
    ]
    for name in sorted(simulator.__all__, key=str.lower):
        paragraphs += [f"## {name}", *_public_name(name, getattr(simulator, name))]

    reading = ([f"`{option.name}`", option.metadata["meaning"].replace("*", r"\*")] for option in fields(CrowdOptions))
    return [*paragraphs, "## The reading options of pay and fit", _table(["Keyword", "Meaning"], reading)]


def _public_name(name: str, value: Any) -> list[str]:
    if inspect.ismodule(value):
        figures = ([f"`{name}.{figure}`", _docstring(getattr(value, figure))] for figure in value.__all__)
        return [
            _docstring(value),
            _table(["Function", "What it draws"], ([a, " ".join(b.split())] for a, b in figures)),
        ]
    is_made_by_users = inspect.isfunction(value) or name in ("CrowdModel", "Worker")
    paragraphs = [_signature(name, value) if is_made_by_users else f"`{name}` is a class.", _docstring(value)]
    for method in _PUBLIC_METHODS.get(name, ()):
        paragraphs += [_signature(f"{name}.{method}", getattr(value, method)), _docstring(getattr(value, method))]
    return paragraphs


def _signature(name: str, function: Any) -> str:
    """The call with its defaults. Types are left out, because many of their names are private."""
    signature = inspect.signature(function)
    parameters = [parameter.replace(annotation=inspect.Parameter.empty) for parameter in signature.parameters.values()]
    parameters = [parameter for parameter in parameters if parameter.name != "self"]
    call = f"{name}{inspect.Signature(parameters)}"
    if len(call) > _WIDEST_SIGNATURE:
        listed = re.split(r", (?=\*|\w+(?:=|,|$))", call.removeprefix(f"{name}(").removesuffix(")"))
        call = "\n".join([f"{name}(", *(f"    {parameter}," for parameter in listed), ")"])
    return f"```text\n{call}\n```"


def _docstring(value: Any) -> str:
    return inspect.cleandoc(value.__doc__ or "")


# The scenario keys


def _scenario_keys() -> list[str]:
    paragraphs = [
        "# Scenario keys",
        f"{_NOTICE} Every key is optional. [Scenarios](scenarios.md) explains how the keys work together.",
        _keys("", {name: Settings.model_fields[name] for name in ("name", "seed")}),
    ]
    for section, model in SECTIONS.items():
        if section != "presets":
            paragraphs += [f"## {section}", _docstring(model), _keys(f"{section}.", model.model_fields)]
    return paragraphs


def _keys(prefix: str, keys: dict[str, Any]) -> str:
    rows = ([f"`{prefix}{name}`", f"`{spelled(key.default)}`", key.description] for name, key in keys.items())
    return _table(["Key", "Default", "Meaning"], rows)


if __name__ == "__main__":
    for file_name, text in pages().items():
        (REFERENCE / file_name).write_text(text, "utf-8")
