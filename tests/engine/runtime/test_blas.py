import numpy  # noqa: F401
from threadpoolctl import threadpool_info, threadpool_limits

from fsclf.runtime import blas


def test_it_gets_its_threads_back_after_overlapping_work():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2):
        before, first, second = threads(), blas.on_one_thread(), blas.on_one_thread()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert 1 in threads()
        second.__exit__(None, None, None)
        assert threads() == before
