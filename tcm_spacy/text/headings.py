"""Match the names of a table's columns to the headings of a record's sections."""

import re
from functools import lru_cache

from tcm_spacy.text.folding import fold
from tcm_spacy.text.tables import DATA, data_rows


def name_key(name: str) -> str:
    """What is left of a column name without case, width, script, spacing or a closing colon."""
    return "".join(fold(name).replace("_", " ").replace("-", " ").split()).strip(":*")


def column_key(column: str) -> str:
    """Without a closing note in brackets, as in "text (2)" or 主诉（必填）."""
    return re.sub(r"(?<=.)\([^()]*\)$", "", name_key(column))


@lru_cache(maxsize=256)
def section_of(column: str) -> str | None:
    """The section that a column is a heading of: 舌脉 for 脉象."""
    rows = data_rows(DATA / "sections.tsv")
    return next(
        (name for name, headings, *_ in rows if column_key(column) in headings.split("|")), None
    )
