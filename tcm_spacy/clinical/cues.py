"""Context cues as data, and where they occur."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from tcm_spacy.text.folding import fold
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.tables import data_rows

STATUS_OF = {
    "denied": "absent",
    "resolved": "absent",
    "uncertain": "uncertain",
    "hypothetical": "uncertain",
}
_KINDS = (*STATUS_OF, "other", "patient", "stop", "pseudo")
_DIRECTIONS = ("forward", "backward", "both")
_SCOPES = ("next", "clause", "list", "sentence")
_CHOICE = re.compile(r"\{(.*?)\}")
_INNER_DENIAL = re.compile(
    "(?:无|未见)(?:明显)?|(?P<single>已?不(?=[痛疼胀肿咳渴苦干痒红呕吐晕泻满麻]+$))"
)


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
    return cues_from_rows(data_rows("context_cues.tsv"))


def expand_choices(patterns: str) -> Iterator[str]:
    """The spellings in a list of patterns: {a|b}c is ac and bc."""
    for pattern in patterns.split():
        choices = [part.split("|") for part in _CHOICE.split(pattern)]
        yield from filter(None, map("".join, product(*choices)))


def inner_denial(mention: str) -> tuple[int, int] | None:
    """Where a folded mention denies its own symptom (腹不痛, 下肢无浮肿), unlike 下肢无力."""
    cue = _INNER_DENIAL.search(mention)
    terms = builtin_lexicon().terms
    if cue is None or mention in terms:
        return None
    rest = terms.get(mention[cue.end() :])
    return cue.span() if cue["single"] or (rest and rest.label == "SYMPTOM") else None
