"""One Analysis a Doc, shared by all components and dropped with the Doc."""

from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from tcm_spacy.text.analysis import Analysis

# Not in user_data, where it would be saved with the Doc.
_analyses: WeakKeyDictionary[Doc, Analysis] = WeakKeyDictionary()


def analysis(doc: Doc) -> Analysis:
    found = _analyses.get(doc)
    if found is None:
        found = _analyses[doc] = Analysis(doc.text)
    return found


def remember(doc: Doc, known: Analysis) -> None:
    _analyses[doc] = known
