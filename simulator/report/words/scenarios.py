"""The answers of run, compare, claims and basins."""

from typing import Any

from simulator.report.words.phrases import Story, cell, counted, doing, series, short
from simulator.store.result import Result


def run(result: Result) -> Story:
    summary = result.summary
    profiles = summary["profiles"]
    sentences = [_effort(summary)]
    if others := [doing(name) for name, found in profiles.items() if name != "effort" and found["verdict"] == "holds"]:
        ending = "is one too" if summary["effort"]["verdict"] == "holds" else "is an equilibrium"
        sentences.append(f"Everyone {series(others, 'or')} {ending}.")
    if summary["dynamics"]["outcome"] != "skipped":
        sentences.append(_dynamics(summary))
    price = "No bonus is shown to buy effort."
    if summary["min_bonus"] is not None:
        price = (
            f"The least bonus that buys effort is {cell(summary['min_bonus'])}, "
            f"or {cell(summary['min_pay'])} a label in pay that is never negative."
        )
    table = [
        {
            "everyone plays": short(name),
            "verdict": found["verdict"],
            "best reply": short(found["best_response"]),
            "gain by leaving": f"{found['best_gain']:+.3f}",
            "machine accuracy": found["machine_accuracy"],
        }
        for name, found in profiles.items()
    ]
    notes = [
        f"{short(name)} is too close to call. About {found['replications_needed']:,} replications would settle it "
        "(equilibrium.replications)."
        for name, found in profiles.items()
        if found["replications_needed"]
    ]
    return Story([" ".join(sentences), price], table, notes)


def _effort(summary: dict[str, Any]) -> str:
    effort, critical, groups = summary["effort"], summary["critical_cost"], summary["groups"]
    limits = f"{cell(critical, 2)} a label"
    if 1 < len(groups) <= 5:
        limits = series(f"{cell(group['critical_cost'], 2)} a label for {name}" for name, group in groups.items())
    if effort["verdict"] == "holds":
        return (
            f"Effort is an equilibrium while it costs less than {limits}."
            if critical > 0
            else "Effort is only just an equilibrium: it ties with the best deviation."
        )
    if effort["verdict"] == "inconclusive":
        return f"Whether effort is an equilibrium is too close to call: it breaks even near {limits}."
    text = (
        f"Effort is not an equilibrium: a worker gains {cell(effort['best_gain'], 2)} a label "
        f"by {doing(effort['best_response'])}."
    )
    if critical <= 0 or effort["best_response"] == "permuted":
        return f"{text} It would not be one even if it cost nothing."
    return f"{text} It would be one at a cost below {limits}."


def _dynamics(summary: dict[str, Any]) -> str:
    settings, found = summary["settings"]["dynamics"], summary["dynamics"]
    start = f"From {settings['start'].get('effort', 0):.0%} effort, {settings['rule'].replace('_', ' ')}"
    mix = series(f"{share:.0%} {doing(name)}" for name, share in found["final"].items() if share)
    if found["outcome"] == "converged":
        place = "effort" if found["end"] == "effort" and found["final"]["effort"] == 1 else mix
        return (
            f"{start} reaches {place} in {counted(found['rounds_to_end'], 'round')}."
            if found["rounds_to_end"]
            else f"{start} stays at {place}."
        )
    state = "goes round in a cycle" if found["outcome"] == "cycle" else "has not settled"
    return f"{start} {state} after {counted(settings['rounds'], 'round')}, with {mix}."


