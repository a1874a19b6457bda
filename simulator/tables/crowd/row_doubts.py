"""What the columns that were given no role reveal: other questions, and rows that may be read wrongly."""

import pandas as pd

from simulator.arrays import Bools
from simulator.spelling import option
from simulator.tables.crowd.task_doubts import Described
from simulator.tables.options import CrowdOptions
from simulator.tables.platforms.plain import Platform
from simulator.tables.table import Table, name_key, quoted

_SAMPLE_ROWS = 5000  # So many rows show what a column is, and a file may have millions.
_MOST_CHOICES = 11  # A column with more values than this is no question with options, nor a scale from 0 to 10.
_ROWS_PER_CHOICE = 3  # Each option is chosen at least this often on average, which an id or a time is not.
_LEAST_VARYING = 0.1  # A column varies within tasks, or workers, if it does so in this share of them.
_FEWEST_WORKERS = 3  # Two workers may both be rejected on their one task by chance.
_KIND_OF_TRIAL = ("task", "trial_type")  # jsPsych writes the second, and its users mostly add the first.


def other_questions(described: Described | None, platform: Platform, marked_as_answers: list[str]) -> list[str]:
    """The questions that are not paid: those that the platform marks as answers or, if it marks none, that look so."""
    if described is None:
        return marked_as_answers
    roles = described.roles.head(_SAMPLE_ROWS)
    others = described.others.head(_SAMPLE_ROWS)
    if platform.answer_pattern == Platform.answer_pattern:
        questions = [name for name, cells in others.items() if _looks_like_a_question(name, cells, roles)]
    else:
        questions = marked_as_answers
    # A column that the user named by a path is a copy of another.
    copied = [roles[role].tolist() for role in ("worker", "label")]
    return [name for name in questions if name not in others or others[name].tolist() not in copied]


def _looks_like_a_question(name: str, cells: pd.Series, roles: pd.DataFrame) -> bool:
    """It has a few plain values, on which workers differ, and which each worker gives differently from task to task."""
    has_few_values = cells.nunique() <= min(_MOST_CHOICES, len(cells) / _ROWS_PER_CHOICE)
    if not has_few_values or name_key(name) == "status" or cells.str.startswith("[{").any():
        return False
    varies = [cells.groupby(roles[role].to_numpy()).nunique() > 1 for role in ("task", "worker")]
    return all(within.mean() >= _LEAST_VARYING for within in varies)


def item_status_warnings(table: Table, platform: Platform, answers: Table, is_rejected: Bools) -> list[str]:
    """A status that is the same on all of a task's rows may say that the item was rejected, and not the work on it."""
    column = table.find(*platform.status)
    if not column or name_key(column) != "status" or platform.key == "argilla" or not is_rejected.any():
        return []
    tasks = answers.frame["task"]
    rejected_tasks = tasks[is_rejected]
    spares_nobody = not tasks[~is_rejected].isin(rejected_tasks).any()
    if not spares_nobody or len(rejected_tasks) < _FEWEST_WORKERS or rejected_tasks.is_unique:
        return []
    return [
        f"{table.file}: {len(rejected_tasks):,} answers are dropped as rejected, but '{column}' is the same on all of "
        f"a task's rows. If it describes the item and not the work, pass {option('ignore', column)}."
    ]


def mixed_trial_warnings(described: Described | None, options: CrowdOptions) -> list[str]:
    """jsPsych writes a row for every screen, so consent and instructions stand among the trials that are to be paid."""
    if described is None or options.where or "trial_type" not in described.others:
        return []
    for column in _KIND_OF_TRIAL:
        if column in described.others and described.others[column].nunique() > 1:
            tasks_by_kind = described.roles["task"].groupby(described.others[column].to_numpy()).nunique()
            kinds = tasks_by_kind.sort_values(ascending=False, kind="stable").index.tolist()
            return [
                f"{described.file}: screens of several kinds are paid as tasks ({quoted(kinds)}). To pay for one kind, "
                f"pass {option('where', f'{column}={kinds[0]}')}."
            ]
    return []
