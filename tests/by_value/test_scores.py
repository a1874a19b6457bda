"""Each score that `pay` gives, against the formula in docs/reference/mechanisms.md."""

from itertools import product

import numpy as np
import pytest

import simulator
from tests.by_value.plain import PRIOR, error_rates, job, paid, with_peers

LABELS = job()
SHARED = with_peers(LABELS).query("peers > 0")


def of(answer, positive):
    return np.where(answer == 1, positive, 1 - positive)


def plain_scores(score, always=None):
    scores = []
    for worker, own in SHARED.groupby("worker"):
        others = LABELS[LABELS["worker"] != worker]
        report = own["label"].to_numpy() if always is None else np.full(len(own), always)
        n, reference = own["peers"].to_numpy(), (own["yes"] / own["peers"]).to_numpy()
        match, share = of(report, reference), of(report, others["label"].mean())
        p_plus, p_minus = error_rates(others) if score == "surrogate" else (0, 0)
        truth = (reference - p_minus) / (1 - p_plus - p_minus)
        by_score = {
            "agreement": match,
            "prior_scaled": match / of(report, PRIOR),
            "balanced": np.average([report, 1 - report], weights=[reference, 1 - reference], axis=1),
            "peer_truth": match / share,
            "dasgupta_ghosh": match - share,
            "correlated_agreement": match - share,
            "log_peer_truth": np.log((n * match + share) / ((n + 1) * share)),
            "surrogate": of(report, truth) / of(report, PRIOR),
            "mutual_information": 2 * abs(np.cov(report, reference, bias=True)[0, 1]),
        }
        scores.append(np.mean(by_score[score]))
    return np.array(scores)


# Room is left where a figure is estimated, and the estimator may reasonably vary.
@pytest.mark.parametrize(
    ("score", "lowest", "room"),
    [
        ("agreement", 0, 1e-6),
        ("prior_scaled", 0, 1e-6),
        ("balanced", 0, 1e-6),
        ("peer_truth", 0, 1e-6),
        ("dasgupta_ghosh", -1, 0.015),
        ("correlated_agreement", -1, 0.015),
        ("log_peer_truth", -np.log(SHARED["peers"] + 1).groupby(SHARED["worker"]).mean().to_numpy(), 1e-6),
        ("surrogate", None, 0.03),
        ("mutual_information", 0, 1e-6),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_workers_score_against_peers_is_its_formula(score, lowest, room):
    payments = paid(LABELS, {"reference": "peer", "score": score}).payments
    for column, always in (("score", None), ("always_positive", 1), ("always_negative", 0)):
        assert payments[column].to_numpy() == pytest.approx(plain_scores(score, always), abs=room), column
    assert payments["scorable"].tolist() == SHARED.groupby("worker").size().tolist()
    assert payments["labels"].tolist() == LABELS.groupby("worker").size().tolist()
    if lowest is None:
        rates = np.array([error_rates(LABELS[LABELS["worker"] != worker]) for worker in payments.index])
        lowest = -(rates / [1 - PRIOR, PRIOR]).max(axis=1) / (1 - rates.sum(axis=1))
    assert payments["lowest"].to_numpy() == pytest.approx(lowest, abs=2 * room)


def test_correlated_agreement_rewards_disagreement_where_the_others_disagree():
    crowd = job(copies=[2], rates=[(0.1, 0.1)] * 6)
    opposed = crowd.assign(label=crowd["label"] ^ crowd.groupby("task").cumcount())
    fixed, learnt = (paid(opposed, {"preset": name}).payments["score"].to_numpy() for name in ("dg13", "safp16"))
    assert (fixed < -0.1).all()
    assert learnt == pytest.approx(-fixed, abs=1e-6)


def test_one_worker_who_flips_loses_under_correlated_agreement_but_not_under_mutual_information():
    flipping = LABELS.assign(label=LABELS["label"] ^ (LABELS["worker"] == "w00").astype(int))
    assert paid(flipping, {"preset": "safp16"}).payments.loc["w00", "score"] < -0.1
    assert paid(flipping, {"preset": "ks16"}).payments.loc["w00", "score"] == pytest.approx(
        plain_scores("mutual_information")[0], abs=1e-6
    )


def test_the_determinant_is_a_product_over_two_halves_of_a_workers_labels():
    crowd = with_peers(job(tasks=160, rates=[(0.3, 0.3)] * 50, copies=[2]))
    scores = paid(crowd, {"preset": "dmi"}, min_labels=1).payments["score"]

    def determinant(pairs):
        return np.mean(pairs.prod(axis=1)) - pairs.mean(axis=0).prod() if len(pairs) else 0

    for worker, own in crowd.groupby("worker"):
        if len(own) <= 7:
            pairs = own[["label", "yes"]].to_numpy()
            splits = np.array(list(product([False, True], repeat=len(own))))
            possible = [determinant(pairs[half]) * determinant(pairs[~half]) for half in splits]
            assert np.abs(np.array(possible) - scores[worker]).min() < 1e-7, worker
    # A square, as of one half or of the whole, is never negative and so pays for noise.
    assert scores.min() < -1e-3 < 1e-3 < scores.max()


def test_an_own_score_is_told_the_prior_the_shares_and_the_error_rates():
    @simulator.register_score("told", lowest=-2)
    def told(report, reference, facts):
        return report * (1 - reference) * (facts.prior(1) + 2 * facts.share(0) - 3 * facts.error_rate(1))

    out = paid(LABELS, {"reference": "peer", "score": "told"})
    for worker, own in SHARED.groupby("worker"):
        others = LABELS[LABELS["worker"] != worker]
        worth = PRIOR + 2 * (1 - others["label"].mean()) - 3 * error_rates(others)[0]
        expected = own["label"] * (1 - own["yes"] / own["peers"]) * worth
        assert out.references["score"][own.index].to_numpy() == pytest.approx(expected.to_numpy(), abs=0.06)
    assert (out.payments["lowest"] == -2).all()


def test_an_own_per_worker_score_is_given_counts_by_half_report_and_reference():
    simulator.register_score("bold", per_worker=True)(lambda counts: counts[:, :, 1, 0].sum(axis=1))
    expected = (SHARED["label"] * (1 - SHARED["yes"] / SHARED["peers"])).groupby(SHARED["worker"]).sum()
    assert paid(LABELS, {"reference": "peer", "score": "bold"}).payments["score"].tolist() == pytest.approx(
        expected.tolist()
    )


def test_under_the_balanced_score_a_kind_of_reference_that_never_came_up_counts_as_matched():
    crowd = LABELS[(LABELS["worker"] != "w07") | (LABELS["truth"] == 0)]
    payments = paid(crowd, {"reference": "gold", "score": "balanced"}, gold=400).payments
    assert payments.loc["w07", "score"] == pytest.approx(1 - crowd.query("worker == 'w07'")["label"].mean() / 2)
