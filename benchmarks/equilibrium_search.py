"""The search for equilibria, against covering every profile, in `baseline` with a crowd that makes that affordable."""

import pandas as pd

import simulator

SMALLER = {"workers.count": 12, "equilibrium.replications": 100}
SHOWN = ("coverage", "profiles_covered", "only_effort", "unique_bonus", "unique_bonus_to")


def pure_equilibria(exhaustive: bool) -> pd.DataFrame:
    result = simulator.equilibria(simulator.load("baseline", SMALLER), exhaustive=exhaustive, jobs=1)
    print({key: result.summary[key] for key in SHOWN})
    print(result.tables["mixed"].round(3).to_string(), flush=True)
    return result.tables["equilibria"]


if __name__ == "__main__":
    searched = pure_equilibria(exhaustive=False)
    covered = pure_equilibria(exhaustive=True)
    counts = list(covered.filter(like="count_"))
    both = searched.merge(covered, "outer", counts, suffixes=("_searched", "_exhaustive"))
    both = both[[*counts, "verdict_searched", "verdict_exhaustive"]].astype(object).fillna("absent")
    print(pd.crosstab(both["verdict_searched"], both["verdict_exhaustive"]))
    print(both.to_string(index=False))
