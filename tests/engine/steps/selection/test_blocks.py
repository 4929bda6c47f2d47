import numpy as np
import pandas as pd

import fsclf
from fsclf.steps.selection.blocks import squares_within_blocks


def study(blocks, size, effect, seed=0):
    """Each block is half cases, and has a level of its own for every gene. The first 20 genes differ."""
    rng, block, is_case = np.random.default_rng(seed), np.arange(blocks).repeat(size), np.arange(blocks * size) % 2
    X = rng.normal(0, 3, (blocks, 2_000))[block] + rng.normal(size=(len(block), 2_000))
    X[:, :20] += effect * is_case[:, None]
    return pd.DataFrame(X).add_prefix("G").assign(block=[f"B{at}" for at in block], label=is_case)


def test_sums_of_squares_are_those_of_least_squares_with_blanks_and_weights():
    rng = np.random.default_rng(0)
    X, y, blocks = rng.normal(size=(40, 6)), rng.integers(0, 3, 40), rng.integers(-1, 7, 40)
    weights = rng.integers(1, 3, 40)
    X[rng.random(X.shape) < 0.2] = np.nan
    ours = squares_within_blocks(X, y, weights, blocks)
    for feature, values in enumerate(X.T):
        rows = np.arange(40).repeat(weights * (np.isfinite(values) & (blocks >= 0)))
        by_block = np.eye(7)[blocks[rows]]
        fits = []
        for design in (by_block, np.hstack([by_block, np.eye(3)[y[rows]]])):
            coefficients, _, rank, _ = np.linalg.lstsq(design, values[rows])
            fits.append((np.square(values[rows] - design @ coefficients).sum(), rank))
        (total, block_df), (within, df) = fits
        expected = [total - within, within, df - block_df, len(rows) - df]
        np.testing.assert_allclose([part[feature] for part in ours], expected)


def test_a_paired_study_finds_what_the_patients_own_levels_hide():
    frame = study(12, 2, effect=2.5)
    found = fsclf.select("anova:fdr=0.05", frame, group_by="block").features
    assert {f"G{at}" for at in range(20)} <= set(found) and len(found) < 25
    assert not fsclf.select("anova:fdr=0.05", frame, drop="block", group_by="none").features


def test_small_balanced_batches_leave_the_p_values_of_noise_uniform():
    report = fsclf.select("anova", study(10, 6, effect=0), batch="block").report.to_frame()
    assert 0.035 < (report.p_value < 0.05).mean() < 0.062
