"""Reasons to think that labels which look new have been paid for after all.

Each check returns a message that names the cause and the cure, or None. None of them may fire on a week of new work,
so each needs evidence, and a change in how the files were read is not enough by itself.
"""

from collections import defaultdict

import pandas as pd

from simulator.payroll.ledger.book import Ledger
from simulator.payroll.ledger.matching import Matches, origin_of, same_answers
from simulator.payroll.ledger.resemblance import Renamed
from simulator.payroll.ledger.rows import damage_to
from simulator.payroll.ledger.spellings import Alike, Shorten, shortened_task, shortened_worker, spelled_alike
from simulator.spelling import option
from simulator.tables.crowd.account import Kind
from simulator.tables.crowd.reading import Crowd
from simulator.tables.table import quoted

_KINDS: tuple[Kind, Kind] = ("task", "worker")


def reason_to_suspect(ledger: Ledger, matches: Matches) -> str | None:
    """A fault of the ledger comes first, since it would explain any of the rest."""
    fault = fault_of(ledger)
    if fault or not len(matches.rows) or not matches.is_new.any():
        return fault
    return _other_sheet(matches) or _renamed(matches) or _same_assignment(matches)


# Faults of the ledger


def fault_of(ledger: Ledger) -> str | None:
    return _killed_run(ledger) or _lost_runs(ledger) or _changed_ids(ledger)


def _killed_run(ledger: Ledger) -> str | None:
    if ledger.missing_folder is None:
        return None
    return (
        f"The last run with {ledger.path.name} was killed as it saved {ledger.missing_folder}, and that folder has "
        "been moved or deleted, so its labels could be paid twice. Put the folder back. If it is lost but its "
        f"payments were sent, replace the ledger with {ledger.draft}."
    )


def _lost_runs(ledger: Ledger) -> str | None:
    folder = ledger.folder_of_lost_run
    if folder is None:
        return None
    state = f"ends at run {ledger.last_run}" if ledger.last_run else "is empty or missing"
    return (
        f"{ledger.path} {state}, but {folder.path} records its run {folder.latest_run}, whose labels could be paid "
        "twice. Restore the ledger from a copy."
    )


def _changed_ids(ledger: Ledger) -> str | None:
    damage = damage_to(ledger.rows)
    if damage is None:
        return None
    return f"{ledger.path} {damage}. Labels could be paid twice, so restore the ledger from a copy."


# Paid labels under other ids


def _other_sheet(matches: Matches) -> str | None:
    runs = matches.other_batches + matches.moved_rows
    if not runs:
        return None
    for run in runs:
        paid = matches.rows[matches.rows["run"] == run]
        is_sorted = any(Renamed(matches.new_labels, kind).repeat(paid) for kind in _KINDS)
        if is_sorted or run in matches.moved_rows:
            return (
                f"Row numbers stand for the ids of a sheet that has none, and these rows have moved since run {run} "
                "paid for them. They would be paid twice. Put the rows back in their earlier order."
            )
    return (
        f"Row numbers stand for the ids of a sheet that has none, and run {runs[-1]} paid for other answers in these "
        "rows. If this is that sheet in another order, put its rows back, or they would be paid twice. For a new "
        "sheet, add a column of ids that no other sheet uses."
    )


def _renamed(matches: Matches) -> str | None:
    """Another reading can respell ids, so it is the likelier cause. But the oldest rows do not record their reading."""
    if (matches.gone["task_from"] == "").all():
        return _respelled(matches) or _read_differently(matches)
    return _read_differently(matches) or _respelled(matches)


def _read_differently(matches: Matches) -> str | None:
    """A run's labels have gone from the files, its ids came from somewhere else, and the new labels look like them."""
    gone = matches.gone
    for kind in _KINDS:
        origin = origin_of(matches.crowd, kind)
        column = f"{kind}_from"
        as_today = [old for old in matches.rows[column].unique() if _plain(old) == _plain(origin)]
        renamed = Renamed(matches.new_labels, kind)
        for (run, old_origin), paid in gone[~gone[column].isin(as_today)].groupby(["run", column]):
            # Weak evidence will do if the files still have the column that gave the earlier ids, though only until
            # a run has been paid with today's reading.
            is_a_switch = not as_today and _has_a_column_in(old_origin, matches.crowd)
            if (is_a_switch and renamed.could_hold(paid)) or renamed.repeat(paid):
                cause = f"Run {run} took its {kind}s from {old_origin}, and this run takes them from {origin}."
                if not old_origin:
                    cause = f"The new labels repeat run {run}'s, which seems not to have taken {kind}s from {origin}."
                return (
                    f"{cause} That renames them, so {len(paid):,} labels would be paid twice. Give the same "
                    f"{option('task')}, {option('worker')} and {option('label')} as in that run."
                )
    return None


