"""A short account for each worker of how their labels became money, to answer an appeal with."""

import hashlib
import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from simulator.mechanism.assess import Mechanism
from simulator.mechanism.contract import FEW_LABELS
from simulator.payroll.cautions import fallback_words
from simulator.payroll.scoring import Scoring
from simulator.payroll.weeks import Dues

_LISTED = 20
_PLAIN_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)\b)\w[\w.@-]{0,63}", re.ASCII | re.IGNORECASE)


def statements(
    workers: pd.DataFrame, scoring: Scoring, dues: Dues, mechanism: Mechanism, bonus: float
) -> dict[str, str]:
    """By file name, for the workers who have labels in this payment."""
    labels, reference = scoring.crowd.labels, scoring.reference
    differ = np.flatnonzero(scoring.scored & (reference >= 0) & (reference != labels.value))
    differ = differ[np.argsort(labels.worker[differ].astype(np.min_scalar_type(labels.workers)), kind="stable")]
    own = np.split(differ, np.searchsorted(labels.worker[differ], np.arange(1, labels.workers)))
    tasks, classes = np.asarray(scoring.crowd.task_ids), [_shown(name) for name in scoring.crowd.classes.names]
    older = np.bincount(labels.worker, scoring.scored & ~dues.unpaid, labels.workers)
    texts = {}
    for seat, (name, row) in enumerate(
        zip(_file_names(workers["worker"].tolist()), workers.to_dict("records"), strict=True)
    ):
        if not (count := int(dues.per_worker[seat])):
            continue
        lines = [f"Bonus statement for {_shown(row['worker'])}", "", f"Labels in this payment: {count:,}"]
        lines += [f"Paid before: {dues.paid_before[seat]:,.2f} for {dues.labels_before[seat]:,.0f} labels"] * bool(
            dues.labels_before[seat]
        )
        lines += [f"Labels that could be scored: {row['scorable']:,}" + ", earlier ones included" * bool(older[seat])]
        lines += [f"Score: {row['score']:z.4f}", f"Bonus: {row['pay']:,.2f}", ""]
        lines += [*_how(row, scoring, mechanism, scoring.own[seat]), _sum(row, count, bonus), ""]
        lines += [f"Scored answers that differed from the reference: {len(own[seat]):,}"]
        lines += [
            f"  task {_shown(tasks[labels.task[label]])}: you said {classes[labels.value[label]]}, "
            f"the reference {classes[reference[label]]}"
            for label in own[seat][:_LISTED]
        ]
        lines += [f"  and {len(own[seat]) - _LISTED:,} more"] * (len(own[seat]) > _LISTED)
        texts[f"statements/{name}.txt"] = "\n".join(lines) + "\n"
    return texts


def _how(row: dict[Any, Any], scoring: Scoring, mechanism: Mechanism, own: float) -> list[str]:
    contract = scoring.contract
    if row["few_labels"]:
        return [
            f"With fewer than {contract.min_labels} scored labels, your score is {FEW_LABELS[contract.few_labels]}."
        ]
    lines = [
        f"Your answers were compared with {mechanism.reference.description}.",
        f"Your score is {mechanism.score.description}.",
    ]
    if row["fallback"]:
        lines.append(f"The other workers' answers looked like noise, so {fallback_words(mechanism)}.")
    if contract.clipped and round(own, 4) < 0:
        lines.append(f"It came to {own:.4f}, and a score below 0 counts as 0.")
    return lines


def _sum(row: dict[Any, Any], count: int, bonus: float) -> str:
    points = f"a score of {_plain(row['score'])}"
    if row["lowest"]:
        points = f"{_plain(row['score'] - row['lowest'])} (the score less the lowest possible, {_plain(row['lowest'])})"
    return f"{count:,} labels × {_plain(bonus, 8)} a label × {points} = {row['pay']:,.2f}, to the nearest cent."


def _plain(number: float, digits: int = 6) -> str:
    """Without an exponent, or the dust that arithmetic leaves in place of 0."""
    return np.format_float_positional(round(number, 12) + 0.0, digits, fractional=False, trim="-")


def _file_names(ids: list[str]) -> list[str]:
    """An id itself where every system takes it as a name of its own, and otherwise with a hash."""
    alike = Counter(name.lower() for name in ids)
    return [name if _PLAIN_NAME.fullmatch(name) and alike[name.lower()] == 1 else _hashed(name) for name in ids]


def _hashed(name: str) -> str:
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    return f"{re.sub(r'[^A-Za-z0-9]+', '_', name)[:40]}~{digest[:12]}"


def _shown(text: str) -> str:
    return text if text.isprintable() else repr(text)
