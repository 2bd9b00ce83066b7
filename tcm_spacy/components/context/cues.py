"""Cue rules as data, and the search for them."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from tcm_spacy.text.folding import fold
from tcm_spacy.text.tables import data_rows, expand_choices

DATA = Path(__file__).with_name("data")

STATUS_OF = {
    "denied": "absent",
    "resolved": "absent",
    "uncertain": "uncertain",
    "hypothetical": "uncertain",
}
TRENDS = ("improved", "unchanged", "worse")
PEOPLE = ("relative", "child", "pronoun", "anyone", "writer", "patient")
# These say whom or what time a stretch of text is about, whichever spans lie in it.
SETTINGS = (*PEOPLE, "other", "general", "past", "now", "ongoing")
_KINDS = (*STATUS_OF, "affirmed", *TRENDS, *SETTINGS, "stop", "pseudo")
_DIRECTIONS = ("forward", "backward", "both")
_SCOPES = ("next", "clause", "list", "sentence")


class Cue(NamedTuple):
    text: str
    kind: str
    direction: str
    scope: str


class Found(NamedTuple):
    """A cue at its place in a passage."""

    start: int
    end: int
    cue: Cue


class CueFinder:
    """Finds the longest cue at each place. Of two cues with one spelling, the later stays."""

    def __init__(self, cues: Iterable[Cue]) -> None:
        self._cues = list({cue.text: cue for cue in cues}.values())
        self._automaton = AhoCorasick([c.text for c in self._cues], MatchKind.LeftmostLongest)

    def __call__(self, chars: str) -> list[Found]:
        cues = self._cues
        return [
            Found(start, end, cues[index])
            for index, start, end in self._automaton.find_matches_as_indexes(chars)
            if cues[index].kind != "pseudo"
        ]


def cues_from_rows(rows: Iterable[Sequence[str]]) -> list[Cue]:
    """Cues from (kind, direction, scope, patterns) rows, as in data/context_cues.tsv."""
    cues = []
    for row in rows:
        if (
            len(row) != 4
            or row[0] not in _KINDS
            or row[1] not in _DIRECTIONS
            or row[2] not in _SCOPES
        ):
            raise ValueError(
                f"A cue rule is [kind, direction, scope, cues], with a kind of {_KINDS}, "
                f"a direction of {_DIRECTIONS} and a scope of {_SCOPES}; got {list(row)}."
            )
        kind, direction, scope, patterns = row
        cues += [Cue(text, kind, direction, scope) for text in expand_choices(fold(patterns))]
    return cues


@cache
def builtin_cues(table: str) -> list[Cue]:
    return cues_from_rows(data_rows(DATA / f"{table}_cues.tsv"))


@cache
def words(name: str) -> str:
    """A row of data/neighbours.tsv, as a regular expression that matches any of its words."""
    rows = data_rows(DATA / "neighbours.tsv")
    found = {
        word for key, patterns in rows if key == name for word in expand_choices(fold(patterns))
    }
    return f"(?:{'|'.join(sorted(found, key=lambda word: (-len(word), word)))})"
