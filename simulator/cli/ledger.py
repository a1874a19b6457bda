"""`crowdeq ledger`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def ledger(
    file: Annotated[Path, Argument(metavar="FILE", help="A ledger that pay has written.")],
    void: Annotated[
        int | None,
        Option(metavar="RUN", help="Cancel this run, which was never sent, and mark its upload files as void."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Also save the totals here, as tables and a report to search.")
    ] = None,
) -> None:
    """What has been paid, by run and by worker? It can also cancel a run that was never sent."""
    from simulator.report.saving import save
    from simulator.report.terminal import show
    from simulator.store.folder import check_folder
    from simulator.studies.ledger import ledger as totals_of

    if out is not None:
        check_folder(out, "ledger")
    result = totals_of(file, void=void)
    if out is not None:
        save(result, out)
    show(result, out)
