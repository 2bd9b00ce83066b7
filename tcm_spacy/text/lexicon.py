"""The lexicon: terms with their labels and normal forms, and a search for them in a text."""

import csv
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from tcm_spacy.text.folding import fold
from tcm_spacy.text.reading import Reading
from tcm_spacy.text.tables import read_text
from tcm_spacy.text.word_lists import WordLists, installed


class Term(NamedTuple):
    text: str
    label: str
    normal: str


class Match(NamedTuple):
    start: int
    end: int
    label: str
    normal: str


class Lexicon:
    """Terms by their folded spelling. If two are spelt alike, the later one is kept."""

    def __init__(self, terms: Iterable[Term]) -> None:
        terms = list(terms)
        spellings = Reading(fold("\0".join(term.text for term in terms))).chars.split("\0")
        self.terms = dict(zip(spellings, terms, strict=False))
        self._meanings = [term[1:] for term in self.terms.values()]
        self._automaton = AhoCorasick(self.terms)

    def __len__(self) -> int:
        return len(self.terms)

    def occurrences(self, chars: str) -> list[tuple[int, int, str, str]]:
        """Return the start, end, label and normal form of every match, even where they overlap."""
        meanings = self._meanings
        return [
            (start, end, *meanings[index])
            for index, start, end in self._automaton.find_matches_as_indexes(chars, True)
            if chars[start] > "z" < chars[end - 1] or not _is_inside_word(chars, start, end)
        ]


def _is_inside_word(chars: str, start: int, end: int) -> bool:
    """Whether a match is only part of a Latin word or a number, as ALT is in SALT."""
    return _same_run(chars[start - 1 : start], chars[start]) or _same_run(
        chars[end - 1], chars[end : end + 1]
    )


def _same_run(left: str, right: str) -> bool:
    pair = left + right
    return len(pair) == 2 and pair.isascii() and (pair.isalpha() or pair.isdigit())


@lru_cache(maxsize=8)
def lexicon_from(lists: WordLists) -> Lexicon:
    """Build a lexicon from files that are each named for a label.

    A line is a normal form, then a tab and its aliases, which are joined by |.
    """
    return Lexicon(
        Term(text, label, normal)
        for name in lists.files
        for label in [Path(name).stem.upper()]
        for normal, *aliases in lists.rows(name)
        for text in (normal, *"|".join(aliases).split("|"))
        if text
    )


@cache
def builtin_lexicon() -> Lexicon:
    return lexicon_from(installed().only("lexicon/"))


def make_term(cells: Iterable[str]) -> Term:
    """Make a user's term from (text, label) or (text, label, normal form)."""
    parts = [] if isinstance(cells, str) else [str(cell).strip() for cell in cells]
    if not 2 <= len(parts) <= 3 or not all(parts[:2]):
        raise ValueError("a term is (text, label) or (text, label, normal form)")
    text, label, normal = [*parts, ""][:3]
    return Term(text, label.upper(), normal)


_HEADER_CELLS = {"label", "type", "类型", "标签", "类别"}


def read_terms(path: str | Path) -> Iterator[Term]:
    """Read terms from a file of `text, label[, normal form]` lines, tab- or comma-separated."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        separator = next((sign for sign in "\t,;，" if sign in line), " ")
        cells = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True), [])
        while cells and not cells[-1].strip():
            cells.pop()
        if not cells or cells[0].startswith("#"):
            continue
        try:
            term = make_term(cells)
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
        if term.label.lower() not in _HEADER_CELLS:
            yield term
