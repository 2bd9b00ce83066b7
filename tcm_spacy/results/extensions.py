"""The `._` attributes. All are getters, so they work on any Doc that holds our user data."""

from spacy.tokens import Doc, Span

from tcm_spacy.results.assertions import assertion_of
from tcm_spacy.results.fields import PUBLIC_FIELDS


def register_extensions() -> None:
    for field in PUBLIC_FIELDS:
        Doc.set_extension(field.name, getter=field.read, force=True)
    Span.set_extension("assertion", getter=assertion_of, force=True)
