import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from simulator.arrays import sorted_with_places


@given(st.lists(st.integers(0, 7), max_size=40), st.sampled_from([0, 30, 56, 57, 58, 60]), st.booleans())
def test_sorting_with_places_is_a_stable_argsort_however_large_the_keys(numbers, shift, in_order):
    keys = np.array(sorted(numbers) if in_order else numbers, dtype=np.int64) << shift
    ordered, places = sorted_with_places(keys)
    assert places.tolist() == sorted(range(len(keys)), key=keys.__getitem__)
    assert ordered.tolist() == sorted(keys.tolist())
