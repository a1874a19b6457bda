"""Labels laid out as a platform would export them, for examples."""

import json

import pandas as pd

from simulator.errors import require, suggest
from simulator.spelling import option
from simulator.tables.platforms.label_studio import write_label_studio
from simulator.tables.platforms.mturk import write_mturk
from simulator.tables.platforms.prolific import write_prolific

SAMPLE_PLATFORMS = ("mturk", "prolific", "label_studio")


def sample_export(platform: str, answers: pd.DataFrame, question: str = "is_spam") -> tuple[str, str]:
    """A file's name and its text. `answers` has the columns task, worker and label, and may have seconds."""
    key = platform.lower().replace("-", "_").replace(" ", "_")
    require(
        key in SAMPLE_PLATFORMS, f"{option('platform')}: '{platform}' is not known. {suggest(key, SAMPLE_PLATFORMS)}"
    )
    if key == "label_studio":
        lines = [json.dumps(task) for task in write_label_studio(answers, question)]
        return "batch.json", "[\n" + ",\n".join(lines) + "\n]\n"
    write = write_mturk if key == "mturk" else write_prolific
    return "batch.csv", write(answers, question).to_csv(index=False, lineterminator="\n")
