"""What `pay` says of the scores, the prior and the crowd's errors."""

import numpy as np
import pandas as pd

from simulator.mechanism.contract import FEW_LABELS
from simulator.report.words.phrases import cell, counted, series
from simulator.summaries.pay import PaySummary

_NARROWEST_SHOWN = 0.005  # a narrower interval would vanish at two decimals


def scores_sentence(summary: PaySummary) -> str:
    preset = summary["settings"]["mechanism"]["preset"]
    return (
        f"Under {preset}, their mean score is {cell(summary['mean_score'])}; "
        f"a constant answer would get {cell(summary['constant_score'])}."
    )


def prior_paragraph(summary: PaySummary, tables: dict[str, pd.DataFrame]) -> str:
    prior = summary["prior"]
    if isinstance(prior, list):
        sentences = [_shares_of_many_classes(prior, summary)]
    else:
        sentences = [_share_of_positives(prior, summary)]

    if "confusion" in tables:
        sentences.append(_commonest_slip(tables["confusion"]))
    elif summary["p_plus"] is not None:
        sentences.append(
            f"The crowd misses {summary['p_plus']:.0%} of those and {summary['p_minus']:.0%} of the others."
        )
    return " ".join(sentences)


def _share_of_positives(share: float, summary: PaySummary) -> str:
    low = summary.get("prior_low")
    high = summary.get("prior_high")
    interval = ""
    if isinstance(low, float) and isinstance(high, float) and high - low > _NARROWEST_SHOWN:
        interval = f" ({low:.2f} to {high:.2f})"
    return f"The share of '{summary['positive']}' tasks is {cell(share, 2)}{interval}, {_source(summary)}."


def _shares_of_many_classes(shares: list[float], summary: PaySummary) -> str:
    low = summary.get("prior_low")
    high = summary.get("prior_high")
    within = ""
    if low is not None and high is not None:
        margin = np.abs(np.array([low, high]) - shares).max()
        if margin > _NARROWEST_SHOWN:
            within = f" to within {margin:.2f}"
    by_class = [f"{share:.2f} '{name}'" for share, name in zip(shares, summary["classes"], strict=True)]
    return f"The shares of tasks are {series(by_class)}, {_source(summary)}{within}."


def _source(summary: PaySummary) -> str:
    if summary["prior_source"] == "given":
        return "as given"
    if summary["prior_source"] == "gold":
        return "taken from gold"
    if "gold" in summary.get("prior_parts", {}):
        return "estimated from the labels and gold"
    return "estimated from the labels"


def _commonest_slip(confusion: pd.DataFrame) -> str:
    slips = confusion[confusion["truth"] != confusion["label"]]
    commonest = slips.nlargest(1, "share").iloc[0]
    return (
        f"The crowd's commonest slip is '{commonest['label']}' for '{commonest['truth']}', on "
        f"{commonest['share']:.0%} of those tasks (confusion.csv)."
    )


def scores_notes(summary: PaySummary) -> list[str]:
    if not summary["few_labels"]:
        return []
    instead = FEW_LABELS[summary.get("few_labels_get", "mean")]
    return [
        f"For {counted(summary['few_labels'], 'worker')} with fewer than {summary['min_labels']} scorable labels, "
        f"the score is {instead}; payments.csv marks them."
    ]


def statements_notes(summary: PaySummary) -> list[str]:
    if not any(name.startswith("statements/") for name in summary["texts"]):
        return []
    return ["statements/ has an account for each worker. One shows references, and so may give gold away."]
