"""Draw training examples for as long as the trainer asks."""

import random
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def endless(items: Sequence[T], rng: random.Random) -> Iterator[T]:
    """Give the items again and again, each time in a new order."""
    while items:
        yield from rng.sample(items, len(items))