def _has_a_column_in(origin: str, crowd: Crowd) -> bool:
    """Whether the files still have a column that a ledger's record of an origin names, in quotes."""
    columns = {column for account in crowd.accounts for column in account.columns}
    # A spreadsheet may have dropped the opening quote of the first name, and a second one does no harm.
    with_opening_quote = f"'{origin}"
    return any(quoted([column]) in with_opening_quote for column in columns)


def _plain(origin: str) -> str:
    """Some spreadsheets drop an apostrophe from the start of a cell."""
    return origin.replace("'", "").casefold()


def warn_of_repeats(matches: Matches) -> list[str]:
    """Where the files were read as before, a repeat may also be a job that was run twice, so it does not stop money."""
    if not matches.is_new.any() or not len(matches.gone):
        return []
    for kind in _KINDS:
        renamed = Renamed(matches.new_labels, kind)
        for run, paid in matches.gone.groupby("run"):
            if renamed.repeat(paid):
                return [
                    f"The new labels repeat those of run {run} answer for answer, under other {kind} ids. If they are "
                    "the same work, send nothing, and void this run."
                ]
    return []


def _respelled(matches: Matches) -> str | None:
    paid = matches.rows
    new = matches.new_labels
    workers = _aliases(paid, new, "worker", shortened_worker)
    tasks = _aliases(paid, new, "task", shortened_task)
    if not workers and not tasks:
        return None

    # Try each new label under its own ids and under all their aliases, and keep those that a row has paid for.
    pairs = new.merge(_with_own_spellings(workers, new, "worker")).merge(_with_own_spellings(tasks, new, "task"))
    pairs = pairs.merge(paid[["run", "worker", "task", "label"]].add_suffix("_paid"))
    pairs = pairs[(pairs["worker"] != pairs["worker_paid"]) | (pairs["task"] != pairs["task_paid"])]
    pairs = pairs.drop_duplicates(["worker", "task"])
    if not len(pairs):
        return None
    # Ids such as aB and Ab can be alike by chance, and then their answers are unrelated.
    is_shortened = pairs["worker_is_shortened"] | pairs["task_is_shortened"]
    if not is_shortened.any() and not same_answers(pairs["label_paid"], pairs["label"]):
        return None

    first = pairs.iloc[0]
    kind = "worker" if first["worker"] != first["worker_paid"] else "task"
    return (
        f"The files spell ids differently from the ledger: {kind} '{first[kind]}' here is '{first[f'{kind}_paid']}' "
        f"in run {first['run_paid']}. So {len(pairs):,} of these labels would be paid twice. Export and read the "
        "files as in that run, or spell the ids as the ledger does."
    )


def _aliases(paid: pd.DataFrame, new: pd.DataFrame, kind: Kind, shorten: Shorten) -> list[Alike]:
    """Two spellings that one run paid side by side, such as 007 and 7, are known to be different ids."""
    alike = spelled_alike(paid[kind].unique().tolist(), new[kind].unique().tolist(), shorten)
    if not alike:
        return []
    in_question = paid[kind].isin([spelling for pair in alike for spelling in (pair.paid, pair.new)])
    runs_of: dict[str, set[int]] = defaultdict(set)
    for spelling, run in paid.loc[in_question, [kind, "run"]].drop_duplicates().itertuples(index=False):
        runs_of[spelling].add(run)
    return [pair for pair in alike if runs_of[pair.paid].isdisjoint(runs_of[pair.new])]


def _with_own_spellings(aliases: list[Alike], new: pd.DataFrame, kind: Kind) -> pd.DataFrame:
    rows = [(written, written, False) for written in new[kind].unique().tolist()]
    rows += sorted((pair.new, pair.paid, pair.is_shortened) for pair in aliases)
    return pd.DataFrame(rows, columns=[kind, f"{kind}_paid", f"{kind}_is_shortened"])


def _same_assignment(matches: Matches) -> str | None:
    """If the ledger has an assignment but none of its labels match, then its ids were read differently this time."""
    assignment_of = matches.crowd.assignment_of
    if assignment_of is None:
        return None
    assignments = matches.rows["assignment"]
    unmatched = set(assignments) - set(assignments[matches.label >= 0]) - {""}
    paid_twice = unmatched.intersection(assignment_of[matches.is_new])
    if not paid_twice:
        return None
    return (
        f"The ledger has paid for assignment {min(paid_twice)} under other ids, so it would be paid twice. Give the "
        f"same {option('task')}, {option('worker')} and {option('label')} as in the earlier runs."
    )
