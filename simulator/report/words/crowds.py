"""The answers of pay, fit and design."""

from typing import Any

from simulator.report.words.phrases import Story, cell, counted, series
from simulator.store.result import Result

_ENDS = 5  # workers shown from each end of the ranking
_PRIOR = {"given": "as given", "estimated": "estimated from triples", "gold": "taken from gold"}


def _intake(summary: dict[str, Any]) -> list[str]:
    dropped = [f"{count:,} {reason.replace('_', ' ')}" for reason, count in summary["dropped"].items() if count]
    return [*summary["notes"], *[f"Answers dropped: {series(dropped)}."] * bool(dropped)]


def pay(result: Result) -> Story:
    summary = result.summary
    counts, money = summary["counts"], summary["money"]
    answer = [
        f"{counted(counts['workers'], 'worker')} gave {counted(counts['labels'], 'label')} on "
        f"{counted(counts['tasks'], 'task')}. "
        f"Under {summary['settings']['mechanism']['preset']}, their mean score is {cell(summary['mean_score'])}; "
        f"a constant answer would get {cell(summary['constant_score'])}.",
        _money(money, summary["withheld"]),
        f"The share of '{summary['positive']}' tasks is {cell(summary['prior'], 2)}, "
        f"{_PRIOR[summary['prior_source']]}.",
    ]
    if summary["p_plus"] is not None:
        answer[-1] += f" The crowd misses {summary['p_plus']:.0%} of those and {summary['p_minus']:.0%} of the others."
    if checked := summary["calibration"]:
        answer[-1] += (
            f" On {counted(counts['gold'], 'gold task')}, {checked['accuracy']:.1%} of the "
            "best answers are right, and their "
            f"probabilities are off by {checked['error']:.2f} on average (Brier score {checked['brier']:.3f})."
        )
    notes = _intake(summary)
    if summary["few_labels"]:
        notes.append(
            f"The crowd's mean score goes to {counted(summary['few_labels'], 'worker')} with fewer than "
            f"{summary['min_labels']} scorable labels; payments.csv marks them."
        )
    ranked = result.tables["payments"].sort_values("score", ascending=False, kind="stable").to_dict("records")
    if len(ranked) > 2 * _ENDS:
        ranked = ranked[:_ENDS] + ranked[-_ENDS:]
        notes.append(f"The table shows the {_ENDS} highest and lowest scores.")
    table = [
        {"worker": row["worker"], "labels": row["labels"], "score": f"{row['score']:.3f}"}
        | {"interval": "few labels" if row["few_labels"] else f"{row['score_low']:.2f} to {row['score_high']:.2f}"}
        | {"constant answer": f"{max(row['always_positive'], row['always_negative']):.3f}"}
        | ({"pay": f"{row['pay']:,.2f}"} if money else {})
        for row in ranked
    ]
    return Story(answer, table, notes)


def _money(money: dict[str, Any] | None, withheld: bool) -> str:
    if withheld:
        return "No money was written, for the reason in the warnings. Pass --force to pay by these scores anyway."
    if money is None:
        return "No money was asked for: give --bonus or --budget."
    fees = f" plus {money['fee_cents'] / 100:,.2f} in fees" if money["fee"] else ""
    text = (
        f"Bonuses come to {money['total_cents'] / 100:,.2f}{fees}, at "
        f"{cell(money['bonus'])} a label for each unit of score."
    )
    if money["budget"] is not None:
        text += " The budget set that bonus, and a different bonus is a different incentive."
    return f"{text} Nothing has been sent."


def fit(result: Result) -> Story:
    summary = result.summary
    tasks, assignment = summary["settings"]["tasks"], summary["settings"]["assignment"]
    groups = [
        f"{g['count']} {g['name']} (p₊ {g['p_plus']:.2f}, p₋ {g['p_minus']:.2f})"
        for g in summary["settings"]["workers"]
    ]
    answer = [
        f"fitted.yaml imitates this crowd with {counted(tasks['count'], 'task')} of "
        f"prior {cell(tasks['prior'], 2)} and "
        f"predictability {cell(tasks['predictability'], 2)}, {assignment['overlap']:.0%} of them "
        f"labelled {assignment['copies']} times.",
        f"Workers: {series(groups)}. Give the file to crowdeq run, compare, sweep or design.",
    ]
    note = (
        "The fit aims at the shares of positive labels and of agreeing pairs. "
        "Unanimity and the spread are checks on it."
    )
    return Story(answer, result.tables["agreement"].to_dict("records"), [*_intake(summary), note])


def design(result: Result) -> Story:
    summary = result.summary
    winner, target = summary["winner"], f"{summary['accuracy'] * 100:g}%"
    if winner is None:
        reasons = result.tables["rejected"]["reason"]
        cause = f"The most accurate plan tried reaches {summary['best_accuracy']:.1%}."
        if len(others := reasons[~reasons.str.contains("accurate enough")]):
            cause += f" Of the plans that are accurate enough, most fall because {others.mode().iloc[0]}."
        return Story(
            [
                f"No plan reaches {target} accuracy with effort as "
                f"{'the only' if summary['unique'] else 'an'} equilibrium. {cause}"
            ]
        )
    shared = (
        f"{winner['overlap']:.0%} of tasks labelled {winner['copies']} times"
        if winner["labels_per_task"] > 1
        else "each task labelled once"
    )
    gold = f" and {counted(winner['gold'], 'gold task')}" if winner["gold"] else ""
    answer = [
        f"The cheapest plan that reaches {target} is {winner['preset']}, with {shared}{gold}. It costs "
        f"{cell(winner['cost_per_task'])} a task, or {winner['cost']:,.2f} a batch. On "
        "fresh random numbers, effort holds"
        f"{', every other profile fails' * summary['unique']} and "
        f"{summary['confirmation']['accuracy']:.1%} of answers are right.",
        "Tell the workers beforehand, since an unannounced bonus buys no effort:",
        " ".join(result.texts["rule.txt"].splitlines()),
    ]
    names = {
        "preset": "preset",
        "overlap": "overlap",
        "copies": "copies",
        "gold": "gold",
        "bonus": "bonus",
        "accuracy": "accuracy",
        "cost_per_task": "cost a task",
    }
    table = result.tables["designs"].head(6)[list(names)].rename(columns=names).to_dict("records")
    return Story(
        answer, table, [] if summary["unique"] else ["Other equilibria may remain; --unique rules out the pure ones."]
    )
