"""`crowdeq run baseline`, figures included, against the release of format 1. It needs a git checkout."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import interleaved

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "141fcba"

if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as scratch:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", scratch], input=archive, check=True)
        # Python finds the package in the working folder first.
        runs = [
            partial(
                subprocess.run,
                [sys.executable, "-m", "simulator", "run", "baseline", "--out", Path(scratch, f"out{number}")],
                cwd=tree,
                check=True,
                capture_output=True,
            )
            for number, tree in enumerate((scratch, ROOT))
        ]
        interleaved(runs, 1)  # compiles both trees
        released, ours = interleaved(runs, 5)
    print(f"{RELEASE}: {released:.1f} s. This tree: {ours:.1f} s, {ours / released:.2f} of that.")
