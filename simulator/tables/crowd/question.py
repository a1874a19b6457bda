"""Which columns hold the answer to pay for.

An export may ask several questions, and one question's answer may be inside JSON, or spread over a column for each
option. So the columns that might hold it are first brought into one form, in which a cell is a whole answer. Then the
label option picks the question. Without that option, exactly one question must be plausible.
"""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from simulator import limits
from simulator.errors import InputError, require, suggest
from simulator.spelling import option
from simulator.tables.canonical import canonical, is_among, is_yes_or_no
from simulator.tables.crowd.columns import (
    ALONE,
    ANSWER_PREFIXES,
    INPUT_PREFIXES,
    Family,
    families,
    find_family,
    unprefixed,
)
from simulator.tables.crowd.json_cells import field_name, spread_json
from simulator.tables.crowd.option_columns import gather_options, lettered_families
from simulator.tables.crowd.picks import find_picks
from simulator.tables.options import CrowdOptions, listed
from simulator.tables.platforms import PLAIN
from simulator.tables.platforms.plain import Platform
from simulator.tables.table import Table, name_key, some

_PLAIN_ANSWER = r"(?i)label([ _.-]?\d+|\..+)?"  # Names such as label_source do not fit, as they are no answers.
_VALUES_EXAMINED = 1000  # This many distinct values show what a column is, and free text may have a million.
_ROWS_TO_TELL_QUESTIONS_APART = 30  # With fewer rows, two items of one question may share no answer by chance.
_ROWS_PER_ANSWER = 3  # Free text repeats its values less often than this, and answers more often.
_FEW_ANSWERS = 20  # A short column repeats little, so one with no more values than this is never taken for free text.


@dataclass(frozen=True)
class Question:
    table: Table  # the export, with any columns that had to be made
    answers: Family
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)  # the questions that the platform marks as such, and are not read


def find_question(table: Table, platform: Platform, options: CrowdOptions, tasks: Family, workers: Family) -> Question:
    label = options.label
    candidates = _candidate_columns(table, platform, label, tasks, workers)

    # Give each field of a JSON cell a column. If the label names such a cell, the answer is one of its fields.
    named_column = find_family(table, label, ANSWER_PREFIXES).get(ALONE) if label else None
    spread = spread_json(table, [named_column] if named_column else candidates)
    label_names_json = bool(named_column) and named_column not in spread.names
    if label_names_json:
        label = None
        candidates = []
    candidates = _with_new_columns(candidates, before=table, after=spread)

    # Where a question has a column for each option, make one column that names the options ticked.
    items = _items_with_own_tasks(candidates, tasks)
    possible_options = [name for name in candidates if name not in items]
    gathered, option_columns = gather_options(spread, possible_options, label, listed(options.positive))
    candidates = _with_new_columns(candidates, before=spread, after=gathered)
    candidates = [name for name in candidates if name not in option_columns]

    if label:
        answers = _named_question(gathered, field_name(label), candidates)
        warnings = _unread_item_warnings(gathered, answers, option_columns, candidates)
    else:
        answers = _guessed_question(gathered, candidates, any_name=label_names_json or platform is not PLAIN)
        warnings = []
    others = _unread_questions(gathered, platform, answers, tasks, {*option_columns, *options.named_columns})
    question = Question(gathered, answers, _notes_on_gathering(spread, answers), warnings, others)
    return _task_per_picked_item(question, options)


def _unread_questions(table: Table, platform: Platform, answers: Family, tasks: Family, taken: set[str]) -> list[str]:
    def is_read(name: str) -> bool:
        """A column that the user named by a path, or by a question's words, is a copy of the platform's own."""
        return any(table.frame[name].equals(table.frame[column]) for column in answers.values())

    columns = [name for name in platform.answer_columns(table) if name not in taken]
    columns = [name for name in columns if not is_read(name) and not table.blank(name).all()]
    if platform.mixes_inputs_with_answers and ALONE in tasks:
        columns = _varying_within_a_task(table, columns, tasks[ALONE])
    return list(families(columns))


