"""One batch against refitting for each worker, how a batch scales, and what pricing deviations saves."""

import resource
import tracemalloc
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits
from timing import interleaved

from simulator import load
from simulator.arrays import Floats
from simulator.market import open_market
from simulator.market.game import Game
from simulator.world.tasks import standardise

HAS_ALPHA = "alpha" in LogisticRegression().get_params()  # scikit-learn 1.10 renamed the penalty
BATCHES = 10  # One small batch is too quick to time well, so this many are timed together.


def game_of_size(workers: int, tasks: int, classes: int = 2) -> Game:
    sizes = {"workers.count": workers, "tasks": {"count": tasks, "features": 10, "classes": classes}}
    return load("baseline", sizes).game


def play_and_price(market: Any, number: int) -> Floats:
    """Draw the tasks, run the agents, estimate, train and price every deviation."""
    return market.score_deviations(market.play_batch(number)).mean


def play_and_price_several(market: Any) -> list[Floats]:
    return [play_and_price(market, number) for number in range(BATCHES)]


def classifier(penalty: float, examples: int) -> LogisticRegression:
    """Make scikit-learn's classifier, with this penalty on the mean loss."""
    if HAS_ALPHA:
        return LogisticRegression(alpha=penalty)
    return LogisticRegression(C=1 / penalty / examples)


def against_refitting(classes: int, repeats: int) -> None:
    """Time a whole batch against fitting scikit-learn once for each worker, on the other workers' labels."""
    with open_market(game_of_size(100, 10_000, classes)) as market:
        batch = market.play_batch(0)
        labels = batch.labels
        features = standardise(batch.tasks.features).T[labels.task]

        # Selecting each worker's others is left out of scikit-learn's time.
        training_sets = []
        for worker in range(labels.workers):
            others = labels.worker != worker
            training_sets.append((features[others], labels.value[others]))

        # With many classes, each has weights of its own, and our penalty on them is twice as large.
        penalty = 0.01 if classes == 2 else 0.02

        def refit() -> None:
            for inputs, answers in training_sets:
                classifier(penalty, len(answers)).fit(inputs, answers)

        several_batches, refitting = interleaved([lambda: play_and_price_several(market), refit], repeats)
    one_batch = several_batches / BATCHES
    print(
        f"{classes} classes: {one_batch * 1000:.1f} ms. Refitting: {refitting * 1000:.0f} ms. "
        f"Ratio {refitting / one_batch:.1f}."
    )


def peak_memory(market: Any) -> int:
    tracemalloc.start()
    play_and_price(market, 0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def scaling() -> None:
    with open_market(game_of_size(100, 10_000)) as small, open_market(game_of_size(1000, 100_000)) as large:
        small_memory = peak_memory(small)
        large_memory = peak_memory(large)
        calls = [lambda: play_and_price_several(small), lambda: play_and_price(large, 1)]
        several_small, one_large = interleaved(calls, 9)
    time_ratio = one_large / (several_small / BATCHES)
    print(f"Ten times the size: {time_ratio:.1f} times the time, {large_memory / small_memory:.1f} the memory.")


def a_million_labels() -> None:
    with open_market(game_of_size(10_000, 833_334)) as market:
        (seconds,) = interleaved([lambda: play_and_price(market, 0)], 1)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"A million labels and 10,000 workers: {seconds:.1f} s, and {gigabytes:.2f} GB for the whole process.")


def batches_saved(count: int = 400) -> None:
    """Compare the batches needed for one standard error on every gain: all priced together, or each played apart."""
    with open_market(load("baseline").game) as market:
        game = market.game
        deviations = [name for name in game.deviations if name != "effort"]

        gains = []
        effort_scores = []
        for number in range(count):
            batch = market.play_batch(number)
            scores = dict(zip(game.names, market.score_deviations(batch).mean.mean(axis=0), strict=True))
            gains.append([scores[name] - scores["effort"] for name in deviations])
            effort_scores.append(batch.scores.mean())
        variance_together = np.var(gains, axis=0).max()

        variances_apart = []
        for key, deviation in enumerate(deviations, 1):
            market.seated[0].strategy = deviation
            variances_apart.append(np.var([market.play_batch(key, number).scores[0] for number in range(count)]))

    # This is the variance at the best split of batches between the shared all-effort runs and the deviations' own.
    variance_apart = (np.sqrt(sum(variances_apart)) + np.sqrt(np.var(effort_scores))) ** 2
    print(
        f"Playing each deviation in its own batches needs {variance_apart / variance_together:.0f} times the batches."
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        a_million_labels()
        against_refitting(2, 7)
        against_refitting(10, 3)
        scaling()
        batches_saved()
