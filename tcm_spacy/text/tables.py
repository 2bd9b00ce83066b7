"""Read the package's editable tables, and the text files that users bring."""

import codecs
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from pathlib import Path

DATA = Path(__file__).with_name("data")

_CHOICE = re.compile(r"\{(.*?)\}")

# What Chinese Windows and everything else save without a BOM; cp950 is Big5. Ties go to the first.
_ENCODINGS = ("utf-8", "gb18030", "cp950")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_SAMPLE = 4096  # bytes
_SIGNS = re.compile("[\xa0-\xff\u0391-\u03c9\u2010-\u22ff\u3000-\u301f\ufeff\uff01-\uff5e]")


def encoding_of(data: bytes) -> str | None:
    """Whether the bytes are UTF-8, GBK, Big5 or UTF-16; None if they are none, or are damaged.

    Short texts are often valid in several of these, so the one that gives the commonest
    characters wins. General detectors take terse clinical text for noise.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif b"\0" in data[:2]:  # UTF-16 without a BOM would pass for UTF-8
        return None
    elif data.startswith(codecs.BOM_UTF8) or not (first := _NOT_ASCII.search(data)):
        encoding = "utf-8"
    else:
        sample = data[first.start() : first.start() + _SAMPLE]
        encoding = max(_ENCODINGS, key=lambda name: _commonness(sample, name))
    try:
        data.decode(encoding)
    except UnicodeError:
        return None
    return encoding


def _commonness(sample: bytes, encoding: str) -> float:
    text = sample.decode(encoding, "replace")
    scores = [_character_score(character) for character in text if not character.isascii()]
    # Chance gives only a little valid UTF-8, and hardly ever without strange characters.
    if encoding == "utf-8" and (
        min(scores) > 0 or (len(scores) > 20 and "\ufffd" not in text[:-1])
    ):
        return 2
    return sum(scores) / len(scores)


@lru_cache(maxsize=8192)
def _character_score(character: str) -> float:
    """GB 2312 and Big5 each list the common characters first."""
    if (
        _SIGNS.match(character)
        or b"\xb0\xa1" <= character.encode("gb2312", "ignore") <= b"\xd7\xf9"
        or b"\xa4\x40" <= character.encode("big5", "ignore") <= b"\xc6\x7e"
    ):
        return 1
    if character == "\ufffd":
        return -1
    return 0.5 if character >= "\u2000" and character.isprintable() else 0


def read_text(path: str | Path) -> str:
    """The text of a file saved as UTF-8, GBK, Big5 or UTF-16, with its line ends untouched."""
    data = Path(path).read_bytes()
    encoding = encoding_of(data)
    if encoding is None:
        raise ValueError(f"{path} is not UTF-8, GBK, Big5 or UTF-16 text. Save it again as UTF-8.")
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
