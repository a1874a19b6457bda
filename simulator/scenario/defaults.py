"""The defaults that depend on the tasks, above all on how many classes they have."""

from typing import Any

import numpy as np

from simulator.arrays import Floats, even_errors
from simulator.market.game import Game
from simulator.scenario.building import two_class_confusion
from simulator.scenario.consistency import check_class_count
from simulator.scenario.errors import SettingError
from simulator.scenario.schema import GroupSettings, Settings
from simulator.scenario.sources import prior_setting
from simulator.scenario.values import DEFAULT_ERROR
from simulator.world.strategies import CONSTANT
from simulator.world.tasks import JointTasks, TableTasks, TaskSource

# Each constant answer costs a simulation to check. Beyond this many classes, only two are checked by default.
_MOST_CONSTANT_PROFILES = 16
# These forgive rounding by the user, who may type 0.667 for a guess among three classes, and a rate to two places.
_GUESS_TOLERANCE = 1e-3
_RATE_TOLERANCE = 0.005

_TWO_CLASS_RATES = ("p_plus", "p_minus")


def completed(settings: Settings, source: TaskSource, written: dict[str, Any]) -> Settings:
    """The settings with every default that follows from the tasks. `written` holds the user's own keys."""
    settings = _with_facts_of_source(settings, source)
    if "gold" not in (written.get("mechanism") or {}):
        # A preset's gold shrinks to fit a small batch; the user's own number is refused instead.
        settings = settings.with_values("mechanism", gold=min(settings.mechanism.gold, settings.tasks.count))

    classes = settings.tasks.classes
    if isinstance(settings.tasks.misleading, list):
        check_class_count("tasks.misleading", settings.tasks.misleading, classes)
    if isinstance(settings.mechanism.prior, float | list):
        check_class_count("mechanism.prior", settings.mechanism.prior, classes)

    groups = []
    for index, group in enumerate(settings.workers):
        section = f"workers.{index}" if isinstance(written.get("workers"), list) else "workers"
        group = _with_shirk_error(group, classes, section)
        group = _with_effort_errors(group, source, section)
        groups.append(group)
    return settings.model_copy(update={"workers": groups})


def with_default_profiles(settings: Settings, game: Game) -> Settings:
    """Unless the scenario lists its profiles, everyone plays each strategy in turn."""
    source = game.world.source
    skipped = {"relabelled", "shirk_permuted", game.searched}
    if len(source.prior) > _MOST_CONSTANT_PROFILES:
        rarest_first = np.argsort(source.prior, kind="stable")
        neither_rarest_nor_commonest = rarest_first[1:-1]
        skipped |= {CONSTANT + source.names[index] for index in neither_rarest_nor_commonest}
    profiles = [strategy for strategy in game.deviations if strategy not in skipped]
    return settings.with_defaults("equilibrium", profiles=profiles)


def _with_facts_of_source(settings: Settings, source: TaskSource) -> Settings:
    settings = settings.with_values("tasks", classes=len(source.names))
    tasks = settings.tasks
    if isinstance(source, TableTasks):
        return settings.with_defaults("tasks", count=len(source.rows.truth))
    if tasks.classes > 2 or isinstance(tasks.prior, list) or tasks.joint:
        settings = settings.with_values("tasks", prior=prior_setting(source.prior))
    if isinstance(source, JointTasks):
        settings = settings.with_defaults("assignment", overlap=1.0)
    return settings


def _with_shirk_error(group: GroupSettings, classes: int, section: str) -> GroupSettings:
    """Without effort a worker is at worst guessing, and by default is doing just that."""
    error_of_guess = 1 - 1 / classes
    if not group.is_set("shirk_error"):
        return group.model_copy(update={"shirk_error": error_of_guess})
    if group.shirk_error > error_of_guess + _GUESS_TOLERANCE:
        problem = f"must be at most {error_of_guess:g}, which is a guess, not {group.shirk_error:g}."
        raise SettingError(f"{section}.shirk_error", f"{problem} Choose a value within that limit.")
    return group


def _with_effort_errors(group: GroupSettings, source: TaskSource, section: str) -> GroupSettings:
    """Settle the group's errors with effort, which may be stated as `confusion`, as `error`, or as two rates.

    All the ways that are used must agree. Afterwards `p_plus` and `p_minus` are set with two classes, and are None
    with more.
    """
    classes = len(source.names)
    given_rates = _given_rates(group)
    if given_rates and classes > 2:
        first_rate = next(iter(given_rates))
        problem = f"this is for two classes, but the tasks have {classes}. Use error or confusion instead."
        raise SettingError(f"{section}.{first_rate}", problem)

    if group.confusion is not None:
        check_class_count(f"{section}.confusion", group.confusion, classes)
    elif group.error is None and not given_rates:
        group = _with_default_error(group, source)

    matrices = _stated_matrices(group, classes)
    rates: dict[str, float] | dict[str, None]
    if classes == 2:
        rates = _implied_rates(matrices) | given_rates
        for key in given_rates:
            matrices[key] = two_class_confusion(rates["p_plus"], rates["p_minus"])
    else:
        rates = {"p_plus": None, "p_minus": None}
    _check_matrices_agree(matrices, section)
    return group.model_copy(update=rates)


def _given_rates(group: GroupSettings) -> dict[str, float]:
    """Those of `p_plus` and `p_minus` that the user gave a number for."""
    rates = {key: getattr(group, key) for key in _TWO_CLASS_RATES if group.is_set(key)}
    return {key: rate for key, rate in rates.items() if rate is not None}


def _with_default_error(group: GroupSettings, source: TaskSource) -> GroupSettings:
    if isinstance(source, JointTasks):
        # The joint matrix already says how workers' signals differ, so each sees their own signal without error.
        return group.model_copy(update={"error": 0.0})
    if len(source.names) > 2:
        return group.model_copy(update={"error": DEFAULT_ERROR})
    return group


def _stated_matrices(group: GroupSettings, classes: int) -> dict[str, Floats]:
    """The confusion matrix [truth, seen] that each of `confusion` and `error` states, if it is given."""
    matrices = {}
    if group.confusion is not None:
        matrices["confusion"] = np.array(group.confusion)
    if group.error is not None:
        matrices["error"] = even_errors(group.error, classes)
    return matrices


def _implied_rates(matrices: dict[str, Floats]) -> dict[str, float]:
    """`p_plus` and `p_minus` as the first matrix has them or, with no matrix, at the schema's defaults."""
    if not matrices:
        return {key: GroupSettings.model_fields[key].default for key in _TWO_CLASS_RATES}
    confusion = next(iter(matrices.values()))
    return {"p_plus": float(confusion[1, 0]), "p_minus": float(confusion[0, 1])}


def _check_matrices_agree(matrices: dict[str, Floats], section: str) -> None:
    keys = list(matrices)
    for key in keys[1:]:
        if not np.allclose(matrices[key], matrices[keys[0]], atol=_RATE_TOLERANCE):
            problem = f"this contradicts {keys[0]}. Keep one of them, and remove the other or set it to null."
            raise SettingError(f"{section}.{key}", problem)
