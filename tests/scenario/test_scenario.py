import pickle
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator import InputError, init, list_scenarios, load
from simulator.scenario.errors import SettingError
from simulator.scenario.for_pay import load_for_pay
from simulator.scenario.grid import read_grid
from simulator.scenario.schema import SECTIONS

BOMB = "a: &a [1,1,1,1,1,1,1,1,1,1]\n" + "".join(
    f"{n}: &{n} [{','.join(['*' + p] * 10)}]\n" for p, n in zip("abcdefgh", "bcdefghi", strict=True)
)
REFUSED = [
    ("tasks:\n  priro: 0.7\n", r"line 2: tasks\.priro: unknown key\. Did you mean 'prior'"),
    ("cost: 0.7\n", r"line 1: cost: unknown key\. Did you mean workers\.cost"),
    ("tasks.prior: 0.7\n", r"line 1: .*nest the keys"),
    ("workers:\n  count: 5\n  p_plus: 1.2\n", r"line 3: workers\.p_plus: must be at most 1, not 1\.2"),
    ("workers:\n- name: a\n- name: b\n  p_plus: 20\n", r"line 4: workers\.1\.p_plus: .*write 0\.2"),
    ("workers:\n- {count: 2}\n- {count: 3}\n", r"line 3: .*two groups are named 'all'"),
    ("workers: {count: 3}\nassignment:\n  copies: 4\n", r"line 3: assignment\.copies: .*Lower copies"),
    ("tasks:\n  prior: 0,7\n", r"line 2: tasks\.prior: must be a number.*decimal point"),
    ("tasks:\n  count: true\n", r"line 2: tasks\.count: must be a whole number"),
    ("workers:\n  cost: .nan\n", r"line 2: workers\.cost: must be a finite"),
    ("seed: 1\nname: a\nseed: 2\n", r"line 3: seed: this key is repeated \(first on line 1\)"),
    ("tasks:\n\tprior: 0.7\n", r"line 2: .*not tabs"),
    ("- a\n- b\n", r"key: value"),
    ("name: !!python/name:os.getcwd\n", r"not valid YAML"),
    ("tasks:\n  source: gone.csv\n", r"line 2: tasks\.source: .*gone\.csv: no such file"),
    ("tasks:\n  source: digit\n", r"line 2: tasks\.source: .*Did you mean 'digits'"),
    ("mechanism:\n  preset: dg31\n", r"line 2: mechanism\.preset: .*Did you mean 'dg13'"),
    ("mechanism:\n  score: surrogate\n  reference: blend", r"line 2: mechanism\.score: .*reference: peer"),
    ("mechanism: {preset: audited, score: balanced}", r"mechanism\.score: .*not linear"),
    ("tasks: {classes: 101}", r"tasks\.classes: must be at most 100"),
    ("tasks: {classes: 3, prior: 0.6}", r"tasks\.prior: this is for 2 classes, but the tasks have 3"),
    ("tasks: {classes: 3, prior: [0.5, 0.4, 0.3]}", r"tasks\.prior: these shares sum to 1\.2"),
    ("tasks: {classes: 3}\nworkers: {p_plus: 0.3}", r"line 2: workers\.p_plus: this is for two classes"),
    ("tasks: {classes: 3}\nworkers: {confusion: [[1, 0], [0, 1]]}", r"workers\.confusion: this is for 2 classes"),
    ("workers:\n  confusion:\n  - [1, 0]\n  - [0.3, 0.6]", r"line 4: workers\.confusion\.1: .*sum to 0\.9"),
    ("workers: {confusion: [[1, 0, 0], [0, 1, 0]]}", r"workers\.confusion: must be a square matrix"),
    ("workers: {error: 0.3, p_plus: 0.1}", r"workers\.p_plus: this contradicts error"),
    ("workers: {shirk_error: 0.6}", r"workers\.shirk_error: must be at most 0\.5"),
    ("tasks: {source: digits, classes: 5}", r"tasks\.classes: .*Choose 2 or 10"),
    ("tasks: {classes: 100, count: 600000}", r"tasks\.classes: .*labels × classes is 72,000,000"),
    ("tasks: {classes: 3}\nworkers: [{name: a}, {name: b, plays: uninformative_3}]", r"plays: .*'uninformative_2'"),
    ("equilibrium: {profiles: [relabelled]}", r"needs more than two classes"),
    ("equilibrium: {profiles: [{effort: 0.5, shirk: 0.4}]}", r"profiles\.0: these shares sum to 0\.9"),
    ("equilibrium: {profiles: [{experts: effort}]}", r"names the groups experts, but the free ones are all"),
    ("tasks: {joint: [[0.4, 0.1], [0.1, 0.3]]}", r"tasks\.joint: these shares sum to 0\.9"),
    ("tasks: {joint: [[0.4, 0.1], [0.1, 0.4]]}\nmechanism: {preset: anchored}", r"line 2: .*only peers"),
    ("tasks: {joint: [[0.4, 0.1], [0.1, 0.4]]}\nassignment: {copies: 3}", r"assignment\.copies: .*two workers"),
    ("opponents: {check_unsure: 0.2}", r"opponents\.check_unsure: needs a model"),
    ("mechanism:\n  reference: gold\n", r"line 2: mechanism\.reference: .*gold above 0"),
    ("mechanism:\n  prior: estimate\n", r"line 2: mechanism\.prior: .*copies to 3"),
    ("mechanism: {prior: estimate, orientation: triples}\n", r"not both"),
    ("dynamics:\n  start: {effort: 0.5}\n", r"line 2: dynamics\.start: the shares sum to 0\.5"),
    ("equilibrium:\n  profiles: [shortcut]\n", r"line 2: .*needs a shortcut block"),
    ("presets:\n  dg13: {}\n", r"line 2: presets\.dg13: this is a built-in"),
    ("workers: {count: 1}", r"at least 2"),
    ("workers: {count: 100001}", r"100,000 workers"),
    ("tasks: {count: 9000000}", r"limit of 10,000,000 labels"),
    ("tasks: {count: 1e300}", r"limit of 10,000,000 labels"),
    ("tasks: {features: 200000}", r"limit of 200,000,000 task-feature cells"),
    ("equilibrium: {replications: 1000001}", r"replications: must be at most 1,000,000"),
    ("dynamics: {rounds: 1000001}", r"rounds: must be at most 1,000,000"),
    ("#" * 1_000_001, r"limit of 1 MB"),
    ("a: " + "[" * 5000 + "]" * 5000, r"limit of 20 levels"),
    ("a: &a [*a]", r"limit of 20 levels"),
    (BOMB, r"limit of 100,000 nodes"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=range(len(REFUSED)))
def test_bad_scenarios_name_the_place_and_the_fix(text, message):
    Path("mine.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"mine\.yaml.*{message}"):
        load("mine.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_scenario_reads_the_same_however_it_was_saved(encoding, newline):
    Path("s.yaml").write_text(
        "name: café\nmechanism:\n\xa0\xa0l2: 1e-3\ntasks: {count: 1e3}\n", encoding, newline=newline
    )
    found = load("s.yaml").to_dict()
    assert (found["name"], found["mechanism"]["l2"], found["tasks"]["count"]) == ("café", 0.001, 1000)


@pytest.mark.parametrize("name", list_scenarios())
def test_bundled_scenarios_load_and_ask_a_question(name):
    scenario = load(name)
    assert scenario.name == name
    assert list_scenarios()[name].endswith("?")
    if scenario.settings.sweep:
        grid = read_grid(scenario, None)
        assert len([grid.cell(point) for point in grid.points()]) == len(grid) > 1


def test_the_template_is_the_baseline_with_or_without_its_comments():
    init("baseline.yaml")
    expected = load({"name": "baseline"}).to_dict()
    assert load("baseline.yaml").to_dict() == expected
    Path("baseline.yaml").write_text(re.sub(r"(?m)^  # ", "  ", Path("baseline.yaml").read_text()))
    assert load("baseline.yaml").to_dict() == expected
    with pytest.raises(InputError, match="exists already"):
        init("baseline.yaml")


def test_overrides_reach_all_groups_or_one():
    groups = load("mixed_crowd", ["workers.cost=0.5", "workers.0.cost=0.7", "workers.novices.count=9"]).settings.workers
    assert [(g.cost, g.count) for g in groups] == [(0.7, 5), (0.5, 10), (0.5, 9)]
    with pytest.raises(InputError, match=r"`overrides` workers\.cost: workers\.0\.cost: must be at least 0"):
        load("mixed_crowd", ["workers.cost=-1"])


@pytest.mark.parametrize(
    ("text", "overrides", "place"),
    [
        ("workers: {count: 3}\nassignment:\n  copies: 4\n", [], "mine.yaml, line 3"),
        ("assignment:\n  copies: 2\n", ["assignment.copies=40"], "mine.yaml, `overrides` assignment.copies"),
        ("seed: 2\nmechanism:\n  preset: audited\n  score: balanced\n", [], "mine.yaml, line 4"),
    ],
)
def test_an_error_keeps_its_place_key_and_problem_apart_even_through_a_pickle(text, overrides, place):
    Path("mine.yaml").write_text(text)
    with pytest.raises(SettingError) as raised:
        load("mine.yaml", overrides)
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.place == place
    assert error.args == raised.value.args == (f"{place}: {error.key}: {error.problem}",)


def test_a_key_at_its_default_is_blamed_at_a_related_key_or_else_at_its_section():
    Path("mine.yaml").write_text("seed: 2\ntasks:\n  count: 50\n")
    scenario = load("mine.yaml")
    assert (
        str(scenario.refuse("tasks.classes", "no.", "tasks.prior", "seed")) == "mine.yaml, line 1: tasks.classes: no."
    )
    assert str(scenario.refuse("tasks.classes", "no.")) == "mine.yaml, line 2: tasks.classes: no."
    assert str(scenario.refuse("dynamics.rounds", "no.")) == "mine.yaml: dynamics.rounds: no."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--set", "tasks.prior"], "--set tasks.prior: write KEY=VALUE, such as --set tasks.prior=0.7."),
        (["run", "--set", "tasks.count=0"], "baseline, --set tasks.count: tasks.count: must be at least 1"),
        (["compare", "--mechanisms", "dg31"], "baseline, --mechanisms mechanism.preset: mechanism.preset: 'dg31'"),
        (["sweep", "--vary", "seed=1,1"], "--vary seed: a value is repeated."),
        (["sweep"], "Nothing to vary. Add --vary KEY=a,b,c, or a sweep: block"),
    ],
)
def test_the_command_line_names_the_flag_that_set_a_key(crowdeq, arguments, message):
    command, *flags = arguments
    assert message in " ".join(crowdeq(command, "baseline", *flags).err.split())


def test_pay_reads_a_scenario_without_its_world_and_keeps_only_the_keys_that_bear_on_pay():
    Path("mine.yaml").write_text("tasks: {source: gone.csv}\nmechanism: {preset: dg13}\n")
    scenario = load_for_pay("mine.yaml", ["seed=7"])
    assert scenario.settings.mechanism.score == "dasgupta_ghosh"
    assert scenario.to_yaml("job") == "name: job\nseed: 7\nmechanism:\n  preset: dg13\n"
    with pytest.raises(InputError, match=r"mine\.yaml, `overrides` mechanism\.correction: .*true rates are unknown"):
        load_for_pay("mine.yaml", ["mechanism.correction=oracle"])


def test_a_preset_from_outside_drops_the_files_keys_but_not_those_of_set():
    chosen = load("lopsided_prior", {"mechanism.preset": "dg13"})
    assert chosen.settings.mechanism.score == "dasgupta_ghosh"
    assert "score" in chosen.warnings[0]
    kept = load("lopsided_prior", {"mechanism.score": "balanced", "mechanism.preset": "dg13"}).settings.mechanism
    assert (kept.reference, kept.score) == ("peer", "balanced")


def test_a_tables_path_is_relative_to_its_file_or_for_set_to_the_working_folder():
    Path("sub").mkdir()
    for path, rows in (("sub/t.csv", 3), ("t.csv", 5)):
        Path(path).write_text("task,x,label\n" + "".join(f"t{i},{i},{i % 2}\n" for i in range(rows)))
    Path("sub/s.yaml").write_text("tasks: {source: t.csv}")
    assert load("sub/s.yaml").settings.tasks.count == 3
    assert load("sub/s.yaml", ["tasks.source=t.csv"]).settings.tasks.count == 5


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"workers.p_plus": 0.9}, "no better than a guess even with effort"),
        ({"workers.count": 2}, "two workers"),
        ({"assignment.overlap": 0}, "no overlap"),
    ],
)
def test_doubtful_designs_are_legal_and_warned_of(changes, warning):
    assert warning in " ".join(load("baseline", changes).warnings)


