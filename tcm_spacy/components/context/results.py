"""What the text says about a span, kept as the span extension `assertion`."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from spacy.tokens import Doc, Span

from tcm_spacy.core.storage import EXTENSION, MISSING, add_to_json, entries, stored, text_of


@dataclass(frozen=True)
class Assertion:
    """What the text says about one span."""

    status: str = "present"  # present, absent or uncertain
    subject: str = "patient"  # patient, other, or general for commentary about nobody
    cue: str | None = None  # as typed: the cue for the status, or else for the subject
    reason: str | None = None  # denied, resolved, uncertain or hypothetical
    time: str = "current"  # current or past
    trend: str | None = None  # improved, unchanged or worse


AFFIRMED = Assertion()
NOT_ASSESSED = dict.fromkeys(field.name for field in fields(Assertion))
_NAME = "assertion"


def is_affirmed(finding: Mapping[str, object]) -> bool:
    """Whether a row of `to_record` says that the patient has the finding."""
    return finding["status"] == "present" and finding["subject"] == "patient"


def write_assertions(doc: Doc, assertions: Mapping[tuple[int, int], Assertion]) -> None:
    """Replace all the assertions of a Doc. The keys are the spans' start and end offsets."""
    for key in _keys(doc):
        del entries(doc)[key]
    entries(doc).pop("tcm_spacy.assertions", None)
    text = text_of(doc)
    for (start, end), assertion in assertions.items():
        entries(doc)[EXTENSION, _NAME, start, end] = {"text": text[start:end], **vars(assertion)}


def assertion_at(doc: Doc, start: int, end: int) -> Assertion | None:
    """The assertion of the span between two offsets, or None if it has none."""
    key = EXTENSION, _NAME, start, end
    if key not in entries(doc):
        return _format_1_assertion(doc, start, end)
    value = entries(doc)[key]
    # `as_doc` also copies the values of spans outside it, and `from_docs` may then move one here.
    if value is None or value["text"] != text_of(doc)[start:end]:
        return None
    return _from_plain(value)


def _format_1_assertion(doc: Doc, start: int, end: int) -> Assertion | None:
    """Format 1 kept only the assertions that had a cue, and affirmed the other entities."""
    saved = stored(doc, "assertions")
    return None if saved is MISSING else Assertion(**saved.get(f"{start}:{end}", {}))


def _from_plain(value: Mapping[str, Any]) -> Assertion:
    named = dict(value)
    named.pop("text", None)
    return Assertion(**named)


def _keys(doc: Doc) -> list[tuple[str, str, int, int]]:
    return [k for k in entries(doc) if isinstance(k, tuple) and k[:2] == (EXTENSION, _NAME)]


def _get(span: Span) -> Assertion | None:
    return assertion_at(span.doc, span.start_char, span.end_char)


def _set(span: Span, value: Assertion | Mapping[str, Any] | None) -> None:
    """Take an Assertion, None, or the plain value that `Doc.from_json` gives."""
    if isinstance(value, Mapping):
        value = _from_plain(value)
    if value is not None and not isinstance(value, Assertion):
        raise TypeError(f"span._.assertion takes an Assertion, a dict or None, not {type(value)}.")
    plain = None if value is None else {"text": span.text, **vars(value)}
    entries(span.doc)[EXTENSION, _NAME, span.start_char, span.end_char] = plain


def _read_json(doc: Doc) -> list[list[Any]]:
    spans = {key[2:] for key in _keys(doc)} | {(ent.start_char, ent.end_char) for ent in doc.ents}
    found = ((span, assertion_at(doc, *span)) for span in sorted(spans) if span[0] >= 0)
    return [[*span, dict(vars(assertion))] for span, assertion in found if assertion]


def _write_json(doc: Doc, rows: list[list[Any]]) -> None:
    write_assertions(doc, {(start, end): Assertion(**plain) for start, end, plain in rows})


Span.set_extension(_NAME, getter=_get, setter=_set, force=True)
add_to_json("assertions", _read_json, _write_json)
