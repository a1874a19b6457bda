"""The `fit` command: a scenario that imitates a real crowd, and the accuracy that it promises."""

from collections.abc import Sequence
from typing import Any

from simulator.parallel import on_one_thread
from simulator.planning.fit.imitation import Assumptions, imitate
from simulator.planning.fit.outputs import fit_summary, fit_tables, fit_texts
from simulator.scenario.overrides import Overrides
from simulator.store.result import Result, new_result
from simulator.tables.crowd.reading import read_crowd
from simulator.tables.options import CrowdOptions, Files


def fit(
    labels: Files,
    *,
    cost: float | None = None,
    prior: float | Sequence[float] | None = None,
    overrides: Overrides | None = None,
    **reading: Any,
) -> Result:
    """Fit the prior, groups of workers, redundancy, predictability and, given gold, the errors that workers share.

    The other keywords are as for `pay`.
    """
    options = CrowdOptions(**reading)
    assumptions = Assumptions(cost, prior, overrides)
    crowd = on_one_thread(read_crowd, labels, options)
    imitation = imitate(crowd, assumptions)
    summary = fit_summary(imitation, labels, options)
    return new_result("fit", crowd.name, summary, fit_tables(imitation), fit_texts(imitation))
