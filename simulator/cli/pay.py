"""`crowdeq pay`. It accepts --jobs like the others, but needs only one core."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import simulator
from simulator.cli.crowd_flags import reading_flags
from simulator.cli.options import LabelFiles, Prior, prior_from, with_flags
from simulator.cli.progress import progress_bar
from simulator.cli.session import Session
from simulator.cli.start_up import no_collection
from simulator.limits import MIN_LABELS
from simulator.store.result import Result
from simulator.tables.options import result_name

if TYPE_CHECKING:
    from simulator.payroll.ledger import Ledger


@with_flags(reading=reading_flags, session=Session)
@no_collection()
def pay(
    labels: LabelFiles,
    prior: Prior = None,
    bonus: Annotated[float | None, Option(metavar="B", help="Money per label for each unit of score.")] = None,
    budget: Annotated[float | None, Option(metavar="T", help="Money in all, fees included; it sets the bonus.")] = None,
    fee: Annotated[float, Option(metavar="SHARE", help="The platform's fee on each payment, such as 0.2.")] = 0.0,
    min_labels: Annotated[
        int | None,
        Option(metavar="N", help=f"Fewer scorable labels are too few to judge by. By default, {MIN_LABELS}."),
    ] = None,
    force: Annotated[bool, Option("--force", help="Write money even when the scores are in doubt.")] = False,
    ledger: Annotated[
        Path | None, Option(metavar="FILE", help="Record what is paid in this file, and pay only for new labels.")
    ] = None,
    wage: Annotated[float | None, Option(metavar="W", help="Warn of workers who get less than this an hour.")] = None,
    fixed_pay: Annotated[
        float | None, Option(metavar="F", help="What the platform pays per label anyway; it counts toward --wage.")
    ] = None,
    scenario: Annotated[
        str | None, Option("--scenario", metavar="SCENARIO", help="Use its mechanism, not the preset blend.")
    ] = None,
    *,
    reading: dict[str, Any],
    session: Session,
) -> None:
    """What do I pay each worker, and what is each task's answer? Nothing is ever sent."""
    from simulator.payroll.ledger import open_ledger

    folder = session.folder("pay", result_name(labels))
    session.load_plugins()
    with open_ledger(ledger) if ledger else nullcontext() as book:
        with progress_bar():
            result = simulator.pay(
                labels,
                prior=prior_from(prior),
                bonus=bonus,
                budget=budget,
                fee=fee,
                min_labels=min_labels,
                force=force,
                ledger=book,
                wage=wage,
                fixed_pay=fixed_pay,
                scenario=scenario,
                overrides=session.sets,
                **reading,
            )
        _deliver(result, folder, session, book)


def _deliver(result: Result, folder: Path, session: Session, ledger: "Ledger | None") -> None:
    from simulator.payroll.ledger import with_earlier_runs
    from simulator.store.lock import holding

    with holding(folder):
        result, all_kept = with_earlier_runs(result, folder)
        if all_kept:
            # Where no record of money can be lost, a default folder needs no more protection than a chosen one.
            session = replace(session, out=folder)
        with ledger.recording_with(result, folder) if ledger else nullcontext(result) as result:
            session.deliver(result, folder)
