"""What the summary of `pay` says about the prior and the scores."""

from typing import Literal, NotRequired, TypedDict

PriorSource = Literal["given", "estimated", "gold"]
Shares = float | list[float]  # of two classes, the share of the positive one; of more, a share for each


class PriorPart(TypedDict):
    prior: Shares
    prior_low: NotRequired[Shares | None]  # the ends of its interval; None for a prior that was given
    prior_high: NotRequired[Shares | None]
    prior_source: PriorSource
    prior_parts: NotRequired[dict[str, Shares]]  # what "gold" and "labels" each say alone
    # The crowd's error rates on positive and on negative tasks. They need two classes and informative labels.
    p_plus: float | None
    p_minus: float | None


class ScoresPart(TypedDict):
    mean_score: float
    constant_score: float  # the mean score, had everyone given the best constant answer
    few_labels: int  # how many workers have fewer than `min_labels` labels that can be scored
    min_labels: int
    few_labels_get: NotRequired[str]  # the score that those workers get: "zero", "mean" or "lowest"