def test_quoted_numbers_and_names_in_capitals_mean_what_they_say():
    typed = {
        "tasks": {"count": "500", "prior": "0.7"},
        "mechanism": {"preset": "ANCHORED", "bonus": "1e-1", "prior": "0.5"},
    }
    meant = {"tasks": {"count": 500, "prior": 0.7}, "mechanism": {"preset": "anchored", "bonus": 0.1, "prior": 0.5}}
    assert load(typed, {"dynamics.rule": "Hedge"}).to_dict() == load(meant, {"dynamics.rule": "hedge"}).to_dict()


def test_two_classes_may_be_written_as_many_are():
    plain = load({"tasks": {"prior": 0.7}, "workers": {"p_plus": 0.25, "p_minus": 0.125}}).game
    listed = load({"tasks": {"prior": [0.3, 0.7]}, "workers": {"confusion": [[0.875, 0.125], [0.25, 0.75]]}}).game
    assert listed.groups[0].confusion.tolist() == plain.groups[0].confusion.tolist()
    assert listed.world.source.prior == pytest.approx(plain.world.source.prior)
    assert load({"workers": {"error": 0.3}}).to_dict()["workers"][0]["p_minus"] == pytest.approx(0.3)


def test_the_defaults_beyond_two_classes():
    found = load({"tasks": {"classes": 4}})
    group, constants = found.game.groups[0], [f"uninformative_{k}" for k in range(4)]
    assert (group.confusion[1].tolist(), group.glance[1].tolist()) == (
        [pytest.approx(0.05), 0.85, pytest.approx(0.05), pytest.approx(0.05)],
        [0.25] * 4,
    )
    assert found.to_dict()["tasks"]["prior"] == [0.25] * 4
    assert found.game.deviations == ["effort", "shirk", "permuted", *constants, "relabelled"]
    assert [profile.name for profile in found.profiles] == found.game.deviations[:-1]


