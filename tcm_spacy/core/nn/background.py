"""Run networks on the spare cores, while the calling thread goes on with its Python.

ONNX Runtime lets go of Python's lock while it computes. Torch's number of threads is the limit, so
`torch.set_num_threads(1)` or OMP_NUM_THREADS=1 keeps everything on the calling thread.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

T = TypeVar("T")

_MOST_THREADS = 3  # more would only wait for the calling thread to give them work


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A forked process needs its own pool, since it inherits no threads."""
    return ThreadPoolExecutor(threads, "tcm_spacy")


def begin(work: Callable[[], T]) -> Callable[[], T]:
    """Hand work to a spare core, and return a function that gives its result.

    If no core has taken the work by then, that function does it itself.
    """
    spare = min(torch.get_num_threads() - 1, _MOST_THREADS)
    if not spare:
        return work
    future = _pool(spare, os.getpid()).submit(work)
    return lambda: work() if future.cancel() else future.result()
