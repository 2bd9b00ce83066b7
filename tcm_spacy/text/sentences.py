"""Where sentences and clauses end. Every other module builds its patterns from these signs."""

import re
from itertools import pairwise

from tcm_spacy.text.wrapping import line_starts

# These are the signs as they stand in folded text. Some corpora write a line break as |.
FULL_STOPS = "。!?"
SENTENCE_ENDS = f"{FULL_STOPS}|"
CLAUSE_ENDS = f",;{SENTENCE_ENDS}"
# The same full stops as people type them.
TYPED_FULL_STOPS = f"{FULL_STOPS}！？"

_SENTENCE_END = re.compile(rf"[{SENTENCE_ENDS}]+[”’\"')」』】]*\s*")


def sentences(folded: str) -> list[tuple[int, int]]:
    """Return spans of sentences that cover the text. A hard line wrap does not end a sentence."""
    cuts = {0, len(folded), *line_starts(folded)}
    cuts.update(end.end() for end in _SENTENCE_END.finditer(folded))
    return list(pairwise(sorted(cuts)))
