"""The words that stand among the names in a list of herbs."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from tcm_spacy.text.tables import data_rows


@cache
def words(role: str) -> tuple[str, ...]:
    rows = data_rows(Path(__file__).with_name("data") / "list_words.tsv")
    return tuple(word for name, cell in rows if name == role for word in cell.split("|"))


def any_of(options: Iterable[str]) -> str:
    """A pattern for the longest of these words."""
    return f"(?:{'|'.join(map(re.escape, sorted(options, key=len, reverse=True)))})"