@pytest.mark.parametrize(
    "name",
    [
        *list_scenarios(),
        {"tasks": {"classes": 3}},
        {"workers": {"error": 0.2}},
        {"tasks": {"joint": [[0.4, 0.1], [0.1, 0.4]]}},
    ],
)
def test_every_effective_setting_loads_back_as_it_is(name):
    settings = load(name).to_dict()
    assert load(settings).to_dict() == settings


def test_vary_takes_lists_names_and_ranges():
    given = ["workers.cost=linspace(0,0.3,4)", "tasks.count=logspace(2,3,2)", "mechanism.preset=dg13, ssr"]
    expected = {"workers.cost": [0, 0.1, 0.2, 0.3], "tasks.count": [100, 1000], "mechanism.preset": ["dg13", "ssr"]}
    assert read_grid(load(), given).axes == expected
    assert read_grid(load(), "tasks.count=logspace(2,3,3)").axes == {"tasks.count": [100, 316, 1000]}
    for values, message in (("0,0.0", "repeated"), ("0.1,0.100000000001", "repeated"), ("range(0,1)", "linspace")):
        with pytest.raises(InputError, match=message):
            read_grid(load(), f"workers.cost={values}")
    with pytest.raises(InputError, match="limit of 1,000,000 sweep cells"):
        read_grid(load(), ["seed=linspace(1,2000,2000)", "workers.cost=linspace(0,1,2000)"])


KEYS = [f"{section}.{key}" for section, model in SECTIONS.items() for key in model.model_fields]
PIECES = [
    *"[]{},:.=-*&!|>'\"#?% \n\t0159",
    "1e9",
    "e999",
    "null",
    "true",
    "effort",
    "linspace(",
    "logspace(",
    ")",
    "nan",
    "!!int ",
    "2026-13-45",
    "\0",
    "é",
    "<<",
]
noise = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
keys = st.sampled_from([*KEYS, *SECTIONS, "name", "seed", "sweep", "workers.0", "workers.9.cost", "seed.x"]) | noise


@settings(max_examples=700)
@given(keys, noise)
def test_any_set_or_vary_is_accepted_or_refused_by_name(key, value):
    with suppress(InputError):
        assert load("baseline", [f"{key}={value}"]).to_yaml()
    with suppress(InputError):
        grid = read_grid(load(), [f"{key}={value}"])
        assert grid.cell(next(grid.points())).name
