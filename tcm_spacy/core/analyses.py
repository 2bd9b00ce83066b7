"""Keep one `Analysis` for each Doc, so that all components share the work on its text."""

from functools import partial
from typing import TYPE_CHECKING
from weakref import ref

from spacy.tokens import Doc

if TYPE_CHECKING:
    from tcm_spacy.text.analysis import Analysis

# Not in user_data, where it would be saved with the Doc. A Doc is looked up some sixty times, and
# by its id that is several times faster than in a WeakKeyDictionary.
_analyses: dict[int, tuple["Analysis", ref[Doc]]] = {}


def analysis(doc: Doc) -> "Analysis":
    """Return the Doc's analysis. It is made when first asked for, and dropped with the Doc."""
    try:
        return _analyses[id(doc)][0]
    except KeyError:
        # Imported here, since spaCy imports this module for unrelated pipelines too.
        from tcm_spacy.text.analysis import Analysis

        remember(doc, Analysis(doc.text))
        return analysis(doc)


def remember(doc: Doc, known: "Analysis") -> None:
    """Give the Doc an analysis that already exists, such as the tokenizer's."""
    # The reference calls `pop` when the Doc goes, with itself as the default.
    _analyses[id(doc)] = known, ref(doc, partial(_analyses.pop, id(doc)))
