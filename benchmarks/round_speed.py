"""One round against refitting per worker, how a round scales, and what pricing deviations saves."""

import resource
import tracemalloc

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits
from timing import interleaved

from simulator import load
from simulator.market import open_market
from simulator.world.tasks import standardise

HAS_ALPHA = "alpha" in LogisticRegression().get_params()  # scikit-learn 1.10 renamed the penalty


def sized(workers: int, tasks: int) -> dict[str, int]:
    return {"workers.count": workers, "tasks.count": tasks, "tasks.features": 10}


def against_refitting() -> None:
    with open_market(load("baseline", sized(100, 10_000))) as market:
        market.seat({"effort": 1.0})
        batch = market.batch(0)
        labels = batch.labels
        rows = standardise(batch.tasks.features).T[labels.task]
        # Selecting each worker's others is left out of scikit-learn's time.
        sets = [(rows[labels.worker != w], labels.value[labels.worker != w]) for w in range(100)]

        def refit() -> None:
            for features, answers in sets:
                LogisticRegression(**({"alpha": 0.01} if HAS_ALPHA else {"C": 100 / len(answers)})).fit(
                    features, answers
                )

        ours, theirs = interleaved([lambda: [market.batch(number) for number in range(10)], refit], 7)
    print(f"A round: {ours * 100:.1f} ms. Refitting: {theirs * 1000:.0f} ms. Ratio {10 * theirs / ours:.1f}.")


def scaling() -> None:
    small, large = (load("baseline", sized(workers, 100 * workers)) for workers in (100, 1000))
    with open_market(small) as few, open_market(large) as many:
        peaks = []
        for market in (few, many):
            market.seat({"effort": 1.0})
            tracemalloc.start()
            market.batch(0)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        times = interleaved([lambda: [few.batch(number) for number in range(10)], lambda: many.batch(1)], 9)
    print(f"Ten times the size: {10 * times[1] / times[0]:.1f} times the time, {peaks[1] / peaks[0]:.1f} the memory.")


def a_million_labels() -> None:
    with open_market(load("baseline", sized(10_000, 833_334))) as market:
        market.seat({"effort": 1.0})
        (time,) = interleaved([lambda: market.batch(0)], 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"A million labels and 10,000 workers: {time:.1f} s, and {peak:.2f} GB for the whole process.")


def rounds_saved(rounds: int = 400) -> None:
    """Rounds for one standard error on every gain: priced together, or one deviator in rounds of its own."""
    scenario = load("baseline")
    with open_market(scenario) as market:
        market.seat({"effort": 1.0})
        deviations = [market.names.index(name) for name in scenario.deviations if name != "effort"]
        batches = (market.batch(number) for number in range(rounds))
        priced, staying = zip(*((b.priced.mean(axis=0), b.earned.mean()) for b in batches), strict=True)
        together = np.var(np.array(priced)[:, deviations] - np.array(priced)[:, [0]], axis=0).max()
        apart = []
        for deviation in deviations:
            market.workers[0].plays = deviation
            apart.append(np.var([market.batch(deviation, number).earned[0] for number in range(rounds)]))
    # The best split of rounds between the shared all-effort runs and the deviations' own.
    needed = (np.sqrt(sum(apart)) + np.sqrt(np.var(staying))) ** 2
    print(f"Playing each deviation in its own rounds needs {needed / together:.0f} times the rounds.")


if __name__ == "__main__":
    with threadpool_limits(1):
        a_million_labels()
        against_refitting()
        scaling()
        rounds_saved()
