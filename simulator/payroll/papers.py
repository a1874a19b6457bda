"""All that a run of `pay` hands over, put together."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from simulator.answers.best import answers_for, best_answers
from simulator.answers.blocklist import blocklist
from simulator.answers.copying import find_copiers
from simulator.arrays import Floats
from simulator.payroll.audit import Audit
from simulator.payroll.cautions import cautions, copiers
from simulator.payroll.doubts import doubts
from simulator.payroll.hours import hourly
from simulator.payroll.ledger import Ledger
from simulator.payroll.money import Purse
from simulator.payroll.rule import PayRule
from simulator.payroll.scoring import Scoring, score
from simulator.payroll.statements import statements
from simulator.payroll.uploads import platform_of, upload_files
from simulator.payroll.weeks import Dues, dues
from simulator.payroll.workers import crowd_means, worker_table
from simulator.scenario.schema import Settings
from simulator.store.frames import confusion_table
from simulator.tables.crowd.reading import Crowd
from simulator.world.randomness import Purpose, stream

_FLAGS = np.array(["", "copies_model", "copies_worker", "copies_model copies_worker"], dtype=object)


@dataclass
class Papers:
    summary: dict[str, Any]
    warnings: list[str]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)


def papers_for(crowd: Crowd, rule: PayRule, settings: Settings, purse: Purse, ledger: Ledger | None) -> Papers:
    """Gives the ledger its entry, if money is written."""
    owed, rng = dues(crowd, ledger), stream(settings.seed, Purpose.MECHANISM)
    papers = Papers(_intake(crowd) | _beliefs(rule), [*crowd.warnings, *owed.warnings])
    audit = Audit(crowd, settings.seed) if rule.mechanism.reference.audits else None
    # These come first, so that their memory is free again before the scores take theirs.
    quality = _quality(crowd, rule, settings.seed)
    copying = find_copiers(crowd.labels, None if crowd.model is None else crowd.model.answer)
    scoring = score(crowd, rule, owed.unpaid, audit, rng)
    if audit is not None and audit.waiting:
        papers.summary |= {"money": None, "withheld": purse.wanted}
    else:
        workers = worker_table(scoring, settings.equilibrium.confidence, rng)
        workers["flags"] = _FLAGS[copying.of_model + 2 * copying.of_worker]
        papers.tables |= {"payments": workers, "references": scoring.table()} | quality.tables
        papers.summary |= quality.summary
        papers.warnings += quality.warnings + copiers(workers, copying)
        _add_money(papers, scoring, rule, owed, purse)
        if ledger is not None:
            _add_ledger(papers, owed, ledger)
    papers.warnings += rule.prior.warnings
    if audit is not None:
        papers.summary["audit"], papers.tables["audit"] = audit.counts(), audit.table()
        papers.warnings += audit.warnings()
    return papers


def _quality(crowd: Crowd, rule: PayRule, seed: int) -> Papers:
    """What the labels say of tasks and workers. None of it moves any money."""
    answers = answers_for(crowd, rule.mechanism, stream(seed, Purpose.MECHANISM, 1))
    tables, summary, warnings = best_answers(crowd, answers)
    tables["blocklist"] = blocklist(crowd, answers)
    if rule.prior.overall.informative[0] and crowd.labels.classes > 2:
        tables["confusion"] = confusion_table(rule.prior.overall.confusion[0], crowd.classes.names)
    return Papers(summary, warnings, tables)


def _add_money(papers: Papers, scoring: Scoring, rule: PayRule, owed: Dues, purse: Purse) -> None:
    workers, settled, mechanism, overall = (
        papers.tables["payments"],
        scoring.settled,
        rule.mechanism,
        rule.prior.overall,
    )
    means = crowd_means(workers, settled)
    doubted = doubts(mechanism, settled, bool(overall.informative[0]), **means)
    withheld, money = purse.wanted and bool(doubted) and not purse.force, None
    papers.warnings = doubted + papers.warnings + cautions(workers, scoring, mechanism, bool(overall.permuted[0]))
    if purse.wanted and not withheld:
        workers["pay"], money = purse.share_out(owed.per_worker * settled.points)
        files, warnings = upload_files(workers, owed)
        papers.texts |= files | statements(workers, scoring, owed, mechanism, money.bonus)
        papers.warnings += warnings
    promised = np.maximum(rule.contract.pay(settled.lowest), 0)
    fixed = promised if purse.fixed_pay is None else np.full_like(promised, purse.fixed_pay)
    time = hourly(workers, owed, fixed, purse.wage)
    for name, column in time.columns.items():
        workers[name] = column
    workers.attrs["money"] = ["pay", "pay_per_hour", "paid_before"]
    papers.warnings += time.warnings
    papers.summary |= means | {
        "few_labels": int(settled.few.sum()),
        "min_labels": rule.contract.min_labels,
        "few_labels_get": rule.contract.few_labels,
        "money": money and asdict(money),
        "withheld": withheld,
        "pay_per_hour": time.summary,
    }


def _add_ledger(papers: Papers, owed: Dues, ledger: Ledger) -> None:
    workers, money = papers.tables["payments"], papers.summary["money"]
    workers["new_labels"], workers["paid_before"] = owed.per_worker.astype(int), owed.paid_before.round(2)
    if money and money["total_cents"]:
        ledger.entry = owed.entry(workers["pay"].to_numpy())
    papers.summary["ledger"] = {
        "file": str(ledger.path),
        "run": ledger.next_run if len(ledger.entry) else None,
        "new_labels": int(owed.unpaid.sum()),
        "last": owed.last,
    }


def _intake(crowd: Crowd) -> dict[str, Any]:
    return {
        "positive": crowd.classes.names[1] if crowd.labels.classes == 2 else None,
        "classes": list(crowd.classes.names),
        "class_counts": crowd.class_counts,
        "counts": crowd.counts(),
        "platform": platform_of(crowd),
        "labels_digest": crowd.digest,
        "dropped": crowd.dropped,
        "notes": crowd.notes,
    }


def _beliefs(rule: PayRule) -> dict[str, Any]:
    prior, confusion = rule.prior, rule.prior.overall.confusion[0]
    has_rates = len(confusion) == 2 and prior.overall.informative[0]

    def written(shares: Floats | None) -> Any:
        return shares[1] if shares is not None and len(shares) == 2 else shares

    low, high = prior.interval or (None, None)
    return {
        "prior": written(prior.overall.prior[0]),
        "prior_low": written(low),
        "prior_high": written(high),
        "prior_source": prior.source,
        "prior_parts": {source: written(shares) for source, shares in prior.parts.items()},
        "p_plus": confusion[1, 0] if has_rates else None,
        "p_minus": confusion[0, 1] if has_rates else None,
    }
