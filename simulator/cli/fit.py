"""`crowdeq fit`. It accepts --jobs like the others, but needs only one core."""

from typing import Annotated, Any

from typer import Option

import simulator
from simulator.cli.crowd_flags import reading_flags
from simulator.cli.options import LabelFiles, Prior, prior_from, with_flags
from simulator.cli.progress import progress_bar
from simulator.cli.session import Session
from simulator.tables.options import result_name


@with_flags(reading=reading_flags, session=Session)
def fit(
    labels: LabelFiles,
    prior: Prior = None,
    cost: Annotated[
        float | None, Option(metavar="C", help="What effort costs a worker per label. Labels cannot show it.")
    ] = None,
    *,
    reading: dict[str, Any],
    session: Session,
) -> None:
    """Imitate a real crowd, and forecast what more labels would buy."""
    folder = session.folder("fit", result_name(labels))
    session.load_plugins()
    with progress_bar():
        result = simulator.fit(labels, prior=prior_from(prior), cost=cost, overrides=session.sets, **reading)
    session.deliver(result, folder)
