"""The summary of `ledger`. Its totals leave out voided runs."""

from typing import NotRequired, TypedDict

from simulator.summaries.common import Summary


class Voided(TypedDict):
    run: int
    files: list[str]  # the upload files that were found and marked


class LedgerSummary(Summary):
    file: str
    runs: int
    workers: int
    labels: int
    total_cents: int  # what the workers got, without fees
    fee_cents: int  # over the runs that recorded their fee
    voided: NotRequired[Voided]  # what this call cancelled
