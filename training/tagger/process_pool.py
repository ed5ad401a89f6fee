"""Runs a function over shards of an index range, on all cores."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Iterator
from typing import Any

_SHARD_SIZE = 20_000
_shard_function: Callable[[range], Any]


def _run_shard(shard: range) -> Any:
    return _shard_function(shard)


def map_shards[Result](function: Callable[[range], Result], count: int) -> Iterator[Result]:
    """Yield `function(shard)` for consecutive shards of `range(count)`, which do not depend on the core count.

    Forked workers inherit `function` with everything that it references, so only results are copied.
    """
    global _shard_function
    shards = [range(start, min(start + _SHARD_SIZE, count)) for start in range(0, count, _SHARD_SIZE)]
    if len(shards) <= 1:
        yield from map(function, shards)
        return
    _shard_function = function
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    # A worker's garbage collector must not finalize the CUDA tensors that it inherits.
    gc.freeze()
    with multiprocessing.get_context("fork").Pool() as pool:
        gc.unfreeze()
        yield from pool.imap(_run_shard, shards)
