"""The simulator's own mechanism, applied to real labels."""

import shlex
from typing import Any, Unpack

import numpy as np
import pandas as pd

from simulator.errors import require
from simulator.inputs import plugins
from simulator.inputs.crowd.options import CrowdKeywords, CrowdOptions, Files, paths_of
from simulator.inputs.crowd.reading import Crowd, read_crowd
from simulator.inputs.crowd.rule import check_prior, read_settings, rule_for
from simulator.inputs.draft import Overrides
from simulator.inputs.scenario import ScenarioSource
from simulator.inputs.yaml_text import dump
from simulator.mechanism.assess import Assessment, assess
from simulator.mechanism.estimate import estimate
from simulator.mechanism.folds import Folds
from simulator.mechanism.tariff import LabelTariff
from simulator.store.result import Result, new_result
from simulator.studies.lab import on_one_thread
from simulator.studies.pay.answers import best_answers
from simulator.studies.pay.money import Purse, platform_files
from simulator.studies.pay.workers import crowd_means, worker_table
from simulator.world.randomness import Purpose, stream


def pay(
    labels: Files,
    *,
    prior: float | None = None,
    bonus: float | None = None,
    budget: float | None = None,
    fee: float = 0.0,
    min_labels: int = 5,
    force: bool = False,
    scenario: ScenarioSource | None = None,
    overrides: Overrides | None = None,
    **reading: Unpack[CrowdKeywords],
) -> Result:
    """Score real workers, work out their bonuses, and give each task's best answer.

    The other keywords are the options of `crowdeq pay`: features, texts, gold, task, worker, label, positive,
    encoding, conflicts and missing_features.
    """
    options, purse = CrowdOptions(**reading), Purse(bonus, budget, fee)
    check_prior(prior)
    require(min_labels >= 1, f"--min-labels must be 1 or more, not {min_labels}.")
    draft, settings = read_settings(scenario, overrides)
    crowd = on_one_thread(read_crowd, labels, options)
    rule, rng = rule_for(crowd, settings, prior), stream(settings.seed, Purpose.MECHANISM)
    mechanism = rule.mechanism
    assessment = on_one_thread(
        assess, mechanism, Folds.by_worker(crowd.labels, mechanism.folds), crowd.features, crowd.gold, rng
    )
    overall = estimate(Folds.leaving_nothing_out(crowd.labels), mechanism.prior, mechanism.orientation, crowd.gold)
    workers = worker_table(crowd, assessment, min_labels, settings.equilibrium.confidence, rng)
    means = crowd_means(workers)
    doubts = _doubts(workers, means, bool(overall.informative[0]), mechanism.reference.needs_gold)
    withheld = purse.wanted and bool(doubts) and not force
    workers["pay"], money = purse.share_out(workers, withheld)
    workers.attrs["money"] = ["pay"]
    answers, about_answers, warnings = on_one_thread(best_answers, crowd, mechanism, rng)
    if assessment.fell_back.any():
        who = crowd.worker_ids[assessment.fell_back].tolist()
        whom = (
            "every worker"
            if len(who) == len(workers)
            else ", ".join(who[:10]) + f" and {len(who) - 10} more" * (len(who) > 10)
        )
        then = "the score is 0" if mechanism.score.corrects_peer else mechanism.fallback.description
        warnings.append(f"The fallback was used for {whom}: the others' labels looked uninformative, so {then}.")
    if overall.flipped[0]:
        warnings.append("The labels look flipped. Scores allow for that, but answers.csv does not. Check --positive.")
    flags = {"--prior": prior, "--bonus": bonus, "--budget": budget, "--fee": fee or None, "--min-labels": min_labels}
    rerun = ["crowdeq", "pay", *map(str, paths_of(labels)), *options.flags(), "--scenario", "scenario.yaml"]
    rerun += [word for flag, value in flags.items() if value is not None for word in (flag, str(value))]
    rerun += ["--force"] * force + plugins.flags()
    summary = {
        "prior": overall.prior[0],
        "p_plus": overall.p_plus[0] if overall.informative[0] else None,
        "p_minus": overall.p_minus[0] if overall.informative[0] else None,
        "prior_source": rule.prior_source,
        "positive": crowd.classes.names[1],
        "counts": crowd.counts(),
        "dropped": crowd.dropped,
        **means,
        "few_labels": int(workers["few_labels"].sum()),
        "min_labels": min_labels,
        "money": money,
        "withheld": withheld,
        **about_answers,
        "notes": crowd.notes,
        "warnings": [*doubts, *crowd.warnings, *rule.warnings, *warnings],
        "rerunnable": True,
        "rerun": shlex.join(rerun),
        "settings": settings.model_dump(include={"seed", "mechanism"}),
    }
    own = {key: draft.data[key] for key in ("seed", "mechanism", "presets", "equilibrium") if key in draft.data}
    texts = {"scenario.yaml": dump({"name": crowd.name} | own)} | (platform_files(workers, crowd) if money else {})
    tables = {"payments": workers, "references": _references(crowd, assessment)} | answers
    return new_result("pay", crowd.name, summary, tables, texts)


def _doubts(workers: pd.DataFrame, means: dict[str, Any], informative: bool, judged_by_gold: bool) -> list[str]:
    """Reasons not to pay by these scores."""
    doubts = []
    if not informative and not judged_by_gold:
        doubts.append("The labels look uninformative: workers on the same task are not seen to agree beyond chance.")
    if means["constant_score"] > means["mean_score"] + 1e-9:
        doubts.append(
            f"A constant answer would have scored {means['constant_score']:.3f}, "
            f"above the crowd's mean of {means['mean_score']:.3f}."
        )
    if workers["few_labels"].all():
        doubts.append("No worker has enough labels that can be scored. Lower --min-labels, or add overlap or features.")
    return doubts


def _references(crowd: Crowd, assessment: Assessment) -> pd.DataFrame:
    labels, references, tariff = crowd.labels, assessment.references, assessment.tariff
    reference, earned = np.full((2, len(labels.task)), np.nan)
    scorable = tariff.facts.scorable
    reference[scorable] = references.positive[scorable] / references.count[scorable]
    if isinstance(tariff, LabelTariff):
        earned[scorable] = tariff.earned(labels.value) * tariff.paid[tariff.facts.worker]
    columns = {
        "task": (labels.task, crowd.task_ids),
        "worker": (labels.worker, crowd.worker_ids),
        "label": (labels.value.astype(int), crowd.classes.names),
    }
    text = {name: pd.Series(np.array(ids, dtype=object)[codes], dtype=object) for name, (codes, ids) in columns.items()}
    return pd.DataFrame(text | {"reference": reference, "score": earned})
