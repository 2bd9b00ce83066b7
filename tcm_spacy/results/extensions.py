"""The `._` attributes. All are getters, so they work on any Doc that holds our user data."""

from spacy.tokens import Doc, Span

from tcm_spacy.results.assertions import assertion_of
from tcm_spacy.results.fields import PUBLIC_FIELDS


def register_extensions() -> None:
    for field in PUBLIC_FIELDS:
        Doc.set_extension(field.name, getter=field.read, force=True)
    Span.set_extension("assertion", getter=assertion_of, force=True)
    Span.set_extension("elements", getter=_elements_of, force=True)


def _elements_of(span: Span) -> list[str]:
    """What a SYNDROME entity's name says, as opposed to what `tcm_syndrome` predicts."""
    from tcm_spacy.clinical.syndrome.elements import split_syndrome

    return split_syndrome(span.kb_id_ or span.text) if span.label_ == "SYNDROME" else []
