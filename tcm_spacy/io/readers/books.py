"""Cut running text into records."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from tcm_spacy.core.tables import DECLARED
from tcm_spacy.io.readers.table import InputError


def split_text(lines: Iterable[str], how: str | None) -> Iterator[tuple[int, str]]:
    """Each record with the number of its first line. Only blanks are dropped.

    `how` is None for the whole text, `lines`, `paragraphs`, a splitter that a feature declares
    such as `cases`, or a regular expression for the first line of a record.
    """
    if how in DECLARED.splitters:
        text = "".join(lines)
        yield from _cut_at(text, DECLARED.splitters[how](text))
        return
    begins = _rule(how)
    held: list[str] = []
    first = 1
    for number, line in enumerate(lines, 1):
        if not line.strip():
            held += [line] if held else []
            continue
        if held and begins(line, held):
            yield first, "".join(held).rstrip()
            held = []
        first = first if held else number
        held.append(line)
    if held:
        yield first, "".join(held).rstrip()


def _cut_at(text: str, starts: list[int]) -> Iterator[tuple[int, str]]:
    line = 1
    for start, end in pairwise([0, *starts, len(text)]):
        piece = text[start:end]
        if record := piece.strip():
            yield line + piece.count("\n", 0, piece.index(record[0])), record
        line += piece.count("\n")


def _rule(how: str | None) -> Callable[[str, list[str]], object]:
    match how:
        case None:
            return lambda line, held: False
        case "lines":
            return lambda line, held: True
        case "paragraphs":
            return lambda line, held: not held[-1].strip()
    try:
        pattern = re.compile(how)
    except re.error as error:
        raise InputError(f"--split-at {how!r} is not a regular expression: {error}") from None
    return lambda line, held: pattern.match(line.strip())
