"""A cell's value as the person who typed it saw it."""

import datetime
import math
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, TypeVar

T = TypeVar("T")

# A spreadsheet would run these, unless a quote is put before them. ++ or - is no formula.
FORMULA = re.compile(r"(?![-+]+\Z)(?:[\t\r]|\s*[-=+@＝＋－＠])")
_ROUNDED = re.compile(r"\d(?:\.\d+)?[Ee]\+\d\d")
_ZEROED = re.compile(r"\d{15}0+")


class Uncalculated:
    """Stands for a formula whose result was not saved with the workbook."""


def as_typed(value: Any) -> str:
    """12.0 is "12", a date has no midnight, and a missing value is ""."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if value is None or isinstance(value, Uncalculated):
        return ""
    if isinstance(value, float):
        return _float_as_typed(value)
    if isinstance(value, Decimal):
        digits = f"{value:f}"
        return digits.rstrip("0").removesuffix(".") if "." in digits else digits
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def _float_as_typed(value: float) -> str:
    if math.isnan(value):
        return ""
    # Excel keeps 15 digits and fills up with zeros, so only another last digit proves a 16th.
    if value.is_integer() and (abs(value) < 1e15 or (abs(value) < 2**53 and value % 10)):
        return str(int(value))
    return f"{value:.15G}"


def without_escapes(text: T) -> T | str:
    """Other programs leave Excel's escapes, such as _x000D_, in the text that they export."""
    if not isinstance(text, str) or "_x00" not in text:
        return text
    lines = re.sub("(?:_x000[Dd]_)+(?:\n|_x000[Aa]_)?", "\n", text)
    return re.sub("_x(00[01][0-9A-Fa-f])_", lambda escape: chr(int(escape[1], 16)), lines)


def has_lost_digits(typed: str, *, by_zeros: bool = False) -> bool:
    """Whether a long number was rounded, as 110101199003074258 is to 1.10101E+17.

    With `by_zeros`, 110101199003074000 counts too. See `end_in_zeros`.
    """
    return bool(_ROUNDED.fullmatch(typed) or (by_zeros and _ZEROED.fullmatch(typed)))


def end_in_zeros(ids: Iterable[str]) -> bool:
    """Whether the digits after the 15th, which Excel loses, are all zeros, and not by chance."""
    ends = "".join(key[15:] for key in set(ids) if key.isdecimal())
    return len(ends) >= 3 and not ends.strip("0")


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def arrow_rows(batch: Any) -> Iterator[tuple[Any, ...]]:
    """The rows of an Arrow batch. A value that Python cannot hold does not stop the others."""
    return zip(*map(_column_values, batch.columns), strict=True)


def _column_values(column: Any) -> list[Any]:
    try:
        return column.to_pylist()
    except (ValueError, OverflowError):
        return [_scalar_value(scalar) for scalar in column]


def _scalar_value(scalar: Any) -> Any:
    try:
        return scalar.as_py()
    except UnicodeError as error:
        return getattr(error, "object", None)
    except (ValueError, OverflowError):  # such as a date in the year 0
        return None
