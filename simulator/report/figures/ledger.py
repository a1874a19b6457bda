"""A ledger's report is its two tables, and has no figures."""

from simulator.report.figures.rendering import Drawing
from simulator.store.result import Result


def drawings(result: Result) -> list[Drawing]:
    return []
