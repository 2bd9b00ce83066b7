"""Run networks on the spare cores, while the calling thread goes on with its Python.

ONNX Runtime lets go of Python's lock while it computes. Torch's number of threads is the limit, so
`torch.set_num_threads(1)` or OMP_NUM_THREADS=1 keeps everything on the calling thread.
"""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeVar

import torch

T = TypeVar("T")

_MOST_THREADS = 3  # more would only wait for the calling thread to give them work
_unfinished: set[Future[Any]] = set()

# A child that is forked in the middle of a job would wait for ever on a lock of ONNX Runtime.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lambda: wait(_unfinished.copy()))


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
    _unfinished.add(future)
    future.add_done_callback(_unfinished.discard)
    return lambda: work() if future.cancel() else future.result()
