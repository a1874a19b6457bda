"""The tasks that a scenario names: synthetic, from scikit-learn, or a user's table.

Making a source can be slow, and a sweep asks for the same one in every cell, so the latest few are cached.
"""

from functools import lru_cache
from pathlib import Path

import numpy as np

from simulator import limits
from simulator.arrays import Floats
from simulator.errors import InputError, require, suggest
from simulator.scenario.errors import SettingError
from simulator.scenario.schema import Settings, TaskSettings
from simulator.scenario.values import listed
from simulator.tables.text import check_file
from simulator.world.boundaries import gaussian_boundaries
from simulator.world.randomness import Purpose, stream
from simulator.world.shortcut import with_visible_shortcut
from simulator.world.tasks import GaussianTasks, JointTasks, TableTasks, Tasks, TaskSource, numbered

BUILT_IN_SOURCES = ("gaussian", "breast_cancer", "digits")

# These balance the memory that is held against the number of sources that a sweep can alternate between.
_CACHED_SOURCES = 8
_CACHED_TABLES = 4


def with_absolute_table_path(settings: Settings, folder: Path) -> Settings:
    """If the source is a user's table, its path is taken as relative to `folder`."""
    source = settings.tasks.source
    if source in BUILT_IN_SOURCES:
        return settings
    try:
        path = (folder / Path(source).expanduser()).resolve()
    except (ValueError, RuntimeError, OSError) as error:
        raise SettingError("tasks.source", f"this is not a usable path: {error}.") from error
    return settings.with_values("tasks", source=str(path))


def task_source(settings: Settings) -> TaskSource:
    tasks = settings.tasks
    shortcut = settings.shortcut
    shortcut_column = shortcut.column if shortcut else None
    if shortcut_column and tasks.source in BUILT_IN_SOURCES:
        raise SettingError("shortcut.column", "needs a table of tasks. Set tasks.source, or remove column.")
    if tasks.joint:
        return JointTasks(np.array(tasks.joint) / np.sum(tasks.joint))

    source = _gaussian_source(tasks) if tasks.source == "gaussian" else _table_source(tasks, shortcut_column)
    if shortcut and shortcut.visible and not shortcut_column:
        return _with_visible_shortcut(source, shortcut.accuracy, settings.seed)
    return source


def shares_from(prior: float | list[float]) -> Floats:
    """The share of each class, from a list of shares or from the chance that a task is positive."""
    if isinstance(prior, list):
        shares: Floats = np.array(prior) / sum(prior)
        return shares
    return np.array([1 - prior, prior])


def prior_setting(shares: Floats) -> float | list[float]:
    """The inverse of `shares_from`: with two classes, a scenario states only the chance of positive."""
    as_list: list[float] = shares.tolist()
    return as_list[1] if len(as_list) == 2 else as_list


def _gaussian_source(tasks: TaskSettings) -> GaussianTasks:
    if tasks.classes == 2 or tasks.is_set("prior"):
        prior = shares_from(tasks.prior)
    else:
        prior = np.full(tasks.classes, 1 / tasks.classes)  # the default prior is for two classes only
    return _gaussian_tasks(tuple(prior.tolist()), tasks.features, tasks.predictability)


@lru_cache(maxsize=_CACHED_SOURCES)
def _gaussian_tasks(prior: tuple[float, ...], features: int, predictability: float) -> GaussianTasks:
    dimensions = min(features, len(prior) - 1)
    return GaussianTasks(np.array(prior), features, predictability, gaussian_boundaries(prior, dimensions))


def _table_source(tasks: TaskSettings, shortcut_column: str | None) -> TableTasks:
    if tasks.source in BUILT_IN_SOURCES:
        table = _scikit_learn_table(tasks.source, all_ten_digits=tasks.classes == 10)
    else:
        table = _users_table(tasks, shortcut_column)

    if tasks.is_set("classes") and tasks.classes != len(table.names):
        advice = "Choose 2 or 10." if tasks.source == "digits" else "Remove it, or fold them in two with positive."
        raise SettingError("tasks.classes", f"these tasks do not have {tasks.classes} classes. {advice}")
    rows = len(table.rows.truth)
    if tasks.is_set("count") and tasks.count > rows:
        raise SettingError("tasks.count", f"the table has only {rows} rows. Lower count, or remove it.")
    return table


@lru_cache
def _scikit_learn_table(name: str, all_ten_digits: bool) -> TableTasks:
    from sklearn.datasets import load_breast_cancer, load_digits

    if name == "digits":
        features, digit = load_digits(return_X_y=True)
        truth = digit if all_ten_digits else digit >= 5
    else:
        features, diagnosis = load_breast_cancer(return_X_y=True)
        truth = diagnosis == 0  # scikit-learn's class 0 is malignant, which is the positive finding
    truth = truth.astype(int)
    rows = Tasks(np.ascontiguousarray(features.T), truth, truth)
    return TableTasks(rows, names=numbered(truth.max() + 1))


def _users_table(tasks: TaskSettings, shortcut_column: str | None) -> TableTasks:
    path = Path(tasks.source)
    positive = None if tasks.positive is None else tuple(listed(tasks.positive))
    try:
        # A bare word that names no file is most likely a built-in source, misspelled.
        could_be_file = bool(path.suffix) or path.is_file()
        require(could_be_file, f"'{path.name}' is no table's path. {suggest(path.name, BUILT_IN_SOURCES)}")
        check_file(path, limits.TABLE_BYTES)
        status = path.stat()
        version = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        return _read_table(path, version, tasks.label, positive, tasks.encoding, shortcut_column)
    except (InputError, OSError) as error:
        raise SettingError("tasks.source", str(error)) from error


@lru_cache(maxsize=_CACHED_TABLES)
def _read_table(
    path: Path,
    version: object,
    label: str,
    positive: tuple[str, ...] | None,
    encoding: str | None,
    shortcut_column: str | None,
) -> TableTasks:
    """`version` only keys the cache, so that a file that has been edited is read again."""
    from simulator.tables.tasks import read_tasks

    positive_answers = list(positive) if positive else None
    return read_tasks(path, label, positive_answers, encoding, shortcut_column)


@lru_cache(maxsize=_CACHED_SOURCES)
def _with_visible_shortcut(source: GaussianTasks | TableTasks, accuracy: float, seed: int) -> TaskSource:
    try:
        return with_visible_shortcut(source, accuracy, stream(seed, Purpose.SHORTCUT))
    except InputError as error:
        raise SettingError("shortcut.accuracy", str(error)) from error
