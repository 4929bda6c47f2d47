import numpy as np
import pytest

from fsclf.runtime.chunks import thinned


@pytest.mark.parametrize("period", [2, 3, 4, 10])
def test_a_sample_sees_every_phase_of_rows_that_take_turns(period):
    sample = thinned(np.arange(2000 * period), 2000)
    np.testing.assert_allclose(np.bincount(sample % period) / 2000, 1 / period, atol=0.04)


def test_lists_and_arrays_are_sampled_alike_in_order_and_without_repeats():
    positions = thinned(np.arange(500), 50)
    assert (np.diff(positions) > 0).all()
    assert thinned(list(map(str, range(500))), 50) == list(map(str, positions))
