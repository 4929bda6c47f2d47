import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import skopt  # noqa: F401  (libraries add warning filters of their own as they load)
import xgboost
from threadpoolctl import threadpool_info

import fsclf
from fsclf.runtime.silence import ignoring_warnings
from made_up import planted


def state():
    _, key, position, *_ = np.random.get_state()
    threads = {library["filepath"]: library["num_threads"] for library in threadpool_info()}
    return key.tolist(), position, threads, xgboost.get_config(), list(warnings.filters), np.geterr()


@pytest.mark.parametrize("recipe", ["svm", "rf:trees=5", "xgboost:trees=5", "bo-svm:trials=2", "spca+logistic"])
def test_training_leaves_the_callers_state_alone(recipe):
    before = state()
    fsclf.train(recipe, planted(120, 100))
    assert state() == before


def test_threads_that_silence_warnings_leave_the_filters_as_they_were():
    def work(size):
        with ignoring_warnings():
            return np.sort(np.arange(size * 20_000)[::-1])[0]

    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(work, range(1, 20)))
    assert warnings.filters == before
