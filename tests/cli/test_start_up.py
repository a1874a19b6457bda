import gc
import subprocess
import sys

import pytest

from simulator.cli.start_up import no_collection

THREADS_AT_A_FORK = """
import os, sys
os.register_at_fork(before=lambda: print("threads:", len(os.listdir("/proc/self/task")), file=sys.stderr))
"""
RUN = ["run", "baseline", "--set", "equilibrium.replications=4", "--set", "dynamics.rounds=1", "--jobs", "2"]


def test_garbage_is_collected_again_afterwards():
    with no_collection():
        assert not gc.isenabled()
    assert (gc.isenabled(), gc.get_freeze_count()) == (True, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked only on Linux")
def test_a_command_forks_its_jobs_and_only_while_it_has_one_thread():
    program = THREADS_AT_A_FORK + "from simulator.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", program, *RUN], capture_output=True, text=True, check=True)
    assert {line for line in done.stderr.splitlines() if line.startswith("threads:")} == {"threads: 1"}


@pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked only on Linux")
def test_a_thread_that_python_does_not_know_of_rules_out_a_fork():
    program = """
import ctypes, threading
from simulator.parallel import can_fork
print(can_fork())
libc = ctypes.CDLL(None)
libc.pthread_create(ctypes.byref(ctypes.c_ulong()), None, libc.pause, None)
print(threading.active_count(), can_fork())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["True", "1", "False"]
