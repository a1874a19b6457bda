"""What `pay` says of the best answers and the block list."""

import pandas as pd

from simulator.report.words.phrases import counted
from simulator.spelling import option
from simulator.summaries.pay import PaySummary
from simulator.summaries.pay_answers import Calibration, Queue


def answers_paragraph(summary: PaySummary) -> str:
    """The paragraph is empty for one of the oldest folders, unless it had gold."""
    sentences = []
    if summary["calibration"] is not None:
        sentences.append(_accuracy_on_gold(summary["calibration"], summary))
    elif "mean_confidence" in summary:
        sentences.append(
            f"The best answers are {summary['mean_confidence']:.1%} sure on average. That is too sure wherever workers "
            f"err together: give {option('gold')} to calibrate it."
        )
    if "queue" in summary:
        sentences.append(_queue_sentence(summary["queue"]))
    return " ".join(sentences)


def _accuracy_on_gold(calibration: Calibration, summary: PaySummary) -> str:
    # The oldest folders have no mean confidence, and their probabilities were not calibrated.
    calibrated = ", calibrated on the other gold," if "mean_confidence" in summary else ""
    return (
        f"On {counted(summary['counts']['gold'], 'gold task')}, {calibration['accuracy']:.1%} of the best answers are "
        f"right, and their probabilities{calibrated} are off by {calibration['error']:.2f} on average "
        f"(Brier score {calibration['brier']:.3f})."
    )


def _queue_sentence(queue: Queue) -> str:
    return (
        f"queue.csv has the {counted(queue['tasks'], 'least sure task')}, for more labels or an expert; by these "
        f"probabilities, {queue['share_of_errors']:.0%} of the wrong answers are there."
    )


def answers_notes(summary: PaySummary, tables: dict[str, pd.DataFrame]) -> list[str]:
    blocklist = tables.get("blocklist")
    if blocklist is None or not len(blocklist):
        return []
    share = blocklist["labels"].sum() / summary["counts"]["labels"]
    return [
        f"blocklist.csv has {counted(len(blocklist), 'worker')}, with {share:.0%} of the labels, shown to have under "
        "half the usual skill. Give their share of the next batch to others; their pay for this one stands."
    ]
