"""Find the header in rows of cells: under any title, and in one row or several."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_high
from typing import Any, NamedTuple

from tcm_spacy.io.readers.cells import as_typed
from tcm_spacy.io.readers.columns import is_clinical
from tcm_spacy.io.readers.lines import Line
from tcm_spacy.io.readers.names import could_be_name, is_known_name, known_names, split_names
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.headings import name_key

_LONGEST_TITLE = 30  # rows
_HAN = re.compile(f"[{HAN}]+")
_DIGITS = re.compile(r"\d+")
_NUMBERED = re.compile("[^字]*0[^字]*")  # the shape of an id, a date or a number
_LETTERS = re.compile("[A-Za-z]+")
_FIELD = re.compile("[A-Za-z_]{2,}|[-=]{2,}")  # or the rule that a database prints under it
_RATIO = re.compile(r"[\w^*×%]{1,8}/[a-z]{1,4}")
_UNIT = re.compile(r"[(\[].{1,12}[)\]]|[a-zμ%°]{1,6}|[-—/]*")


class Header(NamedTuple):
    asked: int  # how many of its cells the user named
    known: int  # and how many have a usual name
    line: Line


def find_header(head: Sequence[Line], expected: Sequence[str]) -> Header | None:
    """Choose the row that is likeliest to be the header.

    The search ends at the first row that has as many filled cells as the data.
    """
    if not head:
        return None
    wanted = {name_key(part) for name in expected for part in (name, *split_names(name))}
    usual = median_high(line.filled for line in head[len(head) // 2 :])
    candidates = []
    for line in head[:_LONGEST_TITLE]:
        names = list(filter(could_be_name, map(as_typed, line.cells)))
        known = sum(map(is_known_name, names)) if line.filled > 1 or usual == 1 else 0
        candidates.append(Header(len(wanted.intersection(map(name_key, names))), known, line))
        is_clear = candidates[-1].asked if wanted else known > 1
        if (line.filled >= usual > 1 or (is_clear and line.filled > 1)) and not _is_caption(line):
            break
    if not any(header.asked or header.known for header in candidates):
        wide = [header for header in candidates if header.line.filled * 2 > usual] or candidates
        return next((header for header in wide if not _is_caption(header.line)), wide[0])
    return max(candidates, key=lambda h: (h.asked, h.known, h.line.filled))


def _is_caption(line: Line) -> bool:
    """Whether a row holds labels with their values, such as "导出日期：, 2024-01-01"."""
    cells = [cell.replace("：", ":") for cell in line.own.values()]
    return any(":" in cell for cell in cells) and not all(cell.endswith(":") for cell in cells)


def shape(cell: str) -> str:
    """A cell's pattern of letters, digits and Chinese: the ids A001 and ZY27 both give A0."""
    return _HAN.sub("字", _LETTERS.sub("A", _DIGITS.sub("0", cell.strip())))


def is_header(header: Header, head: Sequence[Line]) -> bool:
    """Whether the row is more like names than like the records under it."""
    top = header.line
    if header.asked or header.known > 1:
        return True
    below = [line.own for line in head if line.number > top.number and line.cells != top.cells]
    evidence = 2 * header.known
    for at, name in top.own.items():
        cells = [row[at] for row in below if at in row]
        shapes = set(map(shape, cells))
        is_numbered_alike = "0" in shape(name) and shape(name) in shapes
        if is_numbered_alike or name in cells or "某" in name or not could_be_name(name):
            evidence -= 1
        elif (
            name_key(name).endswith(known_names("ending"))
            or (name.isascii() and any(map(_HAN.search, cells)))
            or (shapes and "0" not in shape(name) and all(map(_NUMBERED.fullmatch, shapes)))
        ):
            evidence += 1
    return evidence > 0


def is_record(line: Line) -> bool:
    """Whether a row has clinical sentences, which no title has. Alone, they must be denser."""
    sentences = [cell for cell in line.own.values() if not could_be_name(cell)]
    is_label = any(cell.endswith((":", "：")) for cell in line.own.values())
    return not is_label and is_clinical(sentences, share=0.25 if line.filled > 1 else 0.4)


def header_lines(header: Header, head: Sequence[Line]) -> list[Line]:
    """All the rows of a header, as where 四诊 (examinations) stands above 舌象 and 脉象."""
    first = last = head.index(header.line)
    while first and _continues(head[first - 1], head[first]):
        first -= 1
    while last + 1 < len(head) and _continues(head[last], head[last + 1]):
        last += 1
    return list(head[first : last + 1])


def _continues(upper: Line, lower: Line) -> bool:
    above, below = upper.own, lower.own
    is_next = lower.number == upper.number + 1
    if not is_next or upper.filled < 2 or _is_caption(upper) or not below:
        return False
    if not all(map(could_be_name, [*above.values(), *below.values()])):
        return False
    names = list(below.values())
    if lower.repeated:
        return not any(_NUMBERED.fullmatch(shape(above.get(at, ""))) for at in lower.repeated)
    if len(names) < 2 or is_clinical(names) or any(map(_DIGITS.search, names)):
        return False
    usual = [is_known_name(name) or name.endswith(known_names("ending")) for name in names]
    # Without merged cells, a name over several columns shows as a gap on its right.
    under_groups = all(at not in above or (at + 1 in below and at + 1 not in above) for at in below)
    return under_groups or 3 * sum(usual) >= 2 * len(names)


def explains_columns(line: Line, names: Sequence[str]) -> bool:
    """Whether the row under a header gives units, hints for filling in, or a database's names."""
    cells = list(line.own.values())
    if len(cells) > 1 and all(map(_FIELD.fullmatch, cells)) and _HAN.search("".join(names)):
        return True
    keys = list(map(name_key, cells))
    if any(key.strip("()[]") in known_names("hint") for key in keys):
        return not is_clinical(cells, share=0.25)
    units = [key.strip("()[]") in known_names("unit") or _RATIO.fullmatch(key) for key in keys]
    return any(units) and all(
        is_unit or _UNIT.fullmatch(key) or key in known_names("text")
        for key, is_unit in zip(keys, units, strict=True)
    )


def column_names(lines: Sequence[Line]) -> list[str]:
    """A name for each column, from the lowest header row. The row above tells equal names apart."""
    width = max(len(line.cells) for line in lines)
    names, groups = [""] * width, [""] * width
    for line in lines:
        own, group = line.own, ""
        for at in range(width):
            group = (names[at] or group) if at in own else ""
            if at in own:
                names[at], groups[at] = own[at], group if group != own[at] else ""
    counts = Counter(names)
    for at, (name, group) in enumerate(zip(names, groups, strict=True)):
        if group and is_known_name(group) and not is_known_name(name):
            names[at] = f"{group} ({name})"
        elif group and counts[name] > 1:
            names[at] = f"{name} ({group})"
    return unique_names(names)


def unique_names(cells: Sequence[Any]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = " ".join(as_typed(cell).split()) or f"column {position}"
        names[f"{name} ({position})" if name in names else name] = None
    return list(names)
