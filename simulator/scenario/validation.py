"""From a scenario's raw data to typed settings, with each of the schema's errors put in plain words."""

import re
from dataclasses import asdict
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from simulator.errors import suggest
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.presets import PRESETS
from simulator.scenario.errors import SettingError
from simulator.scenario.schema import SECTIONS, Settings
from simulator.scenario.values import LIST_TAG, SINGLE_TAG, in_known_case
from simulator.scenario.yaml_text import KeyPath

# Pydantic's names for its bounds and its kinds of error, with the words that a message has for them.
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_EXPECTED = {
    "float_type": "a number",
    "finite_number": "a finite number",
    "int_type": "a whole number",
    "string_type": "a name",
    "string_too_short": "a name",
    "list_type": "a list, such as [0.5, 0.5]",
    "bool_type": "true or false",
    "too_short": "a list with at least one entry",
    "model_type": "indented 'key: value' lines",
    "dict_type": "'key: value' pairs",
}
_MARKS_THAT_ARE_NO_KEYS = ("[key]", SINGLE_TAG, LIST_TAG)  # Pydantic puts these in an error's location
_DECORATED_NUMBER = re.compile(r"[-+$€\d.,% ]+")  # such as 0,7 or 70% or $5
_LONGEST_QUOTE = 60  # characters of a bad value: enough to recognise it, and short enough for one line


def validate(written: Any) -> Settings:
    """Check each key by itself, and then fill in the mechanism's keys from its preset."""
    try:
        settings = Settings.model_validate(written)
    except ValidationError as errors:
        error = errors.errors()[0]
        path = _path_of(error, written)
        raise SettingError(path, _explain(error, path)) from None
    return _with_preset(settings)


def _with_preset(settings: Settings) -> Settings:
    presets = _all_presets(settings)
    if settings.tasks.joint:
        # Such tasks have no truth and no features, so the default preset must be one that scores against peers.
        settings = settings.with_defaults("mechanism", preset="dg13")
    name = in_known_case(settings.mechanism.preset, presets)
    if name not in presets:
        raise SettingError("mechanism.preset", f"'{name}' is not a preset. {suggest(name, presets)}")
    settings = settings.with_values("mechanism", preset=name)
    learner = LEARNERS[settings.mechanism.learner]
    return settings.with_defaults("mechanism", l2=learner.default_l2, **presets[name])


def _all_presets(settings: Settings) -> dict[str, dict[str, Any]]:
    """The keys of each preset, built-in or the scenario's own, by its name."""
    presets = {name: asdict(preset) for name, preset in PRESETS.items()}
    for name, preset in (settings.presets or {}).items():
        if name in presets:
            raise SettingError(("presets", name), "this is a built-in preset. Give yours another name.")
        presets[name] = preset.model_dump()
    return presets


def _path_of(error: ErrorDetails, written: dict[str, Any]) -> KeyPath:
    """The key at fault, as the user wrote it."""
    path = tuple(str(name) for name in error["loc"] if name not in _MARKS_THAT_ARE_NO_KEYS)
    if path[0] == "workers" and not isinstance(written["workers"], list):
        # The schema made a list of the one group, and the user never wrote its number.
        return (path[0], *path[2:])
    return path


def _explain(error: ErrorDetails, path: KeyPath) -> str:
    """What is wrong with the key, and how to mend it."""
    kind = error["type"]
    value = error["input"]
    context = error.get("ctx", {})
    if kind == "value_error":
        return str(context["error"])  # a check in values.py has worded it already
    if kind == "extra_forbidden":
        return f"unknown key. {_advice_on_unknown_key(path)}"
    quoted = "nothing" if value is None else repr(value)[:_LONGEST_QUOTE]
    for bound, words in _BOUNDS.items():
        if bound in context:
            limit = context[bound]
            return f"must be {words} {limit:,.10g}, not {quoted}. {_advice_on_bound(bound, limit, value)}"
    if kind in _EXPECTED:
        return f"must be {_EXPECTED[kind]}, not {quoted}. {_advice_on_type(kind, value)}"
    return f"{error['msg']}."


def _advice_on_bound(bound: str, limit: float, value: float) -> str:
    is_share = bound == "le" and limit <= 1
    if is_share and 2 <= value <= 100:
        return f"For {value:g}%, write {value / 100:g}."
    return "Choose a value within that limit."


def _advice_on_type(kind: str, value: object) -> str:
    if kind != "bool_type" and isinstance(value, str) and _DECORATED_NUMBER.fullmatch(value):
        return "Write it bare: a decimal point, and no commas, spaces or units (0.7, not 0,7 or 70%)."
    return "Correct it, or remove the key to use its default."


def _advice_on_unknown_key(path: KeyPath) -> str:
    name = path[-1]
    at_top_level = len(path) == 1
    if at_top_level and "." in name:
        return "In a file, nest the keys: put each part on its own line, indented under the one before."
    known = Settings.model_fields if at_top_level else SECTIONS[path[0]].model_fields
    for section, model in SECTIONS.items():
        if name in model.model_fields:
            # The key is in the wrong section and not misspelled, so the choices are listed with no second guess.
            return f"Did you mean {section}.{name}? {suggest('', known)}"
    return suggest(name, known)
