"""Results on a Doc. They are stored as plain values, and read back as typed objects."""

from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter
from spacy.tokens import Doc

from tcm_spacy.core.record import add_record_key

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
        self._key = f"tcm_spacy.{name}"
        self.kind = kind
        self._empty = empty

    @cached_property
    def _adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self.kind)

    def is_set(self, doc: Doc) -> bool:
        return self._key in doc.user_data

    def write(self, doc: Doc, value: T) -> None:
        doc.user_data[self._key] = self._adapter.dump_python(value, mode="json")

    def read(self, doc: Doc) -> T:
        return self._adapter.validate_python(doc.user_data.get(self._key, self._empty))

    def plain(self, doc: Doc) -> Any:
        """A JSON-ready copy: DocBin's tuples are lists again, and newer keys have defaults."""
        return self._adapter.dump_python(self.read(doc), mode="json")

    def publish(self) -> "Field[T]":
        """Make the result a `doc._` attribute and a key of `to_record`, under its name."""
        Doc.set_extension(self.name, getter=self.read, force=True)
        add_record_key(self.name, self.kind, self.plain)
        return self
