"""No sentence of the answer of `equilibria` may contradict the tables beside it."""

import re

import numpy as np

import simulator
from simulator.report.words import story_of

TINY = {"tasks": {"count": 60, "features": 1}, "assignment.overlap": 1, "workers.count": 2}
CHOICES = {
    "mechanism.preset": ["output_agreement", "dg13", "shared_gold"],
    "mechanism.bonus": [0.1, 0.4, 2],
    "mechanism.base": [0, 0, -5],
    "workers.outside_option": [None, None, 0.2],
    "equilibrium.replications": [4, 16],
    "equilibrium.tolerance": [0.05, 0.5],
}


def count_before(words, text):
    found = re.search(rf"(\d+) {words}", text)
    return int(found[1]) if found else 0


def check_the_tally(said, pure, mixed):
    holding_mixes = mixed.query("verdict == 'holds'")
    assert count_before("pure", said) == (pure["verdict"] == "holds").sum()
    assert count_before("stable mixed", said) == holding_mixes["stable"].sum()
    assert count_before("unstable mixed", said) == len(holding_mixes) - holding_mixes["stable"].sum()
    assert count_before("candidate", said) == [*pure["verdict"], *mixed["verdict"]].count("inconclusive")


def check_what_is_said_of_effort(said, pure, mixed):
    effort = list(pure.query("count_effort == 2")["verdict"])
    rivals = [*pure.query("count_effort < 2")["verdict"], *mixed.query("stable == True")["verdict"]]
    assert ("effort is not an equilibrium" in said) == (effort == [])
    assert ("but not the only one" in said) == (effort == ["holds"] and "holds" in rivals)
    assert (", effort is the only equilibrium" in said) == (effort == ["holds"] and not rivals)


def test_no_sentence_contradicts_the_tables():
    everything_said = ""
    for seed in range(14):
        rng = np.random.default_rng(seed)
        drawn = {key: values[rng.integers(len(values))] for key, values in CHOICES.items()}
        result = simulator.equilibria(simulator.load({"seed": seed}, TINY | drawn), jobs=1)
        story = story_of(result)
        said = " ".join(story.answer)
        pure = result.tables["equilibria"]
        mixed = result.tables["mixed"]
        check_the_tally(said, pure, mixed)
        check_what_is_said_of_effort(said, pure, mixed)
        assert "Checked against 5 strategies, which ignore the tasks' features" in said
        assert not any(row["verdict"] != "holds" and ", stable" in row["kind"] for row in story.table)
        if drawn["workers.outside_option"] is not None:
            assert all(
                utility > 0.1 for table in (pure, mixed) for utility in table.query("verdict == 'holds'").utility
            )
        elif drawn["mechanism.base"] and len(pure):
            assert "negative utility" in " ".join(result.summary["warnings"])
        everything_said += said

    # The scenarios must reach every kind of sentence, or the checks above prove nothing.
    kinds = ["is not an", "not the only one", "is the only", "unstable mixed", "inconclusive", "leaving the job"]
    assert [kind for kind in kinds if kind not in everything_said] == []


def test_a_long_search_is_announced_in_a_pipe_with_a_smaller_game_that_runs(crowdeq, monkeypatch):
    flags = ["--set", "workers.count=4", "--set", "tasks.count=80", "--set", "mechanism.preset=dg13"]
    command = ["equilibria", "baseline", *flags, "--set", "equilibrium.replications=2", "--jobs", 1, "--no-plots"]
    monkeypatch.setattr("simulator.studies.equilibria.notice.seconds_to_search", lambda game, exhaustive: 1200)
    announced = crowdeq(*command, "--out", "long").err
    assert "roughly 20 minutes" in announced
    smaller = re.findall(r"--set \S+\d", announced)
    assert smaller[0] == "--set workers.count=3"

    monkeypatch.setattr("simulator.studies.equilibria.notice.seconds_to_search", lambda game, exhaustive: 20)
    quiet = crowdeq(*command, *" ".join(smaller).split(), "--out", "short")
    assert (quiet.status, "minutes" in quiet.err) == (0, False)
