"""Turn text that was pasted from a PDF, a web page or a table into what a person would type.

Each step takes the text and its folded form, and yields edits.
It begins with a cheap test, since most texts need none.
"""

import re

from tcm_spacy.text.edits import Edited
from tcm_spacy.text.folding import fold
from tcm_spacy.text.pasted import grids, latex, markup, spacing

_MAY_BE_PASTED = re.compile(r"[&_<$\\ \t\n]")
_STEPS = (
    markup.entities,
    markup.tags,
    latex.formulas,
    spacing.tabbed_characters,
    spacing.spaced_characters,
    spacing.broken_words,
    grids.ruled_rows,
    grids.rows,
)


def cleaned(text: str, folded: str) -> Edited | None:
    """Return the text without markup and stray spaces, or None if it has none."""
    if not _MAY_BE_PASTED.search(folded):
        return None
    result = None
    for step in _STEPS:
        if edits := list(step(text, folded)):
            result = Edited(text, edits, result)
            text, folded = result.chars, fold(result.chars)
    return result
