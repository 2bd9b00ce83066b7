"""Turn text that was pasted from a PDF, a web page or a table into what a person would type.

Each step yields edits, and begins with a cheap test, since most texts need none.
"""

from tcm_spacy.text.edits import Edited
from tcm_spacy.text.pasted import grids, latex, markup, spacing

_STEPS = (
    markup.entities,
    markup.tags,
    latex.formulas,
    spacing.spaced_characters,
    spacing.broken_words,
    grids.ruled_rows,
    grids.rows,
)


def cleaned(text: str) -> Edited | None:
    """Return the text without markup and stray spaces, or None if it has none."""
    result = None
    for step in _STEPS:
        if edits := list(step(text)):
            result = Edited(text, edits, result)
            text = result.chars
    return result
