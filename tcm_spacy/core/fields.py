"""Results on a Doc. They are stored as plain values, and read back as typed objects."""

from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter
from spacy.tokens import Doc

from tcm_spacy.core.record import add_record_key
from tcm_spacy.core.storage import MISSING, add_to_json, inherited_rows, store, stored

T = TypeVar("T")


class Field(Generic[T]):
    """One kind of result on a Doc.

    Args:
        name: The name of the result, such as "measurements".
        kind: Its type, made of dataclasses, lists, numbers and strings.
        empty: The plain value that is read where no component has written one.
    """

    def __init__(self, name: str, kind: Any, empty: Any) -> None:
        self.name = name
        self.kind = kind
        self._empty = empty
        self._is_published = False

    @cached_property
    def _adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self.kind)

    def is_set(self, doc: Doc) -> bool:
        return stored(doc, self.name) is not MISSING

    def write(self, doc: Doc, value: T) -> None:
        store(doc, self.name, [] if value == [] else self._adapter.dump_python(value, mode="json"))

    def write_plain(self, doc: Doc, value: Any) -> None:
        """Write plain values as they are, which is far quicker. Defaults may be left out."""
        store(doc, self.name, value)

    def _set(self, doc: Doc, value: Any) -> None:
        """Write what a user assigns, which may be typed objects or plain values."""
        self.write(doc, self._adapter.validate_python(value))

    def read(self, doc: Doc) -> T:
        value = stored(doc, self.name)
        if value is MISSING:
            value = (self._is_published and inherited_rows(doc, self.name)) or self._empty
        return self._adapter.validate_python(value)

    def plain(self, doc: Doc) -> Any:
        """Return the result as plain JSON values, with defaults for keys that an old Doc lacks."""
        return self._adapter.dump_python(self.read(doc), mode="json")

    def publish(self) -> "Field[T]":
        """Make the result a `doc._` attribute and a key of `to_record`, under its name.

        If it is a list of rows with `start` and `end`, each row then follows its text through
        `Span.as_doc` and `Doc.from_docs`. Any other result holds only for the whole text.
        """
        Doc.set_extension(self.name, getter=self.read, setter=self._set, force=True)
        add_record_key(self.name, self.kind, self.plain)
        add_to_json(self.name, self.plain, self._set)
        self._is_published = True
        return self
