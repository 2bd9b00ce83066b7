"""The status and subject of entities, stored by their character offsets."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span

from tcm_spacy.schema.entities import AFFIRMED, Assertion

_KEY = "tcm_spacy.assertions"


def write_assertions(
    doc: Doc, spans: Iterable[tuple[int, int]], assertions: Iterable[Assertion]
) -> None:
    doc.user_data[_KEY] = {
        f"{start}:{end}": dict(vars(assertion))
        for (start, end), assertion in zip(spans, assertions, strict=True)
        if assertion.cue
    }


def assertion_at(doc: Doc, start: int, end: int) -> Assertion:
    stored = doc.user_data.get(_KEY, {}).get(f"{start}:{end}")
    return Assertion(**stored) if stored else AFFIRMED


def assertion_of(span: Span) -> Assertion:
    return assertion_at(span.doc, span.start_char, span.end_char)
