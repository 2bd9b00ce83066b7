"""Everything that was found in a Doc, as plain JSON. Each feature declares its own keys."""

from collections.abc import Callable
from typing import Any, NamedTuple

from spacy.tokens import Doc

from tcm_spacy.core.analyses import analysis


class RecordKey(NamedTuple):
    kind: Any  # the type of the value, from which typed outputs such as Parquet get their schema
    read: Callable[[Doc], Any]


RECORD_KEYS: dict[str, RecordKey] = {}


def add_record_key(name: str, kind: Any, read: Callable[[Doc], Any]) -> None:
    RECORD_KEYS[name] = RecordKey(kind, read)


def to_record(doc: Doc) -> dict[str, Any]:
    """Return all results as a dictionary of plain JSON values.

    Args:
        doc: A processed Doc. Every key is there even if its component has not run.
            Offsets count characters of the key `text`, and the end is exclusive.
    """

    return {"text": analysis(doc).text, **{name: k.read(doc) for name, k in RECORD_KEYS.items()}}
