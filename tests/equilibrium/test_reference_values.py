"""Figures from an independent implementation, and closed-form limits."""

import numpy as np
import pytest

from simulator.equilibrium.closed_form import limit_scores
from tests.support import checked, scores_of

COLUMNS = ["effort", "permuted", "shirk", "uninformative_positive", "uninformative_negative"]
TRIPLES = {"tasks.prior": 0.7, "assignment.copies": 3, "mechanism.orientation": "triples"}
ROWS = [
    ({}, "effort", [1.661, 0.330, 0.995, 1.019, 0.972], 0.978),
    ({}, "permuted", [0.542, 1.449, 0.996, 1.016, 0.975], 0.211),
    ({}, "shirk", [1.035, 1.052, 1.044, 0.825, 1.262], 0.499),
    ({}, "uninformative_positive", [1.199, 1.301, 1.250, 0, 2.5], 0.399),
    ({"tasks.prior": 0.85, "mechanism.score": "agreement"}, "effort", [0.787, 0.213, 0.5, 0.882, 0.118], 0.964),
    ({"tasks.predictability": 0.3}, "effort", [1.027, 0.803, 0.915, 1.338, 0.492], 0.626),
    (TRIPLES, "permuted", [1.625, 0.337, 0.981, 1.029, 0.933], 0.969),
    ({"mechanism.preset": "liu_chen_literal"}, "uninformative_positive", [0.521, 0.479, 0.5, 1, 0], 0.6),
    ({"mechanism.preset": "anchored"}, "permuted", [1.661, 0.330, 0.995, 1.018, 0.973], 0.978),
    ({"mechanism.preset": "anchored"}, "shirk", [1.587, 0.399, 0.993, 1.027, 0.959], 0.930),
]


@pytest.mark.parametrize(("changes", "profile", "scores", "accuracy"), ROWS)
def test_the_reference_table(changes, profile, scores, accuracy):
    check = checked(changes, profile, rounds=80)
    columns = [check.game.names.index(name) for name in COLUMNS]
    their_error = 0.012 if profile == "shirk" and not changes else 0.003
    allowed = 3.5 * np.hypot(check.measurement.score_se[0, columns], their_error)
    assert (np.abs(check.measurement.score[0, columns] - scores) < allowed).all()
    assert check.measurement.machine_accuracy[0] == pytest.approx(
        accuracy, abs=0.004 + 3.5 * check.measurement.machine_accuracy[1]
    )


def limits(prior, p_plus, p_minus):
    gap, u = 1 - p_plus - p_minus, prior * (1 - p_plus) + (1 - prior) * p_minus
    v = prior * (1 - prior) * gap**2
    return {
        "liu_chen": (1 + gap, 1),
        "spot_check": (1 + gap, 1),
        "ssr": (1 + gap, 1),
        "liu_chen_literal": (1 - prior * p_plus - (1 - prior) * p_minus, max(prior, 1 - prior)),
        "output_agreement": (u**2 + (1 - u) ** 2 + 2 * v, max(u, 1 - u)),
        "dg13": (2 * v, 0),
        "safp16": (2 * v, 0),
        "ks16": (2 * v, 0),
        "peer_truth": (1 + v / (u * (1 - u)), 1),
        "dmi": (v**2, 0),
    }


@pytest.mark.parametrize("world", [(0.6, 0.2, 0.1), (0.6, 0.2, 0.3), (0.3, 0.05, 0.25)])
@pytest.mark.parametrize("name", limits(0.5, 0, 0))
def test_large_batches_reach_the_closed_forms(name, world):
    mechanism = {"reference": "peer", "score": name} if name == "peer_truth" else {"preset": name}
    changes = {
        "mechanism": mechanism | {"gold": 60_000, "l2": 1e-3},
        "workers": {"count": 5, "p_plus": world[1], "p_minus": world[2]},
    }
    check = checked(changes | {"tasks.prior": world[0], "tasks.count": 60_000, "assignment.overlap": 1}, rounds=3)
    scores, expected = scores_of(check), limits(*world)[name]
    free = max(scores[s] for s in ("shirk", "uninformative_positive", "uninformative_negative"))
    allowed = 0.0004 if name == "dmi" else 0.02 if expected[0] > 1 else 0.008
    assert (scores["effort"], free) == pytest.approx(expected, abs=allowed)
    assert limit_scores(check.game) == pytest.approx(expected)


def test_shnayders_published_example():
    check = checked({"mechanism.preset": "safp16", "workers.p_minus": 0.3, "assignment.overlap": 1})
    assert scores_of(check)["effort"] == pytest.approx(0.12, abs=0.004)


@pytest.mark.parametrize(("visible", "shortcut", "effort"), [(True, 1.98, 1.27), (False, 1.24, 1.44)])
def test_a_machine_learns_a_shortcut_only_if_features_explain_it(visible, shortcut, effort):
    scores = scores_of(checked({"shortcut.visible": visible}, "shortcut"))
    assert (scores["shortcut"], scores["effort"]) == pytest.approx((shortcut, effort), abs=0.025)


@pytest.mark.parametrize("profile", [*COLUMNS, "uninformative"])
def test_effort_is_the_best_response_to_everything_under_anchored(profile):
    assert checked({"mechanism.preset": "anchored"}, profile, rounds=30).best_response == "effort"


def test_the_oracle_undoes_flipping_without_any_overlap():
    check = checked({"mechanism.correction": "oracle", "assignment.overlap": 0}, "permuted", rounds=20)
    assert check.measurement.machine_accuracy[0] > 0.95
    assert check.measurement.fallback_rate == 0
