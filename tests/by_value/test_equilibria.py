"""`equilibria` under output agreement, against exact enumeration and against Nashpy and Gambit."""

import re
from itertools import combinations_with_replacement
from pathlib import Path

import nashpy
import numpy as np
import pytest

import simulator
from simulator.report.words import story_of
from tests.by_value.plain import read, received

BASE, BONUS, COST, PRIOR = 0.4, 2.0, 0.15, 0.4
WORLD = {
    "tasks": {"count": 600, "prior": PRIOR, "features": 1},
    "workers": {"count": 3, "p_plus": 0.2, "p_minus": 0.05, "cost": COST, "shirk_error": 0.45},
    "assignment": {"overlap": 1.0, "copies": 2},
    "mechanism": {"preset": "output_agreement", "base": BASE, "bonus": BONUS},
    "equilibrium": {"replications": 16},
}
# Each strategy's chance of reporting positive, on a negative task and on a positive one.
POSITIVE = {
    "effort": [0.05, 0.8],
    "shirk": [0.45, 0.55],
    "permuted": [0.95, 0.2],
    "uninformative_positive": [1, 1],
    "uninformative_negative": [0, 0],
    "shirk_permuted": [0.55, 0.45],
}
NAMES, SAYS, TRUTHS = list(POSITIVE), np.array(list(POSITIVE.values())), np.array([1 - PRIOR, PRIOR])
PAY = BASE + BONUS * ((SAYS * TRUTHS) @ SAYS.T + ((1 - SAYS) * TRUTHS) @ (1 - SAYS).T)  # [own, peer's]
UTILITY = PAY - COST * np.isin(NAMES, ["effort", "permuted"])[:, None]
ACCURACY = PRIOR * SAYS[:, 1] + (1 - PRIOR) * (1 - SAYS[:, 0])


def max_gain(counts):
    """A worker's peer is any of the others."""
    against = {s: UTILITY @ (counts - np.eye(6)[s]) / (counts.sum() - 1) for s in np.flatnonzero(counts)}
    return max(np.delete(utility, s).max() - utility[s] for s, utility in against.items())


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    export = tmp_path_factory.mktemp("export") / "three.nfg"
    return received(simulator.equilibria(WORLD, export=export, jobs=1)), export


def test_the_pure_equilibria_are_those_of_exact_enumeration(three):
    out, _ = three
    profiles = [np.bincount(plays, minlength=6) for plays in combinations_with_replacement(range(6), 3)]
    rows = {tuple(row[f"count_{name}"] for name in NAMES): row for row in out.equilibria.to_dict("records")}
    assert {c for c, row in rows.items() if row["verdict"] == "holds"} == {
        tuple(c) for c in profiles if max_gain(c) < 0
    }
    for counts, row in rows.items():
        shares, own = np.array(counts) / 3, int(np.argmax(counts))
        assert row["max_gain"] == pytest.approx(max_gain(np.array(counts)), abs=0.03)
        assert [row["label_accuracy"], row["pay"], row["utility"]] == pytest.approx(
            [shares @ ACCURACY, PAY[own, own], UTILITY[own, own]], abs=0.025
        )
    facts = [out.summary[key] for key in ("only_effort", "unique_bonus", "coverage", "profiles_covered")]
    assert facts == ["fails", None, "exhaustive", 56]


def test_each_mix_balances_by_the_algebra_and_none_is_stable(three):
    mixed = three[0].mixed
    shares = mixed[[f"share_{name}" for name in NAMES]].to_numpy()
    for mix, row in zip(shares, mixed.itertuples(), strict=True):
        assert (UTILITY @ mix)[mix > 0] == pytest.approx((UTILITY @ mix).max(), abs=0.04)
        assert [row.pay, row.label_accuracy] == pytest.approx([mix @ PAY @ mix, mix @ ACCURACY], abs=0.025)
    assert not mixed["stable"].any()
    # Effort against always-negative: each must pay the same.
    lead = UTILITY[0, [0, 4]] - UTILITY[4, [0, 4]]
    (edge,) = shares[((shares > 0) == [1, 0, 0, 0, 1, 0]).all(axis=1)]
    assert edge[0] == pytest.approx(lead[1] / (lead[1] - lead[0]), abs=0.03)


def payoffs_in(path, players):
    """[the first player's strategy, the second's, …, player]"""
    outcomes = re.findall(r'\{ "" ([^}]*) \}', Path(path).read_text())
    return np.array([line.split(", ") for line in outcomes], float).T.reshape(players, *[6] * players).T


