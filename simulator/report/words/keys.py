"""A scenario's keys, and the columns of a sweep, in words."""

_WORDS = {
    "tasks.count": "number of tasks in a batch",
    "tasks.classes": "number of classes",
    "tasks.prior": "share of tasks that are positive",
    "tasks.features": "number of features",
    "tasks.predictability": "predictability of the truth from features",
    "tasks.misleading": "share of tasks that mislead everyone",
    "workers.count": "number of workers",
    "workers.p_plus": "chance of missing a positive",
    "workers.p_minus": "chance of a false positive",
    "workers.error": "error rate with effort",
    "workers.cost": "cost of effort per label",
    "workers.private_cost": "private costs of effort",
    "workers.outside_option": "worth of staying away",
    "workers.shirk_error": "error rate without effort",
    "workers.risk_aversion": "risk aversion",
    "assignment.overlap": "share of tasks labelled more than once",
    "assignment.copies": "number of labels on a shared task",
    "assignment.load_spread": "spread of workers' loads",
    "mechanism.preset": "mechanism",
    "mechanism.gold": "number of gold tasks",
    "mechanism.base": "fixed pay per label",
    "mechanism.bonus": "bonus",
    "mechanism.threshold": "threshold on the score",
    "mechanism.cap": "cap on the score",
    "mechanism.prior": "believed prior",
    "mechanism.l2": "penalty on the machine's weights",
    "shortcut.accuracy": "accuracy of the shortcut",
    "shortcut.cost": "cost of the shortcut per label",
    "shortcut.visible": "visibility of the shortcut's errors",
}

_COLUMNS = {
    "critical_cost": "highest cost at which effort pays",
    "min_bonus": "least bonus that buys effort",
    "min_pay": "least pay per label that buys effort",
    "pay_spread": "spread of one worker's pay per label",
    "label_accuracy": "accuracy of the labels",
    "machine_accuracy": "accuracy of the requester's model",
    "share_effort": "highest stable share making an effort",
    "end": "strategy on which the crowd ends",
}


def key_in_words(key: str) -> str:
    """A phrase that can follow "the". The key of one group, such as workers.experts.cost, names that group."""
    if "." not in key:
        return key
    section, *groups, name = key.split(".")
    words = _WORDS.get(f"{section}.{name}", f"{section} {name}".replace("_", " "))
    return " ".join([words, *(f"({group})" for group in groups)])


def column_in_words(column: str) -> str:
    """A column of sweep.csv, as a phrase that can follow "the"."""
    return _COLUMNS.get(column, column.replace("_", " "))
