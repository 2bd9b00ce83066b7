"""A cell's value as the person who typed it saw it."""

import datetime
import math
import re
from typing import Any

# A spreadsheet would run these, unless a quote is put before them. ++ or - is no formula.
FORMULA = re.compile(r"(?![-+]+\Z)(?:[\t\r]|\s*[-=+@＝＋－＠])")


def as_typed(value: Any) -> str:
    """12.0 is "12", a date has no midnight, and a missing value is ""."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
