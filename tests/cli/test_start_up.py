import gc
import subprocess
import sys
from importlib import import_module

import pytest

from simulator.cli.start_up import no_collection, postpone
from tests.support import SMALL_FLAGS, telling_what_loads

LOADED = telling_what_loads("mesa.model", "networkx", "scipy.spatial")


@pytest.fixture
def shop(tmp_path, monkeypatch):
    files = {
        "__init__.py": "from shop import store, till\nOPEN = till.CASH + 1",
        "till.py": "CASH = 1",
        "store/__init__.py": "STOCK = 5",
    }
    (tmp_path / "shop/store").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / "shop" / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in ("shop", "shop.till", "shop.store"):
        sys.modules.pop(name, None)


def test_a_postponed_package_lends_its_modules_and_is_whole_once_asked(shop):
    postpone("shop", "shop.store")
    till, package = import_module("shop.till"), import_module("shop")
    assert (till.CASH, "OPEN" in vars(package), "STOCK" in vars(package.store)) == (1, False, False)
    assert (package.OPEN, package.till, package.store.STOCK) == (2, till, 5)
    with pytest.raises(AttributeError):
        _ = package.CLOSED


def test_a_package_that_is_loaded_is_left_alone(shop):
    package = import_module("shop")
    postpone("shop")
    assert sys.modules["shop"] is package


def loaded_by_run(folder, *flags):
    command = [sys.executable, "-c", LOADED, "run", "baseline", *map(str, [*SMALL_FLAGS, "--out", folder, *flags])]
    return subprocess.run([*command, "--jobs", "1"], capture_output=True, text=True, check=True).stdout.splitlines()[-1]


def test_a_run_loads_none_of_mesas_spaces(tmp_path):
    assert loaded_by_run(tmp_path / "out") == "loaded: ['mesa.model']"


def test_a_plugin_gets_the_whole_of_mesa(tmp_path):
    (tmp_path / "plugin.py").write_text("")
    assert "scipy.spatial" in loaded_by_run(tmp_path / "out", "--no-plots", "--plugin", tmp_path / "plugin.py")


def test_garbage_is_collected_again_afterwards():
    with no_collection():
        assert not gc.isenabled()
    assert (gc.isenabled(), gc.get_freeze_count()) == (True, 0)
