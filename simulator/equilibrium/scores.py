"""The scores that were measured in one profile, before any price is put on them."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from simulator.arrays import TIE, Bools, Floats, Ints
from simulator.equilibrium.intervals import standard_error


@dataclass(frozen=True)
class Scores:
    """What a lone worker of each role scores by each strategy. A score is as the contract counts it."""

    scores: Floats  # [replication, role, S]: a worker's mean score, were they alone to play each strategy
    drawn: Floats | None  # [replication, role, S, worker]: single workers' scores, where the game keeps its draws
    own: Ints  # [role]: the strategy that the role plays
    effort: Floats  # [role, S]: the share of the cost of effort that each strategy takes

    @property
    def replications(self) -> int:
        return len(self.scores)

    @cached_property
    def score(self) -> Floats:
        """Each role's mean score by each strategy [role, S]."""
        return np.asarray(self.scores.mean(axis=0))

    @cached_property
    def score_se(self) -> Floats:
        return standard_error(self.scores)

    @cached_property
    def lead(self) -> Floats:
        """Each strategy's mean score less that of the strategy that the role plays [role, S]."""
        return np.asarray(self.against_own(self.scores).mean(axis=0))

    @cached_property
    def lead_se(self) -> Floats:
        return standard_error(self.against_own(self.scores))

    def against_own(self, values: Floats) -> Floats:
        """Subtract from values [..., role, S] the value of each role's own strategy. A tie comes out as exactly 0."""
        roles = np.arange(len(self.own))
        own_values = values[..., roles, self.own]
        lead = values - own_values[..., None]
        return np.where(np.abs(lead) < TIE, 0, lead)

    def to_json(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            name: value.to_json() if isinstance(value, Scores) else np.asarray(value).tolist()
            for name, value in values.items()
        }


@dataclass(frozen=True)
class SearchedScores(Scores):
    """The scores in a game with a searched strategy, with that strategy's options after the game's S strategies.

    So the arrays have M = S + options columns. The searched strategy's own column is the tactic that was played.
    """

    label_accuracy: Floats  # [role, M]: the share of the reports that are true; NaN in a world without a truth
    asks_model: Bools  # [role, M]: whether a tactic pays the model's fee; False in the other columns
    descriptions: Any  # [role, M] of text: each tactic in words; empty in the other columns


def arrays_from_json(data: dict[str, Any]) -> dict[str, Any]:
    return {name: np.array(value) if isinstance(value, list) else value for name, value in data.items()}
