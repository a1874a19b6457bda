"""Calls spread over the machine's cores."""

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


def on_one_thread(function: Callable[..., T], *arguments: Any) -> T:
    """BLAS threads would change the rounding, and fight the other jobs for cores."""
    with _libraries(len(sys.modules)).limit(limits=1):
        return function(*arguments)


@lru_cache(maxsize=1)
def _libraries(modules: int) -> Any:
    """Finding them takes milliseconds, so that is done again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def all_cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


def can_fork() -> bool:
    """A forked job inherits what is imported, which saves seconds. It is safe only with no other thread."""
    return sys.platform == "linux" and threading.active_count() == 1


def in_parallel(
    calls: Iterable[Call], jobs: int, ordered: bool = True, started: Callable[[], None] = lambda: None
) -> Iterator[Any]:
    """The results of the calls, which are taken only as they are needed. `started` runs while the first ones do."""
    if jobs == 1:
        started()
        yield from (on_one_thread(*call) for call in calls)
        return
    waiting, running = iter(calls), deque[Future[Any]]()
    with _pool(jobs) as pool:
        running.extend(pool.submit(on_one_thread, *call) for call in islice(waiting, 3 * jobs))
        started()
        while True:
            # A long call at the head of the line must not leave the other jobs idle.
            room = min(3 * jobs - sum(not future.done() for future in running), 50 * jobs - len(running))
            running.extend(pool.submit(on_one_thread, *call) for call in islice(waiting, room))
            if not running:
                return
            ready = [future for future in islice(running, 1 if ordered else None) if future.done()]
            for future in ready:
                running.remove(future)
                yield future.result()
            if not ready:
                wait([future for future in running if future is running[0] or not future.done()], 1, FIRST_COMPLETED)


@contextmanager
def _pool(jobs: int) -> Iterator[Any]:
    from joblib.externals import loky

    keywords = {"initializer": _serve, "initargs": (os.getpid(),)}
    if forked := can_fork():
        pool = loky.ProcessPoolExecutor(jobs, context=multiprocessing.get_context("fork"), **keywords)
    else:
        pool = loky.get_reusable_executor(jobs, timeout=300, **keywords)
    try:
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    if forked:
        pool.shutdown()


def _serve(parent: int) -> None:
    """Run in each job, which leaves interrupts to its parent, and would otherwise linger after that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    gc.freeze()  # looking for garbage among what was inherited would copy all of its pages
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _libraries(len(sys.modules)).limit(limits=1)  # for good, or idle threads would spin between calls
    threading.Thread(target=watch, daemon=True).start()
