"""The learning rules alone, in the game of Feng, Yu and Chen ("Peer Prediction for Learning Agents", 2022).

Two agents each see one bit and report it through a map. An agent earns 1 for matching the partner's report, and loses 1
for matching the partner's report of the round before.
"""

import numpy as np

from simulator.learning.rules import RULES, WorkerView

PUBLISHED = {"fictitious_play": (0.71, 0.89, 0.98), "hedge": (0.50, 0.80, 0.96)}  # read from their figure
CHECKED_ROUNDS = (100, 200, 400)
MAPS = np.array([[0, 1], [1, 0], [0, 0], [1, 1]])  # the report for each signal
PAIRS_OF_SIGNALS = [0.4, 0.2, 0.2, 0.2]  # the chances of 00, 01, 10 and 11


def settled_shares(rule: str, runs: int = 4000, rounds: int = 800) -> list[float]:
    """The share of agents that play their final map from each checked round on, and end as their partner does."""
    rng = np.random.default_rng(1)
    agents = np.arange(2 * runs)
    partner = agents ^ 1  # agents 0 and 1 are partners, and so are 2 and 3
    total = np.zeros((len(agents), len(MAPS)))
    plays = np.zeros(len(agents), int)
    last_change = np.zeros(len(agents), int)
    partners_last_report = rng.integers(2, size=len(agents))
    for number in range(1, rounds + 1):
        chosen = RULES[rule].choose(view_of(plays, total), rng)
        last_change[chosen != plays] = number
        plays = chosen

        pair = rng.choice(len(PAIRS_OF_SIGNALS), runs, p=PAIRS_OF_SIGNALS)
        signals = np.column_stack([pair // 2, pair % 2]).ravel()
        report_by_map = MAPS.T[signals]  # [agent, map]
        partners_report = report_by_map[agents, plays][partner]
        total = total + (report_by_map == partners_report[:, None]) - (report_by_map == partners_last_report[:, None])
        partners_last_report = partners_report
    return [float(np.mean((last_change <= number) & (plays == plays[partner]))) for number in CHECKED_ROUNDS]


def view_of(plays: np.ndarray, total: np.ndarray) -> WorkerView:
    """Both rules go by the totals alone, so those also fill the fields that the rules do not read."""
    return WorkerView(
        current=plays,
        utility=total,
        total=total,
        choices=np.ones(len(MAPS), bool),
        start=np.full(len(MAPS), 1 / len(MAPS)),
        tolerance=0.0,
        rate=1.0,
        crowd=plays,
        crowd_utility=total[:, 0],
    )


if __name__ == "__main__":
    for rule, published in PUBLISHED.items():
        print(rule, np.round(settled_shares(rule), 3), "published:", published)
