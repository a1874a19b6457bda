"""Distributions of the cost of effort, for workers who each know only their own cost."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Protocol

_STANDARD_NORMAL = NormalDist()


class CostDistribution(Protocol):
    @property
    def mean(self) -> float: ...

    def share_below(self, cost: float) -> float:
        """F(cost), the share of workers whose own cost is at most this."""

    def quantile(self, share: float) -> float:
        """The least cost that this share of the workers do not exceed."""


@dataclass(frozen=True)
class UniformCosts:
    low: float
    high: float  # above `low`

    @property
    def mean(self) -> float:
        return (self.low + self.high) / 2

    def share_below(self, cost: float) -> float:
        share = (cost - self.low) / (self.high - self.low)
        return min(max(share, 0.0), 1.0)

    def quantile(self, share: float) -> float:
        return self.low + share * (self.high - self.low)


@dataclass(frozen=True)
class LognormalCosts:
    """The logarithm of the cost is normal, with mean log(median) and standard deviation sigma."""

    median: float
    sigma: float

    @property
    def mean(self) -> float:
        return self.median * math.exp(self.sigma**2 / 2)

    def share_below(self, cost: float) -> float:
        if cost <= 0:
            return 0.0
        return _STANDARD_NORMAL.cdf(math.log(cost / self.median) / self.sigma)

    def quantile(self, share: float) -> float:
        if share <= 0:
            return 0.0
        if share >= 1:
            return math.inf
        return self.median * math.exp(self.sigma * _STANDARD_NORMAL.inv_cdf(share))


@dataclass(frozen=True)
class ListedCosts:
    """A few costs that are equally likely."""

    costs: tuple[float, ...]  # from the lowest to the highest

    @property
    def mean(self) -> float:
        return sum(self.costs) / len(self.costs)

    def share_below(self, cost: float) -> float:
        return sum(listed <= cost for listed in self.costs) / len(self.costs)

    def quantile(self, share: float) -> float:
        rank = math.ceil(share * len(self.costs))
        return self.costs[max(rank, 1) - 1]
