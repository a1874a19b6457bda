"""Reading small tables, and the one set of labels that most of them hold."""

import csv
from pathlib import Path

from simulator.tables.crowd.reading import read_crowd
from simulator.tables.options import CrowdOptions

CASES = Path(__file__).parent / "cases"
with (CASES / "base_plain.csv").open() as file:
    ROWS = [tuple(row) for row in csv.reader(file)][1:]
BASE = {(task, worker, int(label == "yes")) for task, worker, label in ROWS}
TASKS, WORKERS = (sorted({row[place] for row in ROWS}) for place in (0, 1))


def read(files, **options):
    """`files` has each file's text by name. Those that no option names are the labels."""
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    named = [value for value in options.values() if isinstance(value, str)]
    return read_crowd([name for name in files if name not in named], CrowdOptions(**options))


def case(name, **options):
    return read_crowd(sorted(CASES.glob(name)), CrowdOptions(**options))


def answers(crowd):
    labels = crowd.labels
    return set(zip(crowd.task_ids[labels.task], crowd.worker_ids[labels.worker], labels.value.tolist(), strict=True))


def spelled(crowd):
    return {(task, worker, crowd.classes.names[value]) for task, worker, value in answers(crowd)}


def gold(crowd):
    return dict(zip(crowd.task_ids[crowd.gold.task], crowd.gold.truth.tolist(), strict=True))


def in_order(crowd):
    """The labels under the base's own ids, for exports that name tasks and workers otherwise but in the same order."""
    labels = crowd.labels
    return {
        (TASKS[t], WORKERS[w], v) for t, w, v in zip(labels.task, labels.worker, labels.value.tolist(), strict=True)
    }


def table(header, rows, separator=","):
    def quoted(cell):
        return '"' + cell.replace('"', '""') + '"' if set(cell) & {separator, '"', "\n"} else cell

    return "".join(separator.join(quoted(str(cell)) for cell in row) + "\n" for row in [header.split(","), *rows])


def export(name, **options):
    return read_crowd(CASES / "exports" / name, CrowdOptions(**options))


def by_task():
    """The base's labels, as each task's pairs of a worker and an answer."""
    return {task: [(worker, label) for own, worker, label in ROWS if own == task] for task in TASKS}
