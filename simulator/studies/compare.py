"""Every preset on the same random worlds."""

from dataclasses import asdict, replace

from simulator.equilibrium.bonuses import bonus_range
from simulator.equilibrium.measures import sensitivity, spot_check_equivalent, with_slacking
from simulator.equilibrium.prices import price_of_effort
from simulator.equilibrium.verdict import interval_warnings
from simulator.mechanism.presets import PRESETS
from simulator.runner import Progress, Runner
from simulator.scenario.scenario import Scenario, ScenarioSource, load
from simulator.store.frames import frame
from simulator.store.result import Result
from simulator.studies.common import (
    Names,
    Rows,
    mechanisms_option,
    parts_of,
    result_of,
    skipped_warnings,
    under_all_presets,
    warnings_of,
)
from simulator.studies.payoffs import bonus_bounds, payoff_rows

_GOLD_SHARES = (0.01, 0.03, 0.1, 0.25, 0.5, 1.0)


def compare(
    scenario: ScenarioSource = "baseline",
    *,
    mechanisms: Names = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Price effort under each preset, and judge each profile at twice the least bonus that buys it."""
    scenario = load(scenario)
    variants, skipped = under_all_presets(scenario, mechanisms)
    variants = {name: _measurable(variant) for name, variant in variants.items()}
    measurable = _measurable(scenario)
    profiles, spot_checks = [measurable.game.profile("effort"), *measurable.profiles], _spot_checks(scenario)
    wanted = [(v, p) for v in variants.values() for p in profiles] + [(s, profiles[0]) for s in spot_checks.values()]
    found, _ = Runner(jobs, progress).checks("Comparing", wanted)
    by_share = dict(zip(spot_checks, map(sensitivity, found[len(variants) * len(profiles) :]), strict=True))
    rows: Rows = []
    payoffs: Rows = []
    bonuses: Rows = []
    presets, warnings = {}, skipped_warnings(skipped) + warnings_of(variants)
    for index, (name, variant) in enumerate(variants.items()):
        effort, *others = found[index * len(profiles) : (index + 1) * len(profiles)]
        prices = price_of_effort(effort)
        bonus = min(2 * (prices["min_bonus"] or 0), 1e12) or scenario.settings.mechanism.bonus
        checks = [other.at_bonus(bonus) for other in others]
        ranges = {check.profile.name: bonus_bounds(bonus_range(check)) for check in others}
        presets[name] = variant.settings.mechanism.model_dump() | {"profiles": ranges}
        rows.append(
            {"preset": name, "bonus_used": bonus}
            | {f"verdict_{c.profile.name}": c.verdict for c in checks}
            | {key: prices[key] for key in ("min_bonus", "min_pay", "pay_spread", "leak_bits")}
            | {
                "labels_per_task": variant.game.labels_per_task,
                "gold": variant.settings.mechanism.gold * variant.game.mechanism.needs_gold,
            }
            | {key: prices[key] for key in ("min_pay_low", "min_pay_high")}
            | {"sensitivity": sensitivity(effort), "integrity": effort.measurement.integrity}
            | {"spot_check_equivalent": spot_check_equivalent(sensitivity(effort), by_share)}
        )
        bonuses += [{"preset": name, "profile": profile} | span for profile, span in ranges.items() if span]
        payoffs += [{"preset": name} | row for c in checks for row in payoff_rows(c)]
        warnings += [f"{name}: {text}" for text in interval_warnings(checks)]
    summary = {"presets": presets, "skipped": skipped}
    tables = {
        "comparison": rows,
        "payoffs": payoffs,
        "bonuses": frame(bonuses, ["preset", "profile", "bonus_from", "bonus_to"]),
    }
    return result_of(
        "compare", scenario, summary, tables, warnings, mechanisms_option(mechanisms), parts=parts_of(variants)
    )


def _measurable(scenario: Scenario) -> Scenario:
    return replace(scenario, game=with_slacking(scenario.game))


def _spot_checks(scenario: Scenario) -> dict[float, Scenario]:
    """The yardstick, by its share of gold. A world with no truth has none."""
    tasks = scenario.game.world.tasks
    plain = {f"mechanism.{key}": value for key, value in asdict(PRESETS["spot_check"]).items()}
    amounts = () if scenario.settings.tasks.joint else {max(round(share * tasks), 1) for share in _GOLD_SHARES}
    return {gold / tasks: _measurable(scenario.changed(plain | {"mechanism.gold": gold})) for gold in sorted(amounts)}
