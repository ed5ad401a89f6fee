import gc

import numpy  # noqa: F401
from threadpoolctl import threadpool_info, threadpool_limits

from placelens.engine.pipeline.interpreter_settings import configure_batch


def list_blas_thread_counts():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def test_overlapping_batches_restore_host_settings():
    with threadpool_limits(2, "blas"):
        expected = list_blas_thread_counts()
        first, second = configure_batch(), configure_batch()
        first.__enter__()
        second.__enter__()
        assert not gc.isenabled()
        first.__exit__(None, None, None)
        assert 1 in list_blas_thread_counts()
        second.__exit__(None, None, None)
        assert list_blas_thread_counts() == expected
        assert gc.isenabled()