def compare(result: Result) -> Story:
    rows = result.tables["comparison"].sort_values("min_pay", kind="stable").to_dict("records")
    verdicts = {
        row["preset"]: {k.removeprefix("verdict_"): v for k, v in row.items() if k.startswith("verdict_")}
        for row in rows
    }
    rivals = {
        preset: {p: v for p, v in found.items() if p != "effort" and v != "fails"} for preset, found in verdicts.items()
    }
    buying = [row for row in rows if row["min_pay"] == row["min_pay"]]
    sentences = [f"Effort can be bought under {len(buying)} of {counted(len(rows), 'mechanism')}."]
    if buying:
        steadiest = min(buying, key=lambda row: row["pay_spread"])
        sentences.append(
            f"The cheapest is {buying[0]['preset']} at {cell(buying[0]['min_pay'])} a label; "
            f"pay is steadiest under {steadiest['preset']}."
        )
    if buying and set(verdicts[rows[0]["preset"]]) - {"effort"}:
        only = [row["preset"] for row in buying if not rivals[row["preset"]]]
        sentences.append(
            f"Every other profile checked fails under {series(only)}."
            if only
            else "Under none are all the other profiles shown to fail."
        )
    table = [
        {"preset": row["preset"], "least pay": row["min_pay"], "spread": row["pay_spread"]}
        | {"leak": f"{row['leak_bits']:.3f}".replace("nan", "–"), "gold": row["gold"]}
        | {
            "equilibria": ", ".join(
                short(p) + "?" * (v != "holds") for p, v in verdicts[row["preset"]].items() if v != "fails"
            )
            or "none"
        }
        for row in rows
    ]
    note = (
        f"Pay is per label, at {cell(rows[0]['labels_per_task'])} labels a task, and leak is in bits. "
        "Equilibria are judged at twice the least bonus; ? marks one too close to call."
    )
    return Story([" ".join(sentences)], table, [note])


def claims(result: Result) -> Story:
    answer, table = [], result.tables["claims"]
    for preset, rows in table.groupby("preset", sort=False):
        named = {
            v: [c.replace("_", " ") for c in rows["claim"][rows["verdict"] == v]]
            for v in ("supported", "refuted", "inconclusive")
        }
        text = f"Under {preset}, {len(named.pop('supported'))} of the {len(rows)} claims are supported."
        answer.append(
            " ".join(
                [text, *(f"{verdict.capitalize()}: {'; '.join(names)}." for verdict, names in named.items() if names)]
            )
        )
    shown = ["claim", "verdict", "evidence"] if len(answer) == 1 else ["preset", "claim", "verdict", "evidence"]
    note = "The talk leaves details open, so each verdict is about the mechanism as rebuilt here, on this scenario."
    return Story(answer, table[shown].assign(claim=table["claim"].str.replace("_", " ")).to_dict("records"), [note])


def basins(result: Result) -> Story:
    summary, answer, ends = result.summary, [], result.tables["ends"]
    for preset, found in summary["presets"].items():
        effort = ends[(ends["preset"] == preset) & (ends["end"] == "effort")].iloc[0]
        sentences = [
            f"Under {preset}, {effort['share']:.0%} of {counted(summary['starts'], 'random start')} end in effort "
            f"({effort['share_low']:.0%} to {effort['share_high']:.0%})."
        ]
        if mixed := list(found["mixed_ends"].items()):
            names = [f"{' with '.join(map(short, name.split(' + ')))} ({count})" for name, count in mixed[:4]]
            sentences.append(f"Mixed ends: {'; '.join(names)}{'; and others' * (len(mixed) > 4)}.")
        if unsettled := summary["starts"] - found["outcomes"].get("converged", 0):
            sentences.append(f"{unsettled} had not converged.")
        share = found["tipping"]["shirk"]["share"]
        sentences.append(
            "No share of effort pulls in workers who shirk." if share is None
            else "Workers who shirk turn to effort even when nobody else makes one." if share == 0
            else f"With {share:.0%} of workers making an effort, those who shirk are pulled in."
        )  # fmt: skip
        coalition = found["coalition"]
        sentences.append(
            f"A coalition of {coalition['size']} of {summary['free_workers']} gains "
            f"{cell(coalition['gain'], 2)} a label by {doing(coalition['strategy'])}."
            if coalition
            else "No coalition is shown to gain by leaving effort."
        )
        answer.append(" ".join(sentences))
    table = [
        {
            "preset": row["preset"],
            "end": short(row["end"]),
            "share": f"{row['share']:.0%}",
            "interval": f"{row['share_low']:.0%} to {row['share_high']:.0%}",
        }
        for row in ends[ends["starts"] > 0].to_dict("records")
    ]
    return Story(answer, table)
