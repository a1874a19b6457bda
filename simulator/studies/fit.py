"""A scenario that imitates a real crowd."""

import shlex
from statistics import NormalDist
from typing import Any, Unpack

import numpy as np
import pandas as pd

from simulator.arrays import Floats, ratio, totals
from simulator.errors import require
from simulator.inputs.crowd.options import CrowdKeywords, CrowdOptions, Files
from simulator.inputs.crowd.reading import Crowd, read_crowd
from simulator.inputs.crowd.rule import DEFAULT_RULE, check_prior
from simulator.inputs.draft import Overrides, read_overrides
from simulator.inputs.scenario import Scenario, load
from simulator.inputs.schema import GroupSettings
from simulator.inputs.template import spelled
from simulator.market import open_market
from simulator.mechanism import moments
from simulator.mechanism.answers import Answers, infer
from simulator.mechanism.estimate import error_rates
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import LEARNERS
from simulator.store.result import Result, new_result
from simulator.studies.lab import on_one_thread
from simulator.world.labels import Labels
from simulator.world.randomness import Purpose, stream

_GROUPS = ("weakest", "middling", "strongest")
_DISTINCT = 0.05  # the gap in accuracy that makes groups worth telling apart
_ROUNDS = 5


def fit(
    labels: Files,
    *,
    cost: float | None = None,
    prior: float | None = None,
    overrides: Overrides | None = None,
    **reading: Unpack[CrowdKeywords],
) -> Result:
    """Fit the prior, accuracy groups, redundancy and predictability. The other keywords are as for `pay`."""
    options = CrowdOptions(**reading)
    check_prior(prior)
    require(cost is None or 0 <= cost <= 1e12, f"--cost is what effort costs per label: 0 or more, not {cost}.")
    crowd = on_one_thread(read_crowd, labels, options)
    require(
        crowd.labels.per_task.max() > 1,
        "No task has two labels, so nothing shows how accurate the workers are. Add overlap.",
    )
    used = GroupSettings().cost if cost is None else cost
    scenario = load(on_one_thread(_imitation, crowd, used, prior), overrides)
    costs = " or ".join(dict.fromkeys(f"{group.cost:g}" for group in scenario.settings.workers))
    given = cost is not None or costs != f"{used:g}"
    told = "your own figure" if given else "only a default: give --cost, in the money that you pay"
    warnings = [f"Labels cannot reveal the cost of effort. The {costs} a label here is {told}."]
    warnings += [
        f"Group '{group.name}' is hardly better than chance, so only a very large bonus will buy its effort. "
        f"If it was not trying, add --set workers.{group.name}.plays=shirk."
        for group in scenario.settings.workers
        if group.p_plus + group.p_minus > 0.85 and not group.plays
    ]
    if prior is None and crowd.labels.per_task.max() < 3:
        warnings.append(
            "With no task labelled three times, the prior is poorly determined. Give --prior if you know it."
        )
    if crowd.features is None:
        warnings.append("Without features or texts, the tasks are imitated as unpredictable.")
    rerun = ["crowdeq", "fit", *options.arguments(labels), "--cost", str(used)]
    rerun += ["--prior", str(prior)] * (prior is not None)
    rerun += [word for o in read_overrides(overrides) for word in ("--set", f"{o.key}={spelled(o.value)}")]
    summary = {
        "counts": crowd.counts(),
        "dropped": crowd.dropped,
        "notes": crowd.notes,
        "warnings": warnings + crowd.warnings + scenario.warnings,
        "rerunnable": True,
        "rerun": shlex.join(rerun),
        "settings": scenario.to_dict(),
    }
    real = _statistics(crowd.labels)
    imitated = on_one_thread(_imitated_statistics, scenario)
    agreement = pd.DataFrame({"statistic": list(real), "real": list(real.values()), "imitated": imitated})
    groups = pd.DataFrame(
        [g.model_dump(include={"name", "count", "p_plus", "p_minus", "cost"}) for g in scenario.settings.workers]
    )
    text = f"# Imitates a real crowd. {warnings[0]}\n{scenario.to_yaml()}"
    return new_result("fit", crowd.name, summary, {"agreement": agreement, "groups": groups}, {"fitted.yaml": text})


