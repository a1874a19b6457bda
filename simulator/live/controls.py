"""The page's sliders and menus, and the scenario that they make."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from simulator.errors import InputError
from simulator.report.words.mechanisms import describe_mechanism
from simulator.report.words.phrases import doing
from simulator.scenario.errors import SettingError
from simulator.scenario.scenario import Scenario

# A control is known by the scenario key that it sets. The last two are no keys: together they make dynamics.start.
PRESET = "mechanism.preset"
BONUS = "mechanism.bonus"
GOLD = "mechanism.gold"
START_EFFORT = "start.effort"
START_REST = "start.rest"

# The labels of the controls, by the last part of their keys.
_LABELS = {
    "preset": "Mechanism",
    "bonus": "Bonus",
    "cost": "Cost of effort",
    "p_plus": "Errors on positive tasks",
    "p_minus": "Errors on negative tasks",
    "error": "Error rate",
    "overlap": "Share of tasks labelled more than once",
    "gold": "Gold tasks",
}

# These are judgements of what fits on the page and leaves room to explore.
_MOST_GROUPS = 3  # further groups get no sliders
_BONUS_RANGE = 4  # times the largest amount of money in the scenario
_LEAST_GOLD_RANGE = 400
_ROOM_TO_PASS = 1.5  # a slider reaches this many times the value at which the verdict changes

_RATE_DIGITS = 6  # drops the error of floating point from a rate that is read off a confusion matrix
_SHARE_DIGITS = 12  # does the same for the share that is left to the rest of the crowd


@dataclass(frozen=True)
class Menu:
    label: str
    value: str
    choices: dict[str, str]  # each choice, with a sentence that describes it


@dataclass(frozen=True)
class Slider:
    label: str
    value: float
    maximum: float  # the minimum is always 0
    step: float


Control = Menu | Slider


def controls(scenario: Scenario) -> dict[str, Control]:
    """The controls at this scenario's values, in the page's order and by the key that each sets."""
    mechanisms = Menu(_LABELS["preset"], scenario.settings.mechanism.preset, _presets_that_work(scenario))
    return {PRESET: mechanisms} | _controls_but_mechanism(scenario)


def _controls_but_mechanism(scenario: Scenario) -> dict[str, Control]:
    settings = scenario.settings
    mechanism = settings.mechanism
    free_groups = [index for index, group in enumerate(settings.workers) if not group.plays]
    costs = [settings.workers[index].cost for index in free_groups]
    largest_amount = max(mechanism.bonus, *costs)
    money_scale = largest_amount if largest_amount > 0 else 1.0

    by_key: dict[str, Control] = {}
    by_key[BONUS] = Slider(_LABELS["bonus"], mechanism.bonus, _BONUS_RANGE * money_scale, _money_step(money_scale))
    for index in free_groups[:_MOST_GROUPS]:
        by_key |= _group_sliders(scenario, index, money_scale)
    by_key["assignment.overlap"] = Slider(_LABELS["overlap"], settings.assignment.overlap, maximum=1.0, step=0.01)
    by_key[GOLD] = _gold_slider(scenario)
    return by_key | _start_controls(scenario)


def control_values(scenario: Scenario) -> dict[str, Any]:
    """The value of each control. This spares the work of finding which mechanisms to offer."""
    values = {key: control.value for key, control in _controls_but_mechanism(scenario).items()}
    return {PRESET: scenario.settings.mechanism.preset} | values


def reaching(key: str, slider: Slider, critical_cost: float | None, least_bonus: float | None) -> Slider:
    """Lengthen a slider for a cost or the bonus, if it would otherwise stop short of where the verdict changes."""
    turning_points = {"cost": critical_cost, "bonus": least_bonus}
    turning_point = turning_points.get(_last_part(key))
    if turning_point is None:
        return slider
    steps = math.ceil(_ROOM_TO_PASS * turning_point / slider.step)
    return replace(slider, maximum=max(slider.maximum, steps * slider.step))


def in_page_words(text: str) -> str:
    """Replace the scenario keys in a message by the labels of the controls that set them."""
    return re.sub(r"\b[a-z]+(?:\.\d+)?\.[a-z_]+\b", lambda found: _label_for(found[0]), text)


def _label_for(key: str) -> str:
    label = _LABELS.get(_last_part(key))
    return key if label is None else f"“{label}”"


def _last_part(key: str) -> str:
    return key.rpartition(".")[2]


def _presets_that_work(scenario: Scenario) -> dict[str, str]:
    """A preset that is refused here needs a setting for which the page has no control, so it is not offered."""
    described = {}
    for preset in scenario.presets:
        with suppress(InputError):
            described[preset] = describe_mechanism(scenario.changed({PRESET: preset}).to_dict()["mechanism"])
    return described


def after_moving(moved: Mapping[str, Any], key: str, value: Any) -> dict[str, Any]:
    """The values of the controls that have been moved, once this one has been too."""
    updated = {**moved, key: value}
    if key == PRESET:
        updated.pop(GOLD, None)  # a new mechanism brings its own amount of gold
    return updated


def scenario_from(opened: Scenario, moved: Mapping[str, Any]) -> Scenario:
    """The scenario that the page opened with, changed only in what was moved. A bad combination raises `InputError`."""
    values = control_values(opened) | dict(moved)
    changes = {key: value for key, value in moved.items() if key not in (START_EFFORT, START_REST)}
    if START_EFFORT in moved or START_REST in moved:
        changes["dynamics.start"] = _start_mix(values[START_EFFORT], values[START_REST])
    for index in range(len(opened.settings.workers)):
        changes |= _changes_of_error_rates(opened, index, values, moved)
    try:
        return opened.changed(changes)
    except SettingError as error:
        # The user moved a control, so the message leaves out the file and the line.
        raise InputError(in_page_words(f"The mechanism cannot work with these settings: {error.problem}")) from error


def _money_step(money_scale: float) -> float:
    """The power of ten that divides this amount into a hundred to a thousand steps."""
    return 10.0 ** math.floor(math.log10(money_scale) - 2)


def _group_sliders(scenario: Scenario, index: int, money_scale: float) -> dict[str, Control]:
    groups = scenario.game.groups
    group = groups[index]
    classes = scenario.game.world.classes
    whose = f" ({group.name})" if len(groups) > 1 else ""
    sliders: dict[str, Control] = {}
    sliders["cost"] = Slider(_LABELS["cost"] + whose, group.cost, money_scale, _money_step(money_scale))

    error_by_truth = 1 - group.confusion.diagonal()
    if classes == 2:
        sliders["p_plus"] = _error_slider(_LABELS["p_plus"] + whose, error_by_truth[1], classes)
        sliders["p_minus"] = _error_slider(_LABELS["p_minus"] + whose, error_by_truth[0], classes)
    else:
        sliders["error"] = _error_slider(_LABELS["error"] + whose, error_by_truth.mean(), classes)
    return {f"workers.{index}.{name}": slider for name, slider in sliders.items()}


def _error_slider(label: str, rate: float, classes: int) -> Slider:
    """The slider reaches the error rate of a guess, or the group's own rate if that is worse."""
    error_of_guess = 1 - 1 / classes
    maximum = round(max(error_of_guess, rate), 2)
    return Slider(label, round(float(rate), _RATE_DIGITS), maximum, step=0.01)


