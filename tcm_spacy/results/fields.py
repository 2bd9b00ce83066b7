"""Results on a Doc: stored as plain values with character offsets, read as typed views.

Plain values are what survives DocBin, `to_json` and `n_process`.
"""

from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter
from spacy.tokens import Doc

from tcm_spacy.schema.depression import Depression
from tcm_spacy.schema.intent import Intent
from tcm_spacy.schema.layout import Section, Visit
from tcm_spacy.schema.quantities import Measurement, Prescription
from tcm_spacy.schema.syndrome import SyndromeElement

T = TypeVar("T")


class Field(Generic[T]):
    """One kind of result. `empty` is the plain value read where no component wrote one."""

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


SECTIONS: Field[list[Section]] = Field("sections", list[Section], [])
VISITS: Field[list[Visit]] = Field("visits", list[Visit], [])
MEASUREMENTS: Field[list[Measurement]] = Field("measurements", list[Measurement], [])
PRESCRIPTIONS: Field[list[Prescription]] = Field("prescriptions", list[Prescription], [])
SYNDROME_ELEMENTS: Field[list[SyndromeElement]] = Field(
    "syndrome_elements", list[SyndromeElement], []
)
DEPRESSION: Field[Depression] = Field("depression", Depression, {"symptoms": []})
INTENT: Field[Intent | None] = Field("intent", Intent | None, None)

# Each is a `doc._` extension and a key of `to_record`.
PUBLIC_FIELDS: tuple[Field[Any], ...] = (
    SECTIONS,
    VISITS,
    MEASUREMENTS,
    PRESCRIPTIONS,
    SYNDROME_ELEMENTS,
    DEPRESSION,
    INTENT,
)
