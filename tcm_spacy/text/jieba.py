"""Load jieba, which cuts ordinary words. Its dictionary is global, so we never add to it."""

from functools import cache
from typing import Any


@cache
def jieba() -> Any:
    # Importing rjieba builds its dictionary, which no unrelated pipeline should wait for.
    import rjieba

    return rjieba
