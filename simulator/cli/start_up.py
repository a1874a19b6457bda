"""Settings of the whole process that make a command start sooner. The Python interface leaves them alone."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec, module_from_spec
from typing import Any


def tune_process() -> None:
    # Imports make a million objects that never die. Scanning them again and again, and at exit, takes a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads are never used, and would spin
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # so that NumPy can use again what Arrow frees


def postpone(*packages: str) -> None:
    """Let these packages' modules be imported one by one. An `__init__` runs once something in it is asked for.

    That changes the order of imports, which some of the modules may not bear: it is not for users' own code.
    """
    for name in packages:
        if name not in sys.modules and (spec := find_spec(name)):
            package = sys.modules[name] = module_from_spec(spec)
            vars(package)["__getattr__"] = partial(_finish, package)
            if "." in name:
                parent, child = name.rsplit(".", 1)
                setattr(sys.modules[parent], child, package)


def _finish(package: Any, attribute: str) -> object:
    del package.__getattr__
    package.__spec__.loader.exec_module(package)
    return getattr(package, attribute)


@contextmanager
def no_collection() -> Iterator[None]:
    """For imports, and commands of one short pass. Long studies make garbage that must be collected."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()  # which leaves all in the oldest generation, unscanned
        gc.enable()