def _imitation(crowd: Crowd, cost: float, prior: float | None) -> dict[str, Any]:
    labels, learner = crowd.labels, LEARNERS["logistic"]
    answers = infer(labels, crowd.features, learner, learner.default_l2, stream(1, Purpose.MECHANISM))
    prior = prior or round(float(np.clip(answers.probability.mean(), 0.01, 0.99)), 3)
    covariance = moments.pairs(Folds.leaving_nothing_out(labels)).covariance[:1]
    rates = np.ravel(error_rates(covariance, np.array([1 - labels.value.mean()]), np.array([prior])))
    shared = labels.per_task[labels.per_task > 1]
    return {
        "name": f"{crowd.name}_fitted",
        "tasks": {
            "count": labels.tasks,
            "prior": prior,
            "predictability": _predictability(labels, answers, prior, 1 - rates.sum()),
        },
        "workers": [group | {"cost": cost} for group in _groups(labels, answers, rates)],
        "assignment": {"overlap": round(len(shared) / labels.tasks, 6), "copies": round(float(shared.mean()))},
    } | DEFAULT_RULE


def _groups(labels: Labels, answers: Answers, crowd_rates: Floats) -> list[dict[str, Any]]:
    """Thirds of the labels by their workers' accuracy, shifted to the crowd's rates from pair agreement.

    Simulated workers have even loads, so a group's size follows its share of the labels.
    """
    rates, load = np.stack([answers.p_plus, answers.p_minus], axis=1), labels.per_worker
    order = np.argsort(rates.sum(axis=1), kind="stable")[::-1]
    third = np.empty(labels.workers, dtype=int)
    third[order] = 3 * (np.cumsum(load[order]) - load[order] / 2) // load.sum()
    present = np.unique(third)
    means = np.array([np.average(rates[third == g], axis=0, weights=load[third == g]) for g in present])
    if np.ptp(means.mean(axis=1)) < _DISTINCT:
        names, counts, means = ["all"], np.array([labels.workers]), crowd_rates[None]
    else:
        names = [_GROUPS[g] for g in present]
        spare = np.cumsum(totals(third, load, 3)[present]) / load.sum() * (labels.workers - len(present))
        counts = 1 + np.diff(spare.round(), prepend=0).astype(int)
        means = np.clip(means + crowd_rates - np.average(means, axis=0, weights=counts), 0, 1)
    return [
        {"name": name, "count": int(count), "p_plus": round(float(p_plus), 3), "p_minus": round(float(p_minus), 3)}
        for name, count, (p_plus, p_minus) in zip(names, counts, means, strict=True)
    ]


def _predictability(labels: Labels, answers: Answers, prior: float, gap: float) -> float:
    """For Gaussian tasks, a label covaries with the standardised best predictor by Δ·r·φ(Φ⁻¹(prior))."""
    from scipy.special import ndtri

    if answers.machine is None or gap < 1e-6:
        return 0.0
    predictor = ndtri((pd.Series(answers.machine).rank().to_numpy() - 0.5) / labels.tasks)
    covariance = np.cov(predictor[labels.task], labels.value)[0, 1]
    return round(float(np.clip(covariance / (gap * NormalDist().pdf(NormalDist().inv_cdf(prior))), 0, 1)), 3)


def _statistics(labels: Labels) -> dict[str, float]:
    folds = Folds.leaving_nothing_out(labels)
    pairs, (positive, peers) = moments.pairs(folds), labels.peers()
    agreeing = np.where(labels.value, positive, peers - positive)
    weights = totals(labels.worker, peers, labels.workers)
    by_worker = ratio(totals(labels.worker, agreeing, labels.workers), weights)
    agreement = float(ratio(agreeing.sum(), peers.sum(), np.nan))
    return {
        "positive labels": float(labels.value.mean()),
        "pairs that agree": agreement,
        "agreement beyond chance": float(2 * pairs.covariance[0]),
        "unanimous shared tasks": float(
            ratio(np.sum((agreeing == peers) * (peers > 0) / (peers + 1)), np.sum(labels.per_task > 1), np.nan)
        ),
        "spread of workers' agreement": float(
            np.sqrt(ratio(weights @ (by_worker - agreement) ** 2, weights.sum(), np.nan))
        ),
        "labels per task": len(labels.task) / labels.tasks,
    }


def _imitated_statistics(scenario: Scenario) -> Floats:
    with open_market(scenario) as market:
        market.seat({"effort": 1.0})
        return np.asarray(np.mean([list(_statistics(market.batch(n).labels).values()) for n in range(_ROUNDS)], axis=0))
