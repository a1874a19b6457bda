import numpy as np
import pytest

from simulator.arrays import sorted_with_places


@pytest.mark.parametrize("in_order", [False, True])
@pytest.mark.parametrize("shift", [0, 54, 55, 60])  # 54 is the last at which keys and places fit in one number
def test_sorting_with_places_is_a_stable_argsort_however_large_the_keys(shift, in_order):
    keys = np.random.default_rng(0).integers(8, size=40) << shift
    keys = np.sort(keys) if in_order else keys
    ordered, places = sorted_with_places(keys)
    assert places.tolist() == sorted(range(len(keys)), key=keys.__getitem__)
    assert ordered.tolist() == sorted(keys.tolist())
