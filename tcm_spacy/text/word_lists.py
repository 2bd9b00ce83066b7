"""Copies of the package's data files, which a trained component saves with its weights.

A model's features come from the lexicon and other word lists. With its own copy, a saved model
reads text as it did in training, whatever a later release changes in those lists.
"""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo
from zlib import crc32

from tcm_spacy.text.tables import DATA, tab_rows

# What finding terms depends on, and what cutting words depends on besides.
TERM_FILES = (*sorted(DATA.glob("lexicon/*.tsv")), DATA / "herb_affixes.tsv")
WORD_FILES = (*TERM_FILES, DATA / "boundaries.safetensors")


class WordLists:
    """The contents of some data files, by their names under `data/`. It never changes."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = dict(sorted(files.items()))
        # Caches look these lists up for every text, so comparing two must be quick.
        self._checksums = frozenset((name, crc32(data)) for name, data in self.files.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WordLists) and self._checksums == other._checksums

    def __hash__(self) -> int:
        return hash(self._checksums)

    def rows(self, name: str) -> list[list[str]]:
        """The cells of one tab-separated file."""
        return tab_rows(self.files[name].decode("utf-8-sig"))

    def only(self, *prefixes: str) -> "WordLists":
        """The files whose names start with one of these."""
        return WordLists({n: data for n, data in self.files.items() if n.startswith(prefixes)})

    def to_zip(self) -> bytes:
        packed = BytesIO()
        with ZipFile(packed, "w") as archive:
            for name, content in self.files.items():
                # A ZipInfo has a fixed date, so the same lists always give the same bytes.
                archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
        return packed.getvalue()


@lru_cache(maxsize=8)
def from_zip(packed: bytes) -> WordLists:
    with ZipFile(BytesIO(packed)) as archive:
        return WordLists({name: archive.read(name) for name in archive.namelist()})


@cache
def installed(paths: Iterable[Path] = WORD_FILES) -> WordLists:
    """These files as the installed package has them."""
    return WordLists({p.as_posix().rpartition("/data/")[2]: p.read_bytes() for p in paths})
