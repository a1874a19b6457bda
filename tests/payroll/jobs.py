"""A simulated batch, as the tables that a user would bring."""

import pandas as pd

from simulator import load
from simulator.market import open_market


def simulated_job(world, changes=None):
    """Labels, features and every task's gold."""
    with open_market(load(world, changes).game) as market:
        job = market.deal(0)
        labels = market.collect_labels(job)
    return (
        pd.DataFrame({"task": labels.task, "worker": labels.worker, "label": labels.value}),
        pd.DataFrame(job.tasks.features.T).add_prefix("f").reset_index(names="task"),
        pd.DataFrame({"label": job.tasks.truth}).reset_index(names="task"),
    )
