import numpy as np
from scipy import stats

from fsclf.tables.cohorts.kaplan_meier import kaplan_meier


def test_the_curve_is_scipys_and_whole_weights_repeat_rows():
    rng = np.random.default_rng(0)
    times, events, weights = rng.integers(1, 30, 80), rng.random(80) < 0.6, rng.integers(1, 4, 80)
    repeated = stats.CensoredData.right_censored(np.repeat(times, weights), ~np.repeat(events, weights))
    expected, curve, grid = stats.ecdf(repeated).sf, kaplan_meier(times, events, weights), np.arange(32)
    np.testing.assert_allclose(curve.after(grid), expected.evaluate(grid))
    np.testing.assert_allclose(curve.before(grid), expected.evaluate(grid - 0.5))
