"""The files that platforms take. Nothing is ever sent."""

import hashlib
import re

import pandas as pd

from simulator.payroll.cautions import named
from simulator.payroll.weeks import Dues
from simulator.store.csv_files import needs_guard, to_csv
from simulator.tables.crowd.reading import Crowd

_HARMLESS = re.compile(r"[-+@=][\w.@-]*")  # a spreadsheet would garble such an id, but could not run it

_PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")


def platform_of(crowd: Crowd) -> str | None:
    """Where the workers are to be paid. People from Prolific often work in some other tool."""
    if crowd.assignments:
        return "mturk"
    return "prolific" if all(map(_PROLIFIC_ID.fullmatch, crowd.worker_ids.tolist())) else crowd.platform


def upload_files(workers: pd.DataFrame, dues: Dues) -> tuple[dict[str, str], list[str]]:
    """The files by name, and any warnings."""
    paid = workers.assign(new=dues.per_worker.astype(int), before=dues.labels_before.astype(int))
    paid = paid[paid["pay"] > 0]
    files, warnings = {"prolific_bonuses.csv": _upload(paid[["worker", "pay"]], "pay", header=False)}, []
    if dues.crowd.assignments:
        has_one = paid["worker"].isin(dues.crowd.assignments)
        files["mturk_bonuses.csv"] = _upload(_for_mturk(paid[has_one], dues), "BonusAmount", header=True)
        if len(lacking := paid[~has_one]):
            warnings.append(
                f"mturk_bonuses.csv leaves out {lacking['pay'].sum():,.2f} for workers with no "
                f"AssignmentId: {named(lacking)}."
            )
    odd = paid.loc[[needs_guard(worker) for worker in paid["worker"].tolist()]]
    exact = odd["worker"].map(_for_platform) == odd["worker"]
    if exact.any():
        warnings.append(
            "Upload the bonus file as it is, without saving it from a spreadsheet, which would take these ids for "
            f"formulas: {named(odd[exact])}. In the other tables they have a ' in front."
        )
    if not exact.all():
        warnings.append(
            "These ids are spreadsheet formulas, so they have a ' in front even in the bonus file, and no platform "
            f"will know them: {named(odd[~exact])}. Pay them by hand, if they are real."
        )
    return files, warnings


def _for_mturk(paid: pd.DataFrame, dues: Dues) -> pd.DataFrame:
    crowd, newest = dues.crowd, {}
    if crowd.assignment_of is not None and dues.labels_before.any():
        rows = dues.unpaid & (crowd.assignment_of != "")
        ids = pd.Series(crowd.assignment_of[rows], crowd.worker_ids[crowd.labels.worker[rows]]).sort_values()
        newest = ids[~ids.index.duplicated()].to_dict()
    bonuses = []
    for worker, pay, new, before, score in paid[["worker", "pay", "new", "before", "score"]].to_numpy().tolist():
        assignment = newest.get(worker, crowd.assignments[worker].payable)
        # MTurk refuses a token that it has just seen. So it leaves out the amount, and changes only with the ledger.
        occasion = f"{assignment}\n{before}" if before else crowd.assignments[worker].first
        token = hashlib.sha256(f"{worker}\n{occasion}".encode()).hexdigest()[:32]
        bonuses.append((worker, assignment, pay, f"Quality bonus for {new} answers (score {score:.3f})", token))
    return pd.DataFrame(bonuses, columns=["WorkerId", "AssignmentId", "BonusAmount", "Reason", "UniqueRequestToken"])


def _upload(table: pd.DataFrame, money: str, header: bool) -> str:
    table = table.assign(**{name: table[name].map(_for_platform) for name in table if name != money})
    table.attrs["money"] = [money]
    return to_csv(table, header, guard=False)


def _for_platform(text: str) -> str:
    return f"'{text}" if needs_guard(text) and not _HARMLESS.fullmatch(text) else text
