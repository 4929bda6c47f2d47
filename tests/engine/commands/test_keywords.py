"""The functions refuse the values that the command line's parser would."""

import numpy as np
import pytest

import fsclf
from made_up import planted

PANEL = planted().assign(year=2000 + np.arange(120) % 8, firm=np.arange(120) // 8)


@pytest.mark.parametrize(
    "call",
    [
        lambda: fsclf.split(PANEL, time="year", gap=-2),
        lambda: fsclf.split(PANEL, time="year", group_by="firm", horizon=-1),
        lambda: fsclf.crossval("nb", PANEL, time="year", gap=-1),
        lambda: fsclf.crossval("nb", PANEL, permutations=-1),
        lambda: fsclf.train("nb", PANEL, time="year", gap=-1),
        lambda: fsclf.select("fcbf", PANEL, seed=-1),
        lambda: fsclf.predict(fsclf.train("nb", planted()), planted(seed=1), explain=-1),
        lambda: fsclf.drift(fsclf.train("nb", planted()), planted(seed=1)).check(float("nan")),
    ],
)
def test_a_number_below_zero_is_refused(call):
    with pytest.raises(fsclf.UsageError, match="must be 0 or more"):
        call()


def test_crossval_needs_a_recipe():
    with pytest.raises(fsclf.UsageError, match="needs a recipe"):
        fsclf.crossval([], PANEL)
