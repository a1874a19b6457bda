"""Settings of the whole process that make a command quicker.

Only the command line applies them, since it owns its process. The Python interface leaves a caller's process alone.
"""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

# Python looks for garbage after this many new objects. Its default of 700 scans the imports again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# Just under 32 MiB, the largest block from which glibc's allocator adapts.
_LARGE_BLOCK_BYTES = 30_000_000


def tune_process() -> None:
    # Imports make a million objects that never die. Scanning them while running, and at exit, takes a second.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # Each process computes on one thread, so the threads of the linear algebra library would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # With the system's allocator, NumPy can reuse the memory that Arrow frees.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Arrow's own allocator starts a thread even when it is not used, and a process with threads cannot be forked.
    os.environ.setdefault("JE_ARROW_MALLOC_CONF", "background_thread:false")
    # Once glibc has freed a large block, it keeps one batch's memory for the next instead of returning it.
    bytes(_LARGE_BLOCK_BYTES)


@contextmanager
def no_collection() -> Iterator[None]:
    """Look for no garbage, as suits imports and commands of one short pass. Long studies must still collect theirs."""
    gc.disable()
    try:
        yield
    finally:
        # Freezing and thawing moves every object to the oldest generation, which spares the next collection a scan.
        gc.freeze()
        gc.unfreeze()
        gc.enable()
