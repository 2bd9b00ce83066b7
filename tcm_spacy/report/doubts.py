"""The places in a record that a person should check."""

from collections.abc import Iterator
from typing import NamedTuple

from tcm_spacy.core.tables import Cells
from tcm_spacy.io.tables import context


class Doubt(NamedTuple):
    kind: str  # a code of data/words.tsv
    name: str
    context: str
    visit: int | None = None
    start: int | None = None  # where it is, unless it is about the whole visit


def doubts_of(found: Cells, unknown_herbs: set[str]) -> Iterator[Doubt]:
    """A herb that the lexicon lacks is listed only once, and is then added to `unknown_herbs`."""
    text = found["text"]

    def doubt(kind: str, name: str, span: Cells, visit: int | None = None) -> Doubt:
        if not span["end"]:  # a herb from a table, which has no text
            return Doubt(kind, name, span["text"], visit)
        return Doubt(kind, name, context(text, span["start"], span["end"]), visit, span["start"])

    garbled = [row for row in found["measurements"] if row["doubtful"]]
    yield from (doubt("doubtful_value", row["entity"] or "", row) for row in garbled)
    listed = {row["entity_start"] for row in garbled}
    for visit in found["visits"]:
        number = visit["number"]
        if visit["doubtful"]:
            opening = " ".join(text[visit["start"] : visit["end"]][:40].split())
            yield Doubt("doubtful_visit", f"第 {number} 诊", opening, number)
        for herb in visit["herbs"]:
            if herb["doubtful"] and not herb.get("inherited") and herb["start"] not in listed:
                yield doubt("doubtful_dose", herb["normal"], herb, number)
            if not (herb["in_lexicon"] or visit["doubtful"] or herb["normal"] in unknown_herbs):
                unknown_herbs.add(herb["normal"])
                yield doubt("unknown_herb", herb["normal"], herb, number)
    if found["depression"]["self_harm_mentioned"]:
        phrases = [p for p in found["depression"]["symptoms"] if p["category"] == "self_harm"]
        yield doubt("self_harm", "", phrases[0]) if phrases else Doubt("self_harm", "", "")
