"""Which of an export's columns play which role, and the table with a row per answer that is made from them.

The roles are task, worker and label, and where an export has them gold, text, assignment, seconds, started, finished
and dated. From here on, each column is named for its role, whatever the platform called it.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from simulator.errors import InputError, require, suggest
from simulator.spelling import option
from simulator.tables.crowd.columns import (
    ALONE,
    INPUT_PREFIXES,
    Family,
    find_family,
    number_of,
    require_family,
    stem_of,
    unprefixed,
)
from simulator.tables.options import CrowdOptions, is_column
from simulator.tables.platforms import PLAIN
from simulator.tables.platforms.plain import Platform
from simulator.tables.table import TEXT, Table

Roles = dict[str, Family]


def require_column_numbers(table: Table, options: CrowdOptions) -> None:
    """Without a header there are no names to go by, so the user must say which column is which."""
    if options.no_header and not (options.task and options.worker and options.label):
        example = f"{option('worker', '1')} {option('task', '2')} {option('label', '3')}"
        raise InputError(
            f"{table.file}: with {option('no_header', True)}, give the columns by number, as in {example}, or pass "
            f"{option('wide', True)} if each worker has a column."
        )


def worker_columns(table: Table, platform: Platform, options: CrowdOptions) -> Family:
    if name := options.worker or table.find(*platform.worker, *PLAIN.worker):
        return require_family(table, name, option("worker"))
    if family := find_family(table, "worker"):
        return family
    if table.file.lower().endswith(".json"):
        problem = f"{table.file} is not a Label Studio export, and has no column 'worker'."
    else:
        problem = f"{table.file}: there is no column 'worker'."
    raise InputError(
        f"{problem} Name it with {option('worker')}. {suggest('worker', table.names)} Or pass {option('wide', True)} "
        f"if each worker or each task has a column, {option('no_header', True)} if the first row is data, or "
        f"{option('worker_per_file', True)} if each worker has a file."
    )


def task_columns(table: Table, platform: Platform, options: CrowdOptions) -> list[Family]:
    """The columns of each part of a task's id. Most ids have one part."""
    if names := options.task_columns or platform.task_columns(table):
        return [require_family(table, name, option("task")) for name in names]
    usual_name = platform.task[0]
    raise InputError(
        f"{table.file}: there is no column '{usual_name}'. Name it with {option('task')}, or pass "
        f"{option('wide', True)} if each task has a column. {suggest('', table.names)}"
    )


def all_roles(
    table: Table,
    platform: Platform,
    options: CrowdOptions,
    tasks: Family,
    workers: Family,
    answers: Family,
    task_parts: list[Family],
) -> Roles:
    """The three roles that every export has, and whichever others this one has."""
    roles = {"task": tasks, "worker": _worker_for_each_answer(table, workers, answers), "label": answers}
    if gold := _gold_columns(table, platform, options, answers):
        roles["gold"] = gold
    for part in task_parts:
        _require_different_columns(table, roles | {"task": part})

    if is_column(options.texts):
        roles["text"] = require_family(table, str(options.texts), option("texts"))
    if assignment_columns := table.matching(platform.assignment_pattern):
        roles["assignment"] = {ALONE: assignment_columns[0]}
    time_names = {
        "seconds": platform.seconds,
        "started": platform.started,
        "finished": platform.finished,
        "dated": platform.dated,
    }
    for role, names in time_names.items():
        if column := table.find(*names):
            roles[role] = {ALONE: column}
    return roles


def row_per_answer(table: Table, roles: Roles) -> Table:
    """A table with a column for each role. The answers that came from one row stay together, in the items' order."""
    items = [_rows_of_item(table, roles, number) for number in roles["label"]]
    if len(items) == 1:
        return Table(table.file, items[0])
    item_by_item = pd.concat(items).fillna("")
    positions = np.arange(len(item_by_item)).reshape(len(items), -1)  # [item, row]
    return Table(table.file, item_by_item.iloc[positions.T.ravel()])


def _worker_for_each_answer(table: Table, workers: Family, answers: Family) -> Family:
    """Where worker1 and worker2 stand beside label1 and label2, the numbers are seats at one task, and not items."""
    seats = find_family(table, stem_of(min(workers.values())), prefixes=())
    if ALONE not in answers and seats.keys() == answers.keys():
        return seats
    return workers


def _gold_columns(table: Table, platform: Platform, options: CrowdOptions, answers: Family) -> Family:
    if is_column(options.gold):
        return require_family(table, str(options.gold), option("gold"))
    gold = {}
    for number, answer_column in answers.items():
        if column := table.find(platform.gold.format(unprefixed(answer_column))):
            gold[number] = column
    if not gold:
        gold = find_family(table, "gold", INPUT_PREFIXES)
    is_read_as_answer = set(gold.values()) & set(answers.values())
    return {} if is_read_as_answer else gold


def _require_different_columns(table: Table, roles: Roles) -> None:
    for role, other_role in combinations(roles, 2):
        shared = set(roles[role].values()) & set(roles[other_role].values())
        if shared:
            raise InputError(
                f"{table.file}: column '{min(shared)}' cannot be both the {role} and the {other_role}. Give "
                f"{option(role)} and {option(other_role)} different columns, or leave one out."
            )


def _rows_of_item(table: Table, roles: Roles, number: str) -> pd.DataFrame:
    """Every row's answer to the item with this number, with a column for each role."""
    # One item that the user named alone, such as Answer.q2, goes with the other columns that have its number.
    item_number = number_of(roles["label"][ALONE]) if number == ALONE else number
    cells = {}
    for role, family in roles.items():
        if column := family.get(item_number, family.get(ALONE)):
            cells[role] = table.frame[column].array
        else:
            is_gold_of_other_items = role == "gold" and family.keys() <= roles["label"].keys()
            require(
                is_gold_of_other_items,
                f"{table.file}: the {role} columns are numbered differently from the answers. Match them.",
            )
    frame = pd.DataFrame(cells, index=table.frame.index)

    # An item that has no id of its own, and is not a seat, is named for its row's task and its number.
    if number != ALONE and number not in roles["task"] and number not in roles["worker"]:
        frame["task"] = frame["task"].where(frame["task"] == "", frame["task"] + f"#{number}")
    # A row's seconds will be shared among its answers, so each answer remembers its row.
    if "seconds" in frame:
        frame["row"] = pd.array(frame.index.astype(str), dtype=TEXT) + f" of {table.file}"
    return frame
