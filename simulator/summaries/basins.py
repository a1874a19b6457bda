"""What the summary and the main table of `basins` hold."""

from typing import NotRequired, TypedDict

from simulator.summaries.common import ScenarioSummary


class ShareOfStarts(TypedDict):
    """How many of the random starts ended in some way, and their share with its interval."""

    starts: int
    share: float
    share_low: float
    share_high: float


class EndRow(ShareOfStarts):
    """A row of ends.csv."""

    preset: str
    end: str  # the strategy that nearly everyone ended on, or "mixed"


class MixedPlace(ShareOfStarts):
    """A mix of strategies near which some runs ended."""

    converged: bool  # whether those runs came to rest there, rather than hovered
    near: dict[str, float]  # the share of each strategy in the mix


class TippingPoint(TypedDict):
    """The least share of effort that pulls in those who play some other strategy. It is None where no share does."""

    share: float | None
    share_low: float | None
    share_high: float | None
    hardest_group: NotRequired[str | None]  # the group that is the first to hold out


class Coalition(TypedDict):
    """The fewest workers who all gain by leaving effort together."""

    size: int
    strategy: str
    gain: float  # per label, for the member who gains least
    members: NotRequired[str]  # such as "3 experts + 1 novices"


class PresetBasins(TypedDict):
    ends: dict[str, float]  # the share of starts that end on each strategy, or "mixed"
    mixed_ends: dict[str, int]  # how many runs end in each named mix, such as "effort + shirk"
    outcomes: dict[str, int]  # how many runs converged, cycled or stayed unsettled
    mixes: NotRequired[list[MixedPlace]]
    tipping: dict[str, TippingPoint]  # for each strategy other than effort
    coalition: Coalition | None


class BasinsSummary(ScenarioSummary):
    starts: int
    simplex: list[str]  # the three strategies among which the flow is mapped
    free_workers: int
    presets: dict[str, PresetBasins]
