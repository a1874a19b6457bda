import re
import shlex

import pandas as pd
import pytest

import simulator
from simulator.cli.flags import as_flag
from simulator.spelling import command_line, option, options_spelled
from tests.support import ROOT


@pytest.mark.parametrize(
    ("arguments", "in_python", "in_a_shell"),
    [
        (("min_labels",), "`min_labels`", "--min-labels"),
        (("min_labels", 0), "min_labels=0", "--min-labels 0"),
        (("wide", True), "wide=True", "--wide"),
        (("label", "Which is safer"), "label='Which is safer'", '--label "Which is safer"'),
        (("label", "$5"), "label='$5'", "--label '$5'"),
        (("overrides", ["a=1", "b=2"]), "overrides=['a=1', 'b=2']", "--set a=1 --set b=2"),
    ],
)
def test_an_option_is_spelled_as_its_reader_would_type_it(arguments, in_python, in_a_shell):
    with options_spelled(as_flag):
        assert option(*arguments) == in_a_shell
    assert option(*arguments) == in_python


def test_a_command_line_leaves_out_what_is_off_and_keeps_a_zero():
    line = command_line("pay", ["my labels.csv"], {"bonus": 0, "force": False, "wage": None, "skip": ["not sure"]})
    assert shlex.split(line) == ["crowdeq", "pay", "my labels.csv", "--bonus", "0", "--skip", "not sure"]


def test_one_refusal_names_a_keyword_in_python_and_a_flag_in_a_shell(crowdeq):
    pd.DataFrame({"task": [1], "worker": ["ann"], "label": [1]}).to_csv("labels.csv", index=False)
    assert "Name them with --texts." in crowdeq("pay", "labels.csv", "--embed", "model").err
    with pytest.raises(simulator.InputError, match="Name them with `texts`"):
        simulator.pay("labels.csv", embed="model")


def test_only_the_command_line_spells_a_flag():
    package = ROOT / "simulator"
    sources = [path for path in package.rglob("*.py") if package / "cli" not in path.parents]
    assert len(sources) > 100
    assert [path.name for path in sources if re.search(r"(?<![\w-])--[a-z]{2}", path.read_text("utf-8"))] == []
