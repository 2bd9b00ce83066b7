"""The rows of corpus files, and of the JSON Lines files that pass between steps."""

import csv
import json
from collections.abc import Callable, Iterable
from io import StringIO
from pathlib import Path
from typing import Any, TypeVar

from tcm_spacy.io.readers import InputError
from tcm_spacy.text.tables import read_text

Row = dict[str, Any]
T = TypeVar("T")


def read_rows(path: Path) -> list[Row]:
    """The rows of a CSV file, or the objects of JSON Lines or of a JSON list, exactly as stored."""
    if path.suffix == ".csv":
        return list(csv.DictReader(StringIO(read_text(path))))
    return parse_rows(path, dict, "a JSON object")


def row_texts(path: Path) -> list[str]:
    return parse_rows(path, lambda row: row["text"], '{"text": ...}')


def parse_rows(path: Path, parse: Callable[[Any], T], expected: str) -> list[T]:
    """Parse each object of a JSON Lines file or a JSON list.

    An error names the line, and never quotes its text, which may be a patient's.

    Args:
        path: The file.
        parse: Turns one object into a value.
        expected: The form of an object, for the error message.
    """
    text = read_text(path)
    is_list = text.lstrip().startswith("[")
    parsed = []
    place = str(path)
    try:
        for number, row in enumerate(json.loads(text) if is_list else text.split("\n"), 1):
            place = f"{path}, {'row' if is_list else 'line'} {number}"
            if is_list or row.strip():
                parsed.append(parse(row if is_list else json.loads(row)))
    except InputError as error:
        raise InputError(f"{place}: {error}.") from None
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{place}: expected {expected}.") from None
    return parsed


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for row in rows:
            print(json.dumps(row, ensure_ascii=False), file=file)
