"""`crowdeq fit`. It accepts --jobs like the others, but needs only one core."""

from typing import Annotated, Any

from typer import Option

import simulator
from simulator.cli import options as o
from simulator.cli.crowd_flags import reading_flags
from simulator.cli.session import Session, progress_bar
from simulator.tables.options import result_name


@o.with_flags(reading=reading_flags, session=Session)
def fit(
    labels: o.LabelFiles,
    prior: o.Prior = None,
    cost: Annotated[
        float | None, Option(metavar="C", help="What effort costs a worker per label. Labels cannot show it.")
    ] = None,
    *,
    reading: dict[str, Any],
    session: Session,
) -> None:
    """Write a scenario that imitates this crowd."""
    folder = session.folder("fit", result_name(labels))
    session.load_plugins()
    with progress_bar():
        result = simulator.fit(labels, prior=o.prior_from(prior), cost=cost, overrides=session.sets, **reading)
    session.deliver(result, folder)