def test_the_exported_payoffs_are_those_of_the_algebra(three):
    payoffs = payoffs_in(three[1], 3)
    assert payoffs[..., 0] == pytest.approx((UTILITY[:, :, None] + UTILITY[:, None, :]) / 2, abs=0.04)
    assert payoffs[0, 3, 4].tolist() == payoffs[4, 0, 3][[1, 2, 0]].tolist()


def test_gambit_reads_the_export_and_finds_the_same_pure_equilibria(three):
    gambit = pytest.importorskip("pygambit")
    solved = gambit.nash.enumpure_solve(gambit.read_nfg(str(three[1]))).equilibria
    theirs = {tuple(sum(int(found[f"all {n}"][name]) for n in (1, 2, 3)) for name in NAMES) for found in solved}
    ours = three[0].equilibria.query("verdict == 'holds'")[[f"count_{name}" for name in NAMES]]
    assert theirs == set(map(tuple, ours.to_numpy()))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_nashpy_finds_the_same_equilibria_for_two_unlike_workers(crowdeq):
    like = {key: value for key, value in WORLD["workers"].items() if key != "count"}
    groups = [like | {"name": "a $b$", "count": 1}, like | {"name": 'é"', "count": 1, "cost": 0.05}]
    Path("two.yaml").write_text(simulator.load(WORLD | {"workers": groups}).to_yaml(), encoding="utf-8")
    shown = crowdeq("equilibria", "two.yaml", "--export", "games/two.nfg", "--out", "out", "--jobs", 1)
    assert "effort is an equilibrium, but not the only one" in shown.out
    assert Path("games/two.nfg").read_text().startswith('NFG 1 R "scenario" { "a%20%24b%24 1" "%C3%A9%22 1" }')
    assert {"equilibria.png", "outcomes.png"} < {path.name for path in Path("out").iterdir()}
    out, game = read("out"), nashpy.Game(*payoffs_in("games/two.nfg", 2).transpose(2, 0, 1))
    theirs = np.array([np.concatenate(pair) for pair in game.support_enumeration()])
    used = (theirs > 1e-9).sum(axis=1)

    def ours(table, prefix):
        return table[[f"{prefix}_{group['name']}.{name}" for group in groups for name in NAMES]].to_numpy()

    assert sorted(ours(out.equilibria.query("verdict == 'holds'"), "count").tolist()) == sorted(
        theirs[used == 2].tolist()
    )
    assert (used == 4).sum() >= 4
    for mix in theirs[(used == 4) & (theirs[:, [1, 5, 7, 11]] == 0).all(axis=1)]:
        assert np.abs(ours(out.mixed, "share") - mix).max(axis=1).min() < 0.05


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--export game.nfg", "7 free workers at most"),
        ("--export scenario.yaml --set workers.count=3", "ends in .nfg"),
        ("--exhaustive --set workers.count=200", "limit of 1,000,000 profiles"),
    ],
)
def test_what_is_too_large_or_misnamed_is_refused_before_any_work(crowdeq, arguments, message):
    refused = crowdeq("equilibria", "baseline", *arguments.split())
    assert (refused.status, list(Path().iterdir())) == (2, [])
    assert message in refused.err


def test_with_every_task_gold_effort_is_alone_above_the_bonus_that_repays_it():
    # Effort's balanced score leads any blind answer's by exactly Δ/2 = 0.35.
    groups = [{"name": "dear", "count": 9, "cost": 0.2}, {"name": "bots", "count": 2, "plays": "uninformative"}]
    world = {
        "tasks": {"count": 100, "features": 1},
        "workers": groups,
        "mechanism": {"reference": "gold", "score": "balanced", "gold": 100},
        "equilibrium": {"replications": 2},
    }
    result = simulator.equilibria(world, jobs=1)
    out = read(simulator.save(result, "out", plots=False))
    facts = [out.summary[key] for key in ("only_effort", "coverage", "unique_bonus", "unique_bonus_to")]
    assert facts == ["holds", "dominant", pytest.approx(0.2 * 1.05 / 0.35), None]
    (row,) = out.equilibria.to_dict("records")
    assert [row["count_effort"], row["count_dear.effort"], row["count_bots.uninformative"]] == [9, 9, 2]
    assert [row["utility"], row["bonus_from"]] == pytest.approx([0.85 - 0.2, 0.2 * 0.95 / 0.35])
    assert out.mixed.empty
    said = story_of(simulator.plot("out"))
    assert said.answer[0].endswith("Effort is the only equilibrium found at bonuses above 0.60.")
    assert "That it does in the rest is inferred." in said.answer[1]
    assert said.answer[2].startswith("Checked against 5 strategies")
