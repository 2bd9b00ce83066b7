"""jieba's dictionary and algorithm, for ordinary words. Nothing is ever added to it."""

from functools import cache
from typing import Any


@cache
def jieba() -> Any:
    # Importing rjieba builds its dictionary, which no unrelated pipeline should wait for.
    import rjieba

    return rjieba
