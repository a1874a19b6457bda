"""Calls spread over the machine's cores. A *job* is one of the processes that share them."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")
Call = tuple[Any, ...]  # a function and its arguments

_UNFINISHED_PER_JOB = 3  # enough calls that no job waits for work, and few enough to keep memory small
_UNREAD_PER_JOB = 50  # results that may pile up behind a long call at the head of the line
_IDLE_SECONDS = 300  # for which jobs that were slow to start wait for another study
_PARENT_CHECK_SECONDS = 0.5


def on_one_thread(function: Callable[..., T], *arguments: Any) -> T:
    """Call the function with linear algebra on one thread. More would change the rounding, and crowd other jobs."""
    with _thread_pools(len(sys.modules)).limit(limits=1):
        return function(*arguments)


@lru_cache(maxsize=1)
def _thread_pools(loaded_modules: int) -> Any:
    """The numerical libraries' thread pools. Finding them is slow, so it is done again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def all_cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


def can_fork() -> bool:
    """Whether jobs may be forked, which saves them seconds of imports.

    A fork can deadlock if another thread holds a lock. Libraries start threads that Python does not know of, so the
    operating system is asked for the count.
    """
    try:
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


def in_parallel(
    calls: Iterable[Call], jobs: int, ordered: bool = True, started: Callable[[], None] = lambda: None
) -> Iterator[Any]:
    """The results of the calls, which are taken only as they are needed. `started` runs while the first ones do."""
    if jobs == 1:
        started()
        for call in calls:
            yield on_one_thread(*call)
        return
    waiting = iter(calls)
    submitted: deque[Future[Any]] = deque()
    with _pool(jobs) as pool:

        def submit_more() -> None:
            unfinished = sum(not future.done() for future in submitted)
            room = min(_UNFINISHED_PER_JOB * jobs - unfinished, _UNREAD_PER_JOB * jobs - len(submitted))
            submitted.extend(pool.submit(on_one_thread, *call) for call in islice(waiting, room))

        submit_more()
        started()
        while submitted:
            for future in _next_finished(submitted, ordered):
                submitted.remove(future)
                yield future.result()
            submit_more()


def _next_finished(submitted: deque[Future[Any]], ordered: bool) -> list[Future[Any]]:
    """The calls whose results may be handed on. If there are none, wait until some job is free for more work."""
    in_turn = [submitted[0]] if ordered else list(submitted)
    finished = [future for future in in_turn if future.done()]
    if not finished:
        unfinished = [future for future in submitted if not future.done()]
        wait({submitted[0], *unfinished}, timeout=1, return_when=FIRST_COMPLETED)
    return finished


@contextmanager
def _pool(jobs: int) -> Iterator[Any]:
    """Jobs that are forked for this one use or, where that is unsafe, started afresh and kept for the next."""
    from joblib.externals import loky

    start_up = {"initializer": _become_a_job, "initargs": (os.getpid(),)}
    forked = can_fork()
    if forked:
        pool = loky.ProcessPoolExecutor(jobs, context=multiprocessing.get_context("fork"), **start_up)
    else:
        pool = loky.get_reusable_executor(jobs, timeout=_IDLE_SECONDS, **start_up)
    try:
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    if forked:
        pool.shutdown()


def _become_a_job(parent: int) -> None:
    # Looking for garbage among the objects that a fork inherited would copy all of their memory.
    gc.freeze()
    # The parent takes Ctrl+C, and ends its jobs itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The limit is never lifted here, since idle threads would spin between calls.
    _thread_pools(len(sys.modules)).limit(limits=1)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """End this job when its parent is killed, since it would otherwise linger."""
    while os.getppid() == parent:
        time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(1)
