"""Read the package's editable tables, and the text files that users bring."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

DATA = Path(__file__).with_name("data")

_CHOICE = re.compile(r"\{(.*?)\}")

# What Chinese Windows and everything else save. A BOM is recognised whatever is listed.
ENCODINGS = ["utf_8", "gb18030", "utf_16"]


def encoding_of(data: bytes) -> str | None:
    """Which of ENCODINGS the bytes are in, if any."""
    from charset_normalizer import from_bytes

    # The mess score is not used: terse clinical text looks like noise, and loses to mojibake.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False)
    return min((match.encoding for match in matches), key=ENCODINGS.index, default=None)


def read_text(path: str | Path) -> str:
    """The text of a file saved as UTF-8, GBK or UTF-16, with its line ends untouched."""
    data = Path(path).read_bytes()
    encoding = encoding_of(data)
    if encoding is None:
        raise ValueError(f"{path} is not UTF-8, GBK or UTF-16 text. Save it again as UTF-8.")
    return data.decode(encoding).removeprefix("\ufeff")


def data_rows(path: Path) -> list[list[str]]:
    """The cells of one of the package's own tab-separated tables."""
    return tab_rows(path.read_text("utf-8-sig"))


def tab_rows(text: str) -> list[list[str]]:
    """The cells of a tab-separated table, without blank and comment lines."""
    lines = text.splitlines()
    return [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]


def expand_choices(patterns: str) -> Iterator[str]:
    """The spellings in a list of patterns: {a|b}c is ac and bc."""
    for pattern in patterns.split():
        choices = [part.split("|") for part in _CHOICE.split(pattern)]
        yield from filter(None, map("".join, product(*choices)))
