import time
from pathlib import Path

import pytest

from simulator.parallel import in_parallel
from simulator.runner import Runner


@pytest.mark.parametrize("jobs", [1, 2])
def test_progress_counts_from_nought_and_results_keep_their_order(jobs):
    told = []
    found = Runner(jobs, lambda *report: told.append(report)).each("Squaring", [(pow, n, 2) for n in range(20)])
    assert found == [n**2 for n in range(20)]
    assert told == [("Squaring", done, 20) for done in range(21)]


def test_the_jobs_are_at_work_while_the_caller_prepares(tmp_path):
    def wait_for_a_job():
        deadline = time.monotonic() + 60
        while not (tmp_path / "begun").exists():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    assert list(in_parallel([(Path.touch, tmp_path / "begun")], 2, started=wait_for_a_job)) == [None]