def _candidate_columns(
    table: Table, platform: Platform, label: str | None, tasks: Family, workers: Family
) -> list[str]:
    """The columns that may hold the answer, or a part of it."""
    columns = platform.answer_columns(table)
    if label:
        columns = [*columns, *_starting_like(table, label)] or table.names
    elif platform.answer_pattern == PLAIN.answer_pattern and table.find("label"):
        return [table.require("label")]
    taken = {*workers.values(), *tasks.values(), table.find("gold")}
    columns = [name for name in dict.fromkeys(columns) if name not in taken and not name.startswith(INPUT_PREFIXES)]
    if platform.mixes_inputs_with_answers and ALONE in tasks and not label:
        return _varying_within_a_task(table, columns, tasks[ALONE]) or columns
    return columns


def _starting_like(table: Table, label: str) -> list[str]:
    """The columns that start with the label's first word, and so may be its items or its options."""
    first_word = re.split(r"[._\d]", unprefixed(label))[0] or label
    start = name_key(first_word)
    return [name for name in table.names if name_key(unprefixed(name)).startswith(start)]


def _varying_within_a_task(table: Table, columns: list[str], task_column: str) -> list[str]:
    """A task's own data is the same in all the task's rows, whereas workers sometimes disagree."""
    by_task = table.frame.groupby(task_column)
    return [name for name in columns if by_task[name].nunique().max() > 1]


def _with_new_columns(candidates: list[str], before: Table, after: Table) -> list[str]:
    """The candidates that a step left in the table, and the columns that it added."""
    ruled_out = set(before.names) - set(candidates)
    return [name for name in after.names if name not in ruled_out]


def _items_with_own_tasks(candidates: list[str], tasks: Family) -> list[str]:
    """Answers that are numbered just as the task columns are must be items, however much they look like options."""
    if ALONE in tasks:
        return []
    numbered_alike = [family for family in families(candidates).values() if family.keys() == tasks.keys()]
    if len(numbered_alike) != 1:
        return []
    return [name for name in numbered_alike[0].values() if name[-1].isdigit()]


def _notes_on_gathering(before: Table, answers: Family) -> list[str]:
    made = [name for name in answers.values() if name not in before.names]
    if not made:
        return []
    return [f"In {before.file}, columns that start alike, as with '{made[0]}', are one question's options."]


def _named_question(table: Table, label: str, candidates: list[str]) -> Family:
    """The columns that the label option stands for. The stricter readings of it are tried first."""
    if family := find_family(table, label, ANSWER_PREFIXES):
        return family
    wanted = name_key(unprefixed(label))
    for stem, family in lettered_families(table, candidates).items():
        if name_key(unprefixed(stem)) == wanted:
            return family

    # The label may be one part of a dotted name, as has-boat is of Answer.has-boat.label.
    single_columns = {name: {ALONE: name} for name in table.names}
    for questions in (families(candidates), families(table.names), single_columns):
        matches = {name: family for name, family in questions.items() if _has_dotted_part(name, wanted)}
        if matches:
            return _only_plausible(table, matches)

    if family := find_family(table, label, INPUT_PREFIXES):
        return family
    choices = [unprefixed(name) for name in families(candidates)] or table.names
    raise InputError(
        f"{table.file}: there is no column '{label}'. Name the answers with {option('label')}. "
        + suggest(label, choices)
    )


def _has_dotted_part(name: str, part: str) -> bool:
    return f".{part}." in f".{name_key(unprefixed(name))}."


def _guessed_question(table: Table, candidates: list[str], *, any_name: bool) -> Family:
    """The one plausible question. Unless `any_name` will do, its columns must be named as a plain table's are."""
    if not any_name:
        candidates = [name for name in candidates if re.fullmatch(_PLAIN_ANSWER, name)]
        if not candidates:
            return {ALONE: table.require("label", option("label"))}
    return _only_plausible(table, _questions_among(table, candidates))


def _questions_among(table: Table, columns: list[str]) -> dict[str, Family]:
    """Each question under its name. A family of columns is usually one question, put about several items."""
    questions: dict[str, Family] = {}
    for name, family in families(columns).items():
        if _are_different_questions(table, family):
            questions |= {column: {ALONE: column} for column in family.values()}
        else:
            questions[name] = family
    return questions


