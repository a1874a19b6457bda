"""What unsteady pay costs a worker with constant absolute risk aversion."""

import numpy as np

from simulator.arrays import Floats, ratio


def risk_premiums(pay: Floats, aversion: Floats) -> Floats:
    """Estimate the risk premium per label, from samples of pay per label [batch, ..., worker].

    To a worker with aversion a, pay X is worth the sure amount −log E[exp(−aX)] / a (docs/explanation/model.md).
    The premium is the mean pay less that amount, which is log E[exp(loss)] / a with loss = −a(X − E[X]). A worker
    judges the pay of a whole batch, so `aversion` [...] is their own aversion times their number of labels.

    The logarithm of a mean is not a mean, so it is expanded to first order around the mean of all batches. The result
    [batch, ...] has the premium as its mean over batches, and gives its standard error as any other mean does.
    """
    batches_and_workers = (0, -1)
    mean_pay = pay.mean(axis=batches_and_workers)
    loss = -aversion[..., None] * (pay - mean_pay[..., None])

    # The worst loss is taken out before the exponential and added back after the logarithm, so nothing overflows.
    worst_loss = loss.max(axis=batches_and_workers)
    exp_by_batch = np.exp(loss - worst_loss[..., None]).mean(axis=-1)
    exp_overall = exp_by_batch.mean(axis=0)
    log_by_batch = worst_loss + np.log(exp_overall) + exp_by_batch / exp_overall - 1
    return ratio(log_by_batch - loss.mean(axis=-1), aversion)
