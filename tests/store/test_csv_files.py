import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simulator.store import csv_files
from simulator.store.csv_files import from_csv, needs_guard, to_csv
from simulator.store.result import new_result

IDS = ["=1+1", "'=quoted", "@x", "-a", "+a", "\tx", "-1", "007", "NA", 'a,"b"', "x;=y", "two\nlines", "标注"]


def test_floats_are_written_as_python_writes_eight_digits():
    rng = np.random.default_rng(0)
    powers = 10.0 ** np.arange(-12, 13)
    ties = (rng.integers(10**7, 10**8, 20_000) + 0.5) / 10.0 ** rng.integers(0, 13, 20_000)
    spread = rng.standard_normal(50_000) * rng.choice(powers, 50_000)
    edges = [np.nextafter(powers, 0), powers, np.nextafter(powers, np.inf), powers * 0.999999996, powers * 0.99999999]
    values = np.concatenate([ties, spread, *edges, [0.0, np.inf, -np.inf, 5e-324, 1.7e308]])
    assert to_csv(pd.DataFrame({"x": values})).splitlines() == ["x", *(f"{value:.8g}" for value in values)]


def test_each_kind_of_column_is_written_whole_across_blocks(monkeypatch):
    monkeypatch.setattr(csv_files, "_BLOCK", 2)
    table = pd.DataFrame(
        {"id": ["a;b", None, "-c"], "n": [1, -2, 3], "x": [np.nan, np.nan, -0.0], "pay": [1234567.891, np.nan, 2]}
    ).assign(ok=[True, False, True])
    table.attrs["money"] = ["pay"]
    assert to_csv(table) == 'id,n,x,pay,ok\n"a;b",1,,1234567.89,true\n,-2,,,false\n\'-c,3,0,2.00,true\n'
    assert to_csv(table[:0]) == "id,n,x,pay,ok\n"
    assert to_csv(table[:0], header=False) == ""


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_of_any_dtype_survives_a_round_trip(dtype):
    table = pd.DataFrame({"id": pd.Series([*IDS, None], dtype=dtype), "x": -1 / 3})
    Path("t.csv").write_bytes(to_csv(table).encode())
    assert to_csv(table).splitlines()[1:9:6] == ["'=1+1,-0.33333333", "-1,-0.33333333"]
    text_columns = new_result("pay", "job", {}, {"t": table}, {}).summary["tables"]["t"]
    assert from_csv(Path("t.csv"), text_columns)["id"].fillna("none").tolist() == [*IDS, "none"]


@pytest.mark.parametrize("dtype", [object, "string", "category"])
@pytest.mark.parametrize(("text", "written"), [("=A1", "'=A1"), ("a,b", '"a,b"'), ("a -b", "a -b")])
def test_one_special_text_among_plain_ones_is_found(text, written, dtype):
    assert to_csv(pd.DataFrame({"id": pd.Series(["1", text, "z"], dtype=dtype)})) == f"id\n1\n{written}\nz\n"


def test_the_guard_changes_just_the_ids_that_it_says_and_can_be_turned_off():
    def written(**options):
        return [row[0] for row in csv.reader(io.StringIO(to_csv(pd.DataFrame({"id": IDS}), False, **options)))]

    assert list(filter(needs_guard, IDS)) == IDS[:6]
    assert written() == ["'" + text for text in IDS[:6]] + IDS[6:]
    assert written(guard=False) == IDS
