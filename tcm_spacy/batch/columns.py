"""Column types, derived from the result dataclasses so that a new field is a new column."""

from dataclasses import dataclass, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import pyarrow as pa

from tcm_spacy.results.fields import PUBLIC_FIELDS
from tcm_spacy.schema.entities import Assertion

_SCALARS = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


@dataclass(frozen=True)
class _EntityMention:
    text: str
    start: int
    end: int
    label: str
    normal: str


def arrow_type(kind: Any) -> pa.DataType:
    if get_origin(kind) in (Union, UnionType):
        return arrow_type(_alternatives(kind)[0])
    if get_origin(kind) is Literal:
        return arrow_type(type(get_args(kind)[0]))
    if get_origin(kind) in (list, tuple):
        return pa.list_(arrow_type(get_args(kind)[0]))
    return pa.struct(arrow_fields(kind)) if is_dataclass(kind) else _SCALARS[kind]


def arrow_fields(kind: Any) -> list[pa.Field]:
    """A column has one type, so `value: float | list[float]` becomes `value` and `values`."""
    fields = []
    for name, hint in get_type_hints(kind).items():
        fields.append(pa.field(name, arrow_type(hint)))
        if get_origin(hint) in (Union, UnionType) and len(several := _alternatives(hint)) > 1:
            fields.append(pa.field(f"{name}s", arrow_type(several[1])))
    return fields


def _alternatives(union: Any) -> list[Any]:
    return [kind for kind in get_args(union) if kind is not NoneType]


def entity_fields() -> list[pa.Field]:
    """The keys that `to_record` gives an entity."""
    more = [pa.field("source", pa.string()), pa.field("elements", pa.list_(pa.string()))]
    return [*arrow_fields(_EntityMention), *arrow_fields(Assertion), *more]


@cache
def record_schema() -> pa.Schema:
    """`to_record` with an id: a row of a .parquet output, or of the Spark DataFrame."""
    return pa.schema(
        [
            ("id", pa.string()),
            ("text", pa.string()),
            ("entities", pa.list_(pa.struct(entity_fields()))),
            *((field.name, arrow_type(field.kind)) for field in PUBLIC_FIELDS),
        ]
    )


def typed_measurements(record: dict[str, Any]) -> list[dict[str, Any]]:
    """The record's measurements, with a list of numbers moved from `value` to `values`."""
    return [
        {**row, "value": None, "values": row["value"]} if isinstance(row["value"], list) else row
        for row in record["measurements"]
    ]


def typed_record(key: str, record: dict[str, Any]) -> dict[str, Any]:
    """A row for `record_schema`."""
    return {"id": key, **record, "measurements": typed_measurements(record)}
