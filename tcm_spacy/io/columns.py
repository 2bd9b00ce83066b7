"""Column types, derived from the result dataclasses so that a new field is a new column."""

from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import pyarrow as pa

from tcm_spacy.core.record import RECORD_KEYS

_SCALARS = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


def arrow_type(kind: Any) -> pa.DataType:
    if get_origin(kind) in (Union, UnionType):
        return arrow_type(_alternatives(kind)[0])
    if get_origin(kind) is Literal:
        return arrow_type(type(get_args(kind)[0]))
    if get_origin(kind) in (list, tuple):
        return pa.list_(arrow_type(get_args(kind)[0]))
    if get_origin(kind) is dict:
        return pa.map_(*map(arrow_type, get_args(kind)))
    return pa.struct(arrow_fields(kind)) if is_dataclass(kind) else _SCALARS[kind]


def arrow_fields(kind: Any) -> list[pa.Field]:
    """The Arrow columns for a dataclass, or for a mapping of names to types.

    A column has one type, so `value: float | list[float]` becomes `value` and `values`.
    """
    fields = []
    for name, hint in (kind if isinstance(kind, Mapping) else get_type_hints(kind)).items():
        fields.append(pa.field(name, arrow_type(hint)))
        if len(several := _alternatives(hint)) > 1:
            fields.append(pa.field(f"{name}s", arrow_type(several[1])))
    return fields


def _alternatives(hint: Any) -> list[Any]:
    """The types of a union other than None; nothing for a hint that is no union."""
    is_union = get_origin(hint) in (Union, UnionType)
    return [kind for kind in get_args(hint) if kind is not NoneType] if is_union else []


@cache
def record_schema() -> pa.Schema:
    """The schema of `to_record` with an id, for a .parquet output or a Spark DataFrame."""
    keys = ((name, arrow_type(key.kind)) for name, key in RECORD_KEYS.items())
    return pa.schema([("id", pa.string()), ("text", pa.string()), *keys])


@cache
def split_names(columns: Any) -> list[str]:
    """The fields of a dataclass, or of a list of them, that are split into two columns."""
    kind = get_args(columns)[0] if get_origin(columns) is list else columns
    hints = get_type_hints(kind) if is_dataclass(kind) else {}
    return [name for name, hint in hints.items() if len(_alternatives(hint)) > 1]


def typed_row(row: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """The row with each list under one of `names` moved to the plural column."""
    for name in names:
        if isinstance(row.get(name), list):
            row = {**row, name: None, f"{name}s": row[name]}
    return row


def typed_record(key: str, record: dict[str, Any]) -> dict[str, Any]:
    """A row for `record_schema`."""
    typed = {"id": key, **record}
    for name, declared in RECORD_KEYS.items():
        if isinstance(record[name], list) and (names := split_names(declared.kind)):
            typed[name] = [typed_row(row, names) for row in record[name]]
    return typed
