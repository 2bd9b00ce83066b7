"""The words that stand among the names in a list of herbs."""

from functools import cache
from pathlib import Path

from tcm_spacy.text.tables import data_rows


@cache
def words(role: str) -> tuple[str, ...]:
    rows = data_rows(Path(__file__).with_name("data") / "list_words.tsv")
    return tuple(word for name, cell in rows if name == role for word in cell.split("|"))