def _gold_slider(scenario: Scenario) -> Slider:
    gold = scenario.settings.mechanism.gold
    wanted_range = max(_LEAST_GOLD_RANGE, 2 * gold)
    return Slider(_LABELS["gold"], gold, maximum=min(wanted_range, scenario.game.world.tasks), step=1)


def _start_controls(scenario: Scenario) -> dict[str, Control]:
    """The page offers starts of two strategies: effort, and one other for the rest of the crowd."""
    start = scenario.settings.dynamics.start
    classes = scenario.game.world.classes
    other_strategies = {
        name: f"They start by {doing(name, classes)}." for name in scenario.game.names if name != "effort"
    }
    commonest_other = max(other_strategies, key=lambda name: start.get(name, 0.0))
    return {
        START_EFFORT: Slider("Share who start with effort", start.get("effort", 0.0), maximum=1.0, step=0.05),
        START_REST: Menu("The rest start with", commonest_other, other_strategies),
    }


def _start_mix(effort_share: float, other_strategy: str) -> dict[str, float]:
    return {"effort": effort_share, other_strategy: round(1 - effort_share, _SHARE_DIGITS)}


def _changes_of_error_rates(
    opened: Scenario, index: int, values: Mapping[str, Any], moved: Mapping[str, Any]
) -> dict[str, Any]:
    """Once one of a group's error sliders has moved, those sliders alone state its errors."""
    possible_keys = [f"workers.{index}.{name}" for name in ("p_plus", "p_minus", "error")]
    slider_keys = [key for key in possible_keys if key in values]
    if not any(key in moved for key in slider_keys):
        return {}
    # Errors that the scenario stated in another way would contradict the sliders, so they are cleared.
    group = opened.settings.workers[index]
    cleared = {f"workers.{index}.{name}": None for name in ("error", "confusion") if getattr(group, name) is not None}
    return cleared | {key: values[key] for key in slider_keys}
