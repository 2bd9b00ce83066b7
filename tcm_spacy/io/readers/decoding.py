"""Stream a text file in the encoding that it was saved in."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tcm_spacy.io.readers.table import InputError
from tcm_spacy.text.tables import encoding_of

_SAMPLE = 1 << 20
# After one of these, at an even offset, none of our encodings is inside a character.
_SAFE_CUT = re.compile(rb"(?s)(?:..)*.[\x00-\x2f]")
_CHINESE_WORD = re.compile("[\u4e00-\u9fff]{2}")


@dataclass(frozen=True)
class TextFile:
    path: Path
    name: str
    encoding: str

    def lines(self) -> Iterator[str]:
        """Yield the lines, with every line end read as a line feed.

        Undecodable bytes become lone surrogates, so that only their row fails.
        """
        with self.path.open(encoding=self.encoding, errors="surrogateescape") as file:
            try:
                # Files that were joined keep their BOMs, and Windows' `copy` ends with a Ctrl+Z.
                lines = map(_as_utf8_if_it_is, file) if self.encoding == "gb18030" else file
                yield from (line.removeprefix("\ufeff").removesuffix("\x1a") for line in lines)
            except UnicodeError as error:
                raise InputError(f"{self.name} is not {self.encoding} text throughout.") from error

    def has_both_line_ends(self) -> bool:
        """Whether some lines end with CR LF, and others with LF alone."""
        with self.path.open(encoding=self.encoding, errors="replace") as file:
            while file.read(_SAMPLE):
                pass
            return file.newlines == ("\n", "\r\n")


def _as_utf8_if_it_is(line: str) -> str:
    """A UTF-8 file may be joined to a GBK one. Chance hardly makes GBK read as Chinese in UTF-8."""
    try:
        other = line.encode("gb18030", "surrogateescape").decode("utf-8")
    except UnicodeError:
        return line
    return other if _CHINESE_WORD.search(other) else line


def text_file(path: Path, name: str, encoding: str | None) -> TextFile:
    if encoding is None:
        with path.open("rb") as file:
            sample = file.read(_SAMPLE)
            if len(sample) == _SAMPLE:
                cut = _SAFE_CUT.match(sample, _SAMPLE - 65536)
                sample = sample[: cut.end()] if cut else sample + file.read()
        encoding = encoding_of(sample)
        if encoding is None:
            raise InputError(
                f"{name} is not UTF-8, GBK, Big5 or UTF-16 text, or is damaged. Name its "
                "encoding with --encoding; rows with undecodable bytes are then listed one by one."
            )
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, gb18030 or big5.") from None
    # Files called GBK or GB2312 often hold characters of their superset.
    is_gb = codecs.lookup(encoding).name in ("gbk", "gb2312")
    return TextFile(path, name, "gb18030" if is_gb else encoding)
