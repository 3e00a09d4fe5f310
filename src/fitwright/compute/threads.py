"""Spread the rows of a large batch over the allowed cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Blocks of this size stay in the processor's cache.
MOST_BLOCK_ROWS = 2048
LEAST_BLOCK_ROWS = 128


def one_blas_thread() -> AbstractContextManager[Any]:
    """BLAS would start a thread for each of the host's cores, whatever the quota."""
    return _thread_pools().limit(limits=1, user_api="blas")


def map_blocks(function: Callable[[NDArray[Any]], NDArray[Any]], x: NDArray[Any]) -> NDArray[Any]:
    if len(x) < 2 * LEAST_BLOCK_ROWS:
        return function(x)
    cores = _cores()
    count = min(len(x) // LEAST_BLOCK_ROWS, cores * -(-len(x) // (cores * MOST_BLOCK_ROWS)))
    with one_blas_thread(), ThreadPoolExecutor(cores) as threads:
        return np.concatenate(list(threads.map(function, np.array_split(x, count))))


@cache
def _cores() -> int:
    from fitwright.compute.limits import allowed_cores

    return allowed_cores()


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
