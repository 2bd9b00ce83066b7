"""Regular expressions made from lists of words."""

import re
from collections.abc import Iterable


def any_of(words: Iterable[str]) -> str:
    """A group that matches the longest of these words."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"
