"""What each labelling platform calls things. To add one, describe it in a file here and list it below."""

from simulator.tables.platforms.appen import Appen
from simulator.tables.platforms.label_studio import LabelStudio
from simulator.tables.platforms.mturk import MTurk
from simulator.tables.platforms.parallel_lists import ParallelLists
from simulator.tables.platforms.plain import Platform
from simulator.tables.platforms.prodigy import Prodigy
from simulator.tables.platforms.prolific import ProlificStudy, ProlificTasks
from simulator.tables.platforms.toloka import Toloka
from simulator.tables.platforms.zooniverse import Zooniverse
from simulator.tables.table import Table

PLAIN = Platform()
# The first platform that recognises a table is taken, so those with the most distinctive columns come first.
PLATFORMS = (
    ProlificTasks(),
    Toloka(),
    MTurk(),
    Appen(),
    Prodigy(),
    Zooniverse(),
    LabelStudio(),
    ProlificStudy(),
    ParallelLists(),
)
TASK_NAMES = tuple(dict.fromkeys(name for platform in (PLAIN, *PLATFORMS) for name in platform.task))
WORKER_NAMES = tuple(dict.fromkeys(name for platform in (PLAIN, *PLATFORMS) for name in platform.worker))


def platform_of(table: Table) -> Platform:
    """The platform that wrote the table. A column called worker marks a plain table, whatever else it has."""
    if table.find("worker"):
        return PLAIN
    for platform in PLATFORMS:
        if platform.wrote(table):
            return platform
    return PLAIN
