"""Load jieba, which cuts ordinary words. Its dictionary is global, so we never add to it."""

from functools import cache
from itertools import accumulate
from typing import Any


@cache
def jieba() -> Any:
    # Importing rjieba builds its dictionary, which no unrelated pipeline should wait for.
    import rjieba

    return rjieba


def word_bounds(chars: str, start: int = 0, end: int | None = None) -> set[int]:
    """The offsets at which jieba's words start and end in chars[start:end]."""
    return set(accumulate(map(len, jieba().cut(chars[start:end], False)), initial=start))
