"""The body of an RTF document, with tracked changes accepted."""

import re
from collections.abc import Iterator
from pathlib import Path

from tcm_spacy.io.readers.documents import Block
from tcm_spacy.io.readers.paragraphs import CellPlace, Paragraph, paired, paragraph_blocks

_WORDS = re.compile(r"\\\\|\\(intbl|cell|row|trowd|clvmrg|cellx-?\d+|deleted)(?![a-z0-9]) ?")
# A character that Unicode reserves for such use carries those words through the library.
_MARK = "\ufdd0"


def rtf_blocks(path: Path) -> list[Block]:
    from striprtf.striprtf import rtf_to_text

    source = re.sub(r"[\x80-\xff]", lambda m: rf"\'{ord(m[0]):x}", path.read_text("latin-1"))
    text = rtf_to_text(_WORDS.sub(_marked, source))
    return paragraph_blocks(_paragraphs(paired(text)))


def _marked(word: re.Match[str]) -> str:
    if word[1] == "deleted":
        return r"\*"  # RTF's own sign to skip the rest of a group
    return f"{_MARK}{word[1]}{_MARK}" if word[1] else word[0]


def _paragraphs(text: str) -> Iterator[Paragraph]:
    held, in_table, is_merged = "", False, False
    places: list[CellPlace] = []
    for words, mark in re.findall(rf"(.*?)(?:\n|\Z|{_MARK}(.*?){_MARK})", text):
        held += words
        in_table |= mark == "intbl"
        is_merged |= mark == "clvmrg"
        if mark == "trowd":
            places = []
        elif mark.startswith("cellx"):
            places.append(CellPlace(int(mark.removeprefix("cellx")), is_merged))
            is_merged = False
        elif mark in ("", "cell", "row"):
            yield Paragraph(held, in_table, mark == "cell", places if mark == "row" else None)
            held, in_table = "", False
