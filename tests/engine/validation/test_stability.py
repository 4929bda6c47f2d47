import numpy as np

import fsclf
from fsclf.validation.stability import stability_index
from made_up import planted


def test_the_stability_index_is_one_for_equal_selections_and_zero_for_random_ones():
    assert stability_index(np.tile([True, False, False], (5, 1))) == 1
    assert abs(stability_index(np.random.default_rng(0).random((20, 500)) < 0.1)) < 0.02
    report = fsclf.crossval("fcbf+nb", planted(200)).stability.to_frame()
    assert report[["feature", "chosen"]][:2].to_numpy().tolist() == [["x0", 5], ["x1", 5]]
