"""The body of a binary Word or WPS document (.doc, .wps), with tracked changes accepted.

The names in brackets are those of Microsoft's specification, [MS-DOC].
"""

import re
from collections.abc import Iterator
from pathlib import Path
from struct import unpack_from

from tcm_spacy.io.readers.documents import Block
from tcm_spacy.io.readers.paragraphs import CellPlace, Paragraph, paired, paragraph_blocks

Properties = dict[int, bytes]

_PAGE = 512
_WORD_97 = 0xC1  # the first version that stores Unicode
_ENCRYPTED, _SECOND_TABLE = 0x100, 0x200
_ONE_BYTE_TEXT = 1 << 30
# Where the file's header (Fib) keeps the length of the body, and the places of three structures.
_BODY_LENGTH, _CHARACTER_PAGES, _PARAGRAPH_PAGES, _PIECES = 0x4C, 0xFA, 0x102, 0x1A2
# Properties (Sprm).
_DELETED, _IN_TABLE, _ENDS_ROW, _STORED_APART = 0x800, 0x2416, 0x2417, 0x6646
_TABLE_LAYOUT = 0xD608
_MERGE_BITS, _MERGED_UPWARDS = 0x60, 0x20
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)
_FIELD_CODE = re.compile("\x13[^\x13\x14\x15]*[\x14\x15]")
_CONTROLS = dict.fromkeys([*range(9), 0x15, 0x1F]) | {0x0B: "\n", 0x0C: "\n", 0x1E: "-"}


def doc_blocks(path: Path) -> list[Block]:
    from olefile import OleFileIO

    with OleFileIO(path) as file:
        main = file.openstream("WordDocument").read()
        version, flags = unpack_from("<2xH6xH", main)
        if version < _WORD_97 or flags & _ENCRYPTED:
            raise ValueError("The document is encrypted, or older than Word 97.")
        table = file.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()
        data = file.openstream("Data").read() if file.exists("Data") else b""
    return paragraph_blocks(_paragraphs(main, table, data))


def _paragraphs(main: bytes, table: bytes, data: bytes) -> Iterator[Paragraph]:
    deleted = bytearray(len(main))
    for start, end, properties in _runs(main, table, _CHARACTER_PAGES):
        if _DELETED in properties:
            deleted[start:end] = b"\1" * (end - start)
    by_end = {end: properties for _, end, properties in _runs(main, table, _PARAGRAPH_PAGES)}
    held: list[str] = []
    for character, end in _characters(main, table):
        if character not in "\r\7":
            held += [] if deleted[end - 1] else [character]
            continue
        properties = by_end.get(end, {})
        if _STORED_APART in properties:
            at = int.from_bytes(properties[_STORED_APART], "little")
            properties = _properties(data[at + 2 : at + 2 + unpack_from("<H", data, at)[0]])
        row = _cell_places(properties.get(_TABLE_LAYOUT)) if _ENDS_ROW in properties else None
        yield Paragraph(_shown("".join(held)), _IN_TABLE in properties, character == "\7", row)
        held = []
    yield Paragraph(_shown("".join(held)))


def _cell_places(layout: bytes | None) -> list[CellPlace]:
    """From the layout of a row (TDefTableOperand), whose last cells may lack their settings."""
    if not layout:
        return []
    count = layout[2]
    edges = unpack_from(f"<{count}h", layout, 5)
    flags = layout[5 + 2 * count :: 20].ljust(count, b"\0")
    merged = (flag & _MERGE_BITS == _MERGED_UPWARDS for flag in flags)
    return list(map(CellPlace, edges, merged))


def _shown(text: str) -> str:
    """The text as Word shows it, without field codes or the marks for pictures and notes."""
    count = 1
    while count:
        text, count = _FIELD_CODE.subn("", text)
    return paired(text).translate(_CONTROLS)


def _structure(main: bytes, table: bytes, place: int) -> bytes:
    start, length = unpack_from("<II", main, place)
    return table[start : start + length]


def _characters(main: bytes, table: bytes) -> Iterator[tuple[str, int]]:
    """Each character of the body in the order of reading, with the offset at which it ends."""
    pieces = _structure(main, table, _PIECES)
    while pieces[0] == 1:  # formatting (Prc) comes before the list of pieces (PlcPcd)
        pieces = pieces[3 + unpack_from("<H", pieces, 1)[0] :]
    count = (unpack_from("<I", pieces, 1)[0] - 4) // 12
    (length,) = unpack_from("<I", main, _BODY_LENGTH)
    bounds = [min(bound, length) for bound in unpack_from(f"<{count + 1}I", pieces, 5)]
    for number in range(count):
        (start,) = unpack_from("<2xI", pieces, 9 + 4 * count + 8 * number)
        size = bounds[number + 1] - bounds[number]
        if start & _ONE_BYTE_TEXT:
            start, width = (start - _ONE_BYTE_TEXT) // 2, 1
            text = main[start : start + size].decode("cp1252", "replace")
        else:
            width, text = 2, "".join(map(chr, unpack_from(f"<{size}H", main, start)))
        yield from zip(text, range(start + width, start + width * (size + 1), width), strict=True)


def _runs(main: bytes, table: bytes, place: int) -> Iterator[tuple[int, int, Properties]]:
    """The start, the end and the properties of each run of characters or each paragraph (Fkp)."""
    index = _structure(main, table, place)
    count = (len(index) - 4) // 8
    for number in unpack_from(f"<{count}I", index, 4 * count + 4):
        page = main[number * _PAGE : (number + 1) * _PAGE]
        bounds = unpack_from(f"<{page[-1] + 1}I", page)
        for run in range(page[-1]):
            at = 2 * page[4 * len(bounds) + run * (1 if place == _CHARACTER_PAGES else 13)]
            if not at:
                continue
            if place == _CHARACTER_PAGES:
                stored = page[at + 1 : at + 1 + page[at]]
            elif page[at]:  # a paragraph's length is in words, and its style comes first
                stored = page[at + 3 : at + 2 * page[at]]
            else:
                stored = page[at + 4 : at + 2 + 2 * page[at + 1]]
            yield bounds[run], bounds[run + 1], _properties(stored)


def _properties(stored: bytes) -> Properties:
    """The properties in a list (grpprl) that are not switched off."""
    found, at = {}, 0
    while at + 2 < len(stored):
        code, first = unpack_from("<HB", stored, at)
        size = _OPERAND_SIZES[code >> 13] or first + 1
        if code == _TABLE_LAYOUT:
            size = int.from_bytes(stored[at + 2 : at + 4], "little") + 1
        if size > 1 or first & 1:
            found[code] = stored[at + 2 : at + 2 + size]
        at += 2 + size
    return found
