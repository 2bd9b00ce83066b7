"""The table of syndrome elements, and the splitting of a syndrome name into them."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from tcm_spacy.text.folding import fold
from tcm_spacy.text.tables import data_rows, expand_choices, read_text

KINDS = ("location", "nature")
_OPEN = "?"
# 气虚证 is 气虚, and must not be cut as 气|虚证.
_SUFFIX = re.compile(r"(?<=\w\w)[证症型](?=$|[\W类兼夹合伴])")


class Split(NamedTuple):
    elements: list[str]  # spelt or implied, in the order of the name
    open: list[str]  # neither given nor ruled out: 肾虚 does not say what is lacking


class ElementTable:
    """Rows of (elements, kind, spellings), as in data/syndrome_elements.tsv. A later row wins."""

    def __init__(self, rows: Iterable[Sequence[str]]) -> None:
        self.kinds: dict[str, str] = {}
        self._meanings: dict[str, list[str]] = {}
        for row in rows:
            names, kind, patterns = (cell.strip() for cell in (*row, "", "")[:3])
            spellings = list(expand_choices(fold(patterns)))
            if kind in KINDS and len(names.split()) == 1:
                self.kinds[names] = kind
                spellings.append(fold(names))
            elif kind not in ("implied", "ignore"):
                raise ValueError(
                    "A row of the element table is an element, its kind (location or nature) and "
                    f"its spellings, between tabs; or its kind is implied or ignore. Got {row}."
                )
            self._meanings.update(dict.fromkeys(spellings, names.split() * (kind != "ignore")))
        used = {name.lstrip(_OPEN) for names in self._meanings.values() for name in names}
        if undefined := used - set(self.kinds):
            raise ValueError(f"The element table implies {sorted(undefined)}, but gives no kind.")
        self._longest = max(map(len, self._meanings), default=1)

    @classmethod
    def load(cls, additions: str | Path | None = None) -> "ElementTable":
        """The built-in table, with the rows of a user's file over it."""
        lines = read_text(additions).splitlines() if additions else []
        own = [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]
        return cls([*data_rows(Path(__file__).with_name("data") / "syndrome_elements.tsv"), *own])

    def split(self, name: str) -> Split:
        """Maximum matching from both ends: the cut that explains more, in fewer pieces, wins."""
        chars = _SUFFIX.sub("", "".join(fold(name).split()))
        # On a tie the backward cut stands, since a name ends in its nature: 脾|虚寒.
        pieces = min(self._backward(chars), self._forward(chars), key=self._cost)
        names = dict.fromkeys(name for piece in pieces for name in self._meanings.get(piece, ()))
        return Split(
            [name for name in names if not name.startswith(_OPEN)],
            [name[1:] for name in names if name.startswith(_OPEN) and name[1:] not in names],
        )

    def _cost(self, pieces: list[str]) -> tuple[int, int]:
        return sum(piece not in self._meanings for piece in pieces), len(pieces)

    def _forward(self, chars: str) -> list[str]:
        pieces, start = [], 0
        while start < len(chars):
            tries = (chars[start : start + size] for size in range(self._longest, 1, -1))
            pieces.append(next(filter(self._meanings.__contains__, tries), chars[start]))
            start += len(pieces[-1])
        return pieces

    def _backward(self, chars: str) -> list[str]:
        pieces, end = [], len(chars)
        while end:
            tries = (chars[end - size : end] for size in range(min(self._longest, end), 1, -1))
            pieces.append(next(filter(self._meanings.__contains__, tries), chars[end - 1]))
            end -= len(pieces[-1])
        return pieces[::-1]


@cache
def builtin_table() -> ElementTable:
    return ElementTable.load()


@lru_cache(maxsize=4096)
def _builtin_split(name: str) -> tuple[str, ...]:
    return tuple(builtin_table().split(name).elements)


def split_syndrome(name: str, table: ElementTable | None = None) -> list[str]:
    """The elements that a syndrome name spells or implies: 肝郁脾虚 is 肝, 气滞, 脾, 气虚."""
    return table.split(name).elements if table else list(_builtin_split(name))
