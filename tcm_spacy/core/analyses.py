"""Keep one `Analysis` for each Doc, so that all components share the work on its text."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

if TYPE_CHECKING:
    from tcm_spacy.text.analysis import Analysis

# Not in user_data, where it would be saved with the Doc.
_analyses: WeakKeyDictionary[Doc, "Analysis"] = WeakKeyDictionary()


def analysis(doc: Doc) -> "Analysis":
    """Return the Doc's analysis. It is made when first asked for, and dropped with the Doc."""
    found = _analyses.get(doc)
    if found is None:
        # Imported here, since spaCy imports this module for unrelated pipelines too.
        from tcm_spacy.text.analysis import Analysis

        found = _analyses[doc] = Analysis(doc.text)
    return found


def remember(doc: Doc, known: "Analysis") -> None:
    """Give the Doc an analysis that already exists, such as the tokenizer's."""
    _analyses[doc] = known
