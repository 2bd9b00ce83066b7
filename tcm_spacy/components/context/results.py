"""The status and subject of spans, stored by their character offsets."""

from collections.abc import Mapping
from dataclasses import dataclass

from spacy.tokens import Doc, Span

_KEY = "tcm_spacy.assertions"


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


def write_assertions(doc: Doc, assertions: Mapping[tuple[int, int], Assertion]) -> None:
    doc.user_data[_KEY] = {
        f"{start}:{end}": dict(vars(assertion))
        for (start, end), assertion in assertions.items()
        if assertion.cue
    }


def has_assertions(doc: Doc) -> bool:
    return _KEY in doc.user_data


def is_affirmed(finding: Mapping[str, object]) -> bool:
    """Whether a row of `to_record` says that the patient has the finding."""
    return finding["status"] == "present" and finding["subject"] == "patient"


def assertion_at(doc: Doc, start: int, end: int) -> Assertion:
    stored = doc.user_data.get(_KEY, {}).get(f"{start}:{end}")
    return Assertion(**stored) if stored else AFFIRMED


def assertion_of(span: Span) -> Assertion:
    return assertion_at(span.doc, span.start_char, span.end_char)


Span.set_extension("assertion", getter=assertion_of, force=True)
