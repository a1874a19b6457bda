"""Which figures each command draws, and their captions."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, product
from typing import Any

from simulator.report.figures import claims, compare, crowd, run, sweep
from simulator.report.figures.rendering import Drawing
from simulator.report.words.phrases import doing
from simulator.store.result import Result

_MOST_PANELS = 36


def drawings(result: Result, view: dict[str, str]) -> list[Drawing]:
    """`view` holds a sweep's x, y and metric, where they were chosen."""
    command = result.summary["command"]
    return list(_sweep(result, view) if command == "sweep" else _CATALOGUE[command](result))


def _run(result: Result) -> Iterator[Drawing]:
    summary = result.summary
    confidence, groups = (summary["settings"]["equilibrium"]["confidence"], list(summary["groups"])[: run.MOST_GROUPS])
    cut = f" Only the first {len(groups)} groups are drawn." * (len(groups) < len(summary["groups"]))
    yield Drawing(
        "gains",
        f"Gains with joint {confidence:.0%} intervals. A profile holds when none is above the tolerance.{cut}",
        [partial(run.gains, result)],
    )
    panels = [partial(run.payoff_matrix, result, group=group) for group in groups]
    yield Drawing(
        "payoff_matrix",
        f"Each row's best response is outlined; a strategy that is best against itself is an equilibrium.{cut}",
        panels,
        (6.4, 3.8),
    )
    if len(result.tables["history"]):
        yield Drawing("shares", "The crowd's strategies, round by round.", [partial(run.shares, result)], (7.2, 3.4))
    yield Drawing(
        "cost_curve",
        f"Effort against the best strategy without effort, when all others make one.{cut}",
        [partial(run.cost_curve, result)],
        (7.2, 3.6),
    )
    caption = (
        "Medians and 5th to 95th percentiles, for the profiles whose labels give an "
        "estimate. Pairs cannot see flipping."
    )
    yield Drawing("error_rates", caption, [partial(run.error_rates, result)], (5.8, 4.0))


def _compare(result: Result) -> Iterator[Drawing]:
    caption = "Pay is shifted so that it is never negative, which costs most for scores with a low floor."
    yield Drawing("comparison", caption, [partial(compare.comparison, result)], (8.2, 4.4))


def _claims(result: Result) -> Iterator[Drawing]:
    presets = list(result.summary["claims"])
    yield Drawing(
        "claims",
        "Each claim's verdict on this scenario.",
        [partial(claims.claim_verdicts, result)],
        (min(3.8 + 1.3 * len(presets), 11), 3.4),
    )
    for name, view in claims.VIEWS.items():
        if shown := [preset for preset in presets if len(claims.points_of(result, name, preset)[0])]:
            caption = f"{name.replace('_', ' ').capitalize()}. {view.caption}"
            yield Drawing(
                name, caption, [partial(claims.claim_evidence, result, claim=name, preset=p) for p in shown], (6.6, 3.6)
            )


def _basins(result: Result) -> Iterator[Drawing]:
    from simulator.report.figures import basins

    def panels(figure: Callable[..., Any]) -> list[Callable[[Any], Any]]:
        return [partial(figure, result, preset=preset) for preset in result.summary["presets"]]

    yield Drawing("basins", "Where random starting mixes end, with intervals.", panels(basins.basin_shares), (6.0, 3.6))
    yield Drawing(
        "simplex",
        "Best-response flow when only these three strategies are open.",
        panels(basins.simplex),
        (7.0, 4.8),
        "ternary",
    )
    yield Drawing("tipping", "Above 0, the rest do best by turning to effort.", panels(basins.tipping))
    yield Drawing(
        "coalitions", "Above 0, deviating together pays more than everyone making an effort.", panels(basins.coalitions)
    )


def _sweep(result: Result, view: dict[str, str]) -> Iterator[Drawing]:
    table = result.tables["sweep"]
    x, y, others = sweep.choose_axes(result, view.get("x"), view.get("y"))
    values = [table[key].unique().tolist() for key in others]
    fixed = [dict(zip(others, point, strict=True)) for point in islice(product(*values), _MOST_PANELS + 1)]
    cut = f" Only the first {_MOST_PANELS} panels are drawn." * (len(fixed) > _MOST_PANELS)
    metrics = [name for name in table if name.startswith("verdict_")]
    if y and table[y].dtype.kind == "O":
        metrics += ["critical_cost", "pay_spread"]
    metrics += ["label_accuracy"] * ("verdict_shortcut" in table) + ["end"] * result.summary["runs_dynamics"]
    for metric in (
        [view["metric"]] if "metric" in view else [m for m in metrics if m in table and table[m].notna().any()]
    ):
        panels = [
            partial(sweep.sweep_map, result, x=x, y=y, metric=metric, where=where) for where in fixed[:_MOST_PANELS]
        ]
        about = (
            f"Whether everyone {doing(metric[8:])} is an equilibrium"
            if metric.startswith("verdict_")
            else metric.replace("_", " ").capitalize()
        )
        yield Drawing(
            f"sweep_{metric}", f"{about}, by {x}{f' and {y}' if y else ''}.{cut}", panels, (7.4, 4.6), title=about
        )


def _pay(result: Result) -> Iterator[Drawing]:
    yield Drawing(
        "scores",
        "Scores with intervals, beside what a constant answer would have earned.",
        [partial(crowd.worker_scores, result)],
    )
    if "calibration" in result.tables:
        yield Drawing(
            "calibration", "Gold tasks, in five bands of probability.", [partial(crowd.calibration, result)], (5.2, 4.0)
        )


def _fit(result: Result) -> Iterator[Drawing]:
    yield Drawing(
        "agreement",
        "The imitation is the mean of five simulated batches.",
        [partial(crowd.agreement, result)],
        (7.2, 3.4),
    )


def _design(result: Result) -> Iterator[Drawing]:
    if presets := result.tables["designs"]["preset"].nunique():
        caption = (
            "The search stops once nothing cheaper can remain, so dearer mechanisms may have better plans than these."
        )
        yield Drawing("designs", caption, [partial(crowd.designs, result)], (7.6, 1.6 + 0.28 * presets))


_CATALOGUE: dict[str, Callable[[Result], Iterator[Drawing]]] = {
    "run": _run, "compare": _compare, "claims": _claims, "basins": _basins, "pay": _pay, "fit": _fit, "design": _design,
}  # fmt: skip
