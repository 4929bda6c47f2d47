from dataclasses import replace

import numpy as np

from fsclf.validation.permutation import with_shuffled_labels
from made_up import dataset, planted


def test_groups_of_mixed_labels_keep_their_mix():
    data = dataset(planted(120))
    data = replace(data, groups=np.random.default_rng(0).integers(0, 30, 120), weights=1.0 + data.y)
    shuffled = with_shuffled_labels(data, np.random.default_rng(0))

    def mixes(y):
        return list(zip(np.bincount(data.groups), np.bincount(data.groups, y)))

    assert mixes(shuffled.y) != mixes(data.y)
    assert sorted(mixes(shuffled.y)) == sorted(mixes(data.y))
    assert np.array_equal(shuffled.weights, 1 + shuffled.y)
