"""Match the names of a table's columns to the headings of a record's sections."""

import re
from functools import cache, lru_cache

from tcm_spacy.text.folding import fold
from tcm_spacy.text.tables import DATA, data_rows


def name_key(name: str) -> str:
    """What is left of a column name without case, width, script, spacing or a closing colon."""
    return "".join(fold(name).replace("_", " ").replace("-", " ").split()).strip(":*")


def column_key(column: str) -> str:
    """Without a closing note in brackets, as in "text (2)" or 主诉（必填）."""
    return re.sub(r"(?<=.)\([^()]*\)$", "", name_key(column))


@cache
def listed_headings() -> dict[str, str]:
    """Return each heading of sections.tsv, with the name of its section."""
    rows = data_rows(DATA / "sections.tsv")
    return {heading: name for name, headings, *_ in rows for heading in headings.split("|")}


@lru_cache(maxsize=256)
def section_of(column: str) -> str | None:
    """Return the section that a column is named for: 舌脉 (tongue and pulse) for 脉象 (pulse)."""
    return listed_headings().get(column_key(column))
