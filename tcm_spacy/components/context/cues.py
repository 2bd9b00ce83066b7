"""Context cues as data, and where they occur."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tcm_spacy.text.folding import fold
from tcm_spacy.text.tables import data_rows, expand_choices

DATA = Path(__file__).with_name("data")

STATUS_OF = {
    "denied": "absent",
    "resolved": "absent",
    "uncertain": "uncertain",
    "hypothetical": "uncertain",
}
_KINDS = (*STATUS_OF, "other", "patient", "stop", "pseudo")
_DIRECTIONS = ("forward", "backward", "both")
_SCOPES = ("next", "clause", "list", "sentence")


class Cue(NamedTuple):
    text: str
    kind: str
    direction: str
    scope: str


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


def builtin_cues() -> list[Cue]:
    return cues_from_rows(data_rows(DATA / "context_cues.tsv"))
