"""Keep results on a Doc so that they follow its text when the Doc is cut, joined or saved.

spaCy moves only those entries of `user_data` whose key is that of a span extension. So all the
results of a Doc are kept under such a key, for the span that covers the whole text. After
`Span.as_doc` or `Doc.from_docs`, the start in that key says how far the text has moved.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from spacy.tokens import Doc

from tcm_spacy.core.analyses import analysis

EXTENSION = "._."  # how spaCy starts the key of an extension's value
_RESULTS = "tcm_spacy.results"
_SOURCE = "source text"  # kept beside the results, to tell whether they describe this Doc
_FORMAT_1_PREFIX = "tcm_spacy."
MISSING: Any = object()
_IN_JSON: dict[str, tuple[Callable[[Doc], Any], Callable[[Doc, Any], None]]] = {}


def text_of(doc: Doc) -> str:
    """The same as `doc.text`, which spaCy builds anew each time."""
    return analysis(doc).text


def entries(doc: Doc) -> dict[Any, Any]:
    """`doc.user_data`, whose keys spaCy declares as strings though its own are tuples."""
    return doc.user_data


def store(doc: Doc, name: str, value: Any) -> None:
    """Keep a plain value as the result `name` of the Doc's whole text."""
    key, results = _own_results(doc)
    entries(doc)[key] = {**results, name: value}


def stored(doc: Doc, name: str) -> Any:
    """Return the result `name` that was made for this very text, or MISSING."""
    _, own = _own_results(doc)
    if name in own:
        return own[name]
    if _FORMAT_1_PREFIX + name in doc.user_data and _is_as_saved(doc, own[_SOURCE]):
        return doc.user_data[_FORMAT_1_PREFIX + name]
    return MISSING


class Inherited(NamedTuple):
    """A result of a Doc that this one was cut from, or joined from."""

    value: Any
    shift: int  # what to add to its offsets
    source: str
    text: str

    def keeps(self, start: int, end: int) -> bool:
        """Whether a stretch of the source is still there whole."""
        now = start + self.shift
        return now >= 0 and self.text[now : end + self.shift] == self.source[start:end]


def inherited(doc: Doc, name: str) -> Iterator[Inherited]:
    for key, results in doc.user_data.items():
        if isinstance(key, tuple) and key[1:2] == (_RESULTS,) and name in results:
            yield Inherited(results[name], key[2], results[_SOURCE], text_of(doc))


def inherited_rows(doc: Doc, name: str) -> list[dict[str, Any]]:
    """The rows of an inherited list that lie wholly in this text, at their new offsets."""
    kept = {}
    for result in inherited(doc, name):
        for row in result.value if isinstance(result.value, list | tuple) else ():
            if isinstance(row, dict) and "start" in row:
                offsets: list[int] = []
                moved = _shifted(row, result.shift, offsets)
                if result.keeps(min(offsets), max(offsets)):
                    kept[repr(moved)] = moved
    return sorted(kept.values(), key=lambda row: row["start"])


def add_to_json(name: str, read: Callable[[Doc], Any], write: Callable[[Doc, Any], None]) -> None:
    """Make a result part of `doc._.tcm_results`, which `Doc.to_json` can save.

    Args:
        name: The result's key there.
        read: Gives the result as plain JSON.
        write: Puts such a value back on a Doc with the same text.
    """
    _IN_JSON[name] = read, write


def _read_json(doc: Doc) -> dict[str, Any]:
    return {name: read(doc) for name, (read, _) in _IN_JSON.items()}


def _write_json(doc: Doc, results: dict[str, Any]) -> None:
    for name, value in results.items():
        _IN_JSON[name][1](doc, value)


def _own_results(doc: Any) -> tuple[tuple[str, str, int, int], dict[str, Any]]:
    """The key of the results for the Doc's whole text, and those results with their source."""
    text = analysis(doc).text
    key = EXTENSION, _RESULTS, 0, len(text)
    results = doc.user_data.get(key)
    return key, results if results and results[_SOURCE] == text else {_SOURCE: text}


def _shifted(value: Any, shift: int, offsets: list[int], name: str = "") -> Any:
    """A copy of a plain value with its offsets moved. The old ones are added to `offsets`."""
    if isinstance(value, dict):
        return {key: _shifted(inner, shift, offsets, key) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_shifted(inner, shift, offsets) for inner in value]
    if isinstance(value, int) and name.rpartition("_")[2] in ("start", "end"):
        offsets.append(value)
        return value + shift
    return value


def _is_as_saved(doc: Doc, text: str) -> bool:
    """Whether a Doc of format 1 still has its whole text, which that format did not record.

    Its visits end where its text did, and its entities lay inside that text.
    """
    visits = doc.user_data.get(_FORMAT_1_PREFIX + "visits")
    if visits:
        return visits[-1]["end"] == len(text)
    proposals = doc.user_data.get(_FORMAT_1_PREFIX + "proposals", {})
    return all(span[1] <= len(text) for spans in proposals.values() for span in spans)


Doc.set_extension("tcm_results", getter=_read_json, setter=_write_json, force=True)
