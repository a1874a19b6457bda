"""One run of the payroll, from a crowd to its payment. The package's docstring walks through these steps."""

from dataclasses import dataclass

from simulator.payroll.audit import Audit, tasks_to_audit
from simulator.payroll.ledger.book import Ledger
from simulator.payroll.money import MoneyOptions
from simulator.payroll.new_labels import NewLabels, all_new, find_new_labels
from simulator.payroll.payment import Payment, pay_for
from simulator.payroll.quality import Quality, judge_quality
from simulator.payroll.rule import PayRule, RuleOptions, rule_for
from simulator.payroll.scale import on_scale
from simulator.payroll.scores import CheckedScores, check_scores
from simulator.payroll.scoring import score
from simulator.tables.crowd.reading import Crowd
from simulator.world.randomness import Purpose, stream


@dataclass(frozen=True)
class AwaitingAudit:
    """A run that has drawn tasks for an expert, and can score nobody until it is given their truth."""

    crowd: Crowd
    rule: PayRule
    new_labels: NewLabels
    ledger: Ledger | None
    audit: Audit
    withheld: bool  # whether money was asked for


@dataclass(frozen=True)
class ScoredRun:
    crowd: Crowd
    rule: PayRule
    new_labels: NewLabels
    audit: Audit | None  # None unless the rule audits
    scores: CheckedScores
    payment: Payment
    quality: Quality


PayRun = AwaitingAudit | ScoredRun


def run_payroll(crowd: Crowd, rule_options: RuleOptions, money_options: MoneyOptions, ledger: Ledger | None) -> PayRun:
    crowd = on_scale(crowd, rule_options.order)
    settings = rule_options.scenario.settings
    rule = rule_for(crowd, rule_options)
    new_labels = find_new_labels(crowd, ledger, money_options)
    scored = all_new(crowd) if money_options.top_up else new_labels
    # The answers are found before the scores, so that their memory is free again when the scores need it.
    quality = judge_quality(
        crowd,
        rule.mechanism,
        settings.seed,
        ordered=rule.ordered,
        subjective=rule.subjective,
        assignment=settings.assignment,
    )

    audit = None
    if rule.mechanism.reference.audits:
        audit = Audit(crowd, settings.seed, tasks_to_audit(scored, rule.contract.min_labels))
    rng = stream(settings.seed, Purpose.MECHANISM)
    scoring = score(crowd, rule, scored.is_new, audit, rng)
    if audit is not None and audit.waiting:
        return AwaitingAudit(crowd, rule, new_labels, ledger, audit, withheld=money_options.asks_for_money)

    scores = check_scores(scoring, settings.equilibrium.confidence, rng)
    payment = pay_for(new_labels, scored, scores, money_options, ledger)
    return ScoredRun(crowd, rule, new_labels, audit, scores, payment, quality)