def _are_different_questions(table: Table, family: Family) -> bool:
    """Whether some column of the family has several answers, and shares none of them with the others."""
    if len(table.frame) < _ROWS_TO_TELL_QUESTIONS_APART:
        return False
    answer_sets = [_distinct_answers(table.frame[column]) - {""} for column in family.values()]
    columns_using = Counter(answer for answers in answer_sets for answer in answers)
    shared = {answer for answer, count in columns_using.items() if count > 1}
    return any(len(answers) > 1 and answers.isdisjoint(shared) for answers in answer_sets)


def _only_plausible(table: Table, questions: dict[str, Family]) -> Family:
    """The only question, or the only one that is not a remark. Anything else is for the user to settle."""
    plausible = questions
    if len(questions) > 1:
        plausible = {name: family for name, family in questions.items() if not _is_remark(table, family)}
    if len(plausible) != 1:
        choices = suggest("", plausible or questions or table.names)
        raise InputError(
            f"{table.file}: it is not clear which column holds the answer. Name it with {option('label')}. {choices}"
        )
    (family,) = plausible.values()
    return family


def _is_remark(table: Table, family: Family) -> bool:
    """Whether a question is a box for comments, to judge by the name and the cells of its first column."""
    column = next(iter(family.values()))
    if re.search("comment|feedback|note", column, re.IGNORECASE):
        return True
    is_mostly_blank = table.blank(column).mean() > 0.5
    most_answers = np.clip(len(table.frame) / _ROWS_PER_ANSWER, _FEW_ANSWERS, limits.CLASSES)
    is_free_text = len(_distinct_answers(table.frame[column])) > most_answers
    return bool(is_mostly_blank or is_free_text)


def _distinct_answers(cells: pd.Series) -> set[str]:
    return {canonical(cell) for cell in cells.unique()[:_VALUES_EXAMINED]}


def _unread_item_warnings(table: Table, answers: Family, option_columns: set[str], candidates: list[str]) -> list[str]:
    """Warn where the user named one item of several, since the work on the others would go unpaid."""
    column = answers.get(ALONE)
    if column is None or column.isdigit():
        return []

    def is_read(item: str) -> bool:
        is_its_option = column in option_columns and column.startswith(item)
        return item == column or is_its_option

    questions = lettered_families(table, candidates) | _questions_among(table, candidates)
    for name, family in questions.items():
        matching_items = [item for item in family.values() if is_read(item)]
        if matching_items and len(family) > 1:
            read_item = max(matching_items, key=len)  # The option q12.yes starts with both q1 and q12.
            unread = [item for item in family.values() if item != read_item]
            return [
                f"{table.file}: only {column} is read, so the answers in {some(unread)} are not paid. If they are "
                f"the same question about other items, pass {option('label', unprefixed(name))}."
            ]
    return []


def _task_per_picked_item(question: Question, options: CrowdOptions) -> Question:
    """If each answer lists the items picked among its row's own, give every item a column of yes and no."""
    table = question.table
    column = question.answers.get(ALONE)
    if column is None:
        return question
    inputs = [name for name in table.names if name != column and not name.startswith(ANSWER_PREFIXES)]
    picks = find_picks(table, column, inputs)
    if picks is None:
        return question

    finding = f"the answers in {column} are lists of the items picked among {some(picks.shown.values())}"
    positive = listed(options.positive)
    require(
        not positive or is_yes_or_no(positive),
        f"{table.file}: {finding}. Leave out {option('positive')}, and each item is a task: yes if it was picked, and "
        "no if not.",
    )

    is_skipped = is_among(table.frame[column], listed(options.skip))
    answers = {number: f"{column}#{number}" for number in picks.shown}
    new_columns = {}
    for number, item_column in picks.shown.items():
        cells = pd.Series(np.where(picks.was_picked[number], "yes", "no"))
        cells = cells.mask(is_skipped, table.frame[column].to_numpy())  # A later step must still see it as skipped.
        cells = cells.mask(table.blank(item_column), "")  # A row may show fewer items than the others.
        new_columns[answers[number]] = cells
    note = f"In {table.file}, {finding}. Each item is a task: yes if it was picked, and no if not."
    return replace(question, table=table.with_columns(new_columns), answers=answers, notes=[note])
