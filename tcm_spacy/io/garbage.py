"""Spare Python's garbage collector its search for cycles among millions of lasting objects.

The libraries alone have a million. Searching them costs seconds, and makes a forked worker copy
memory that it would otherwise share.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """Hide the objects that exist now from the collector, and let it run less often."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """The same for one block, in a process that goes on afterwards."""
    usual = gc.get_threshold()
    collect_seldom()
    try:
        yield
    finally:
        gc.unfreeze()
        gc.set_threshold(*usual)
