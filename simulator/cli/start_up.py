"""Settings of the whole process that make a command start sooner. The Python interface leaves them alone."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec, module_from_spec


def tune_process() -> None:
    # Imports make a million objects that never die. Scanning them again and again, and at exit, takes a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads are never used, and would spin
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # so that NumPy can use again what Arrow frees
    # A simulation needs none of Mesa's spaces, which bring SciPy and NetworkX, and none of joblib but its pool.
    for package in ("mesa", "mesa.experimental", "joblib"):
        postpone(package)


def postpone(name: str) -> None:
    """Let a package's modules be imported one by one. Its `__init__` runs when something in it is first asked for."""
    if name in sys.modules:
        return
    spec = find_spec(name)
    assert spec
    package = sys.modules[name] = module_from_spec(spec)

    def finish(attribute: str) -> object:
        assert spec.loader
        del package.__getattr__
        spec.loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = finish
    if "." in name:
        parent, child = name.rsplit(".", 1)
        setattr(sys.modules[parent], child, package)


@contextmanager
def no_collection() -> Iterator[None]:
    """This suits a command of one short pass. Long studies make garbage that must be collected."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()  # which leaves all in the oldest generation, unscanned
        gc.enable()
