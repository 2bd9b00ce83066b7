"""One record as HTML: its text in marked pieces, and a panel for each kind of finding."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from tcm_spacy.report.templates import chinese, render

LONGEST_SHOWN = 20_000  # characters
_AROUND = 14  # characters on each side of a word of evidence

Found = dict[str, Any]


@dataclass
class Piece:
    """A stretch of text that no finding begins or ends in."""

    text: str
    classes: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    anchor: int | None = None  # its offset, if a quantity points to it
    targets: list[int] = field(default_factory=list)  # the anchors that it points to
    tag: str | None = None  # shown after it


def record_html(found: Found, *, title: str | None = None) -> str:
    """`found` is what `to_record` gives."""
    shown = _within(found, LONGEST_SHOWN)
    return render(
        "record.html",
        title=title,
        found=shown,
        length=len(found["text"]),
        pieces=_pieces(shown),
        heats=[list(_heat(found["text"], e["evidence"])) for e in found["syndrome_elements"]],
    )


def _within(found: Found, limit: int) -> Found:
    def kept(spans: list[Found]) -> list[Found]:
        return [span for span in spans if span["end"] <= limit]

    depression = found["depression"]
    return {
        **found,
        "text": found["text"][:limit],
        "entities": kept(found["entities"]),
        "measurements": kept(found["measurements"]),
        "prescriptions": [p for p in found["prescriptions"] if p["start"] < limit],
        "depression": {**depression, "symptoms": kept(depression["symptoms"])},
    }


def _pieces(found: Found) -> list[Piece]:
    text, phrases = found["text"], found["depression"]["symptoms"]
    linked = [
        {"start": row["entity_start"], "end": row["entity_end"], "quantity": row["start"]}
        for row in found["measurements"]
        if row["entity_start"] is not None and row["entity_end"] <= len(text)
    ]
    spans = [*found["entities"], *found["measurements"], *phrases, *linked]
    cuts = sorted({0, len(text), *(span[edge] for span in spans for edge in ("start", "end"))})
    pieces = [Piece(text[start:end]) for start, end in pairwise(cuts)]
    index = {cut: at for at, cut in enumerate(cuts)}

    def mark(span: Found, classes: list[str], title: str) -> None:
        for piece in pieces[index[span["start"]] : index[span["end"]]]:
            piece.classes += classes
            piece.titles.append(title)

    for entity in found["entities"]:
        label = entity["label"]
        classes = ["entity", f"label-{''.join(label.split())}", *_assertion(entity)]
        mark(entity, classes, f"{chinese(label)}：{entity['normal']}{_qualifier(entity)}")
    for phrase in phrases:
        category = chinese(phrase["category"])
        mark(phrase, ["phrase", *_assertion(phrase)], f"抑郁症状：{category}{_qualifier(phrase)}")
        pieces[index[phrase["end"]] - 1].tag = category
    for row in found["measurements"]:
        doubt = ["doubtful"] * row["doubtful"]
        words = [row["entity"] or chinese(row["kind"]), *map(chinese, doubt)]
        mark(row, ["quantity", *doubt], "，".join(words))
    for link in linked:
        pieces[index[link["start"]]].anchor = link["start"]
        pieces[index[link["quantity"]]].targets.append(link["start"])
    return pieces


def _assertion(finding: Found) -> list[str]:
    """Nothing for what the patient is said to have."""
    values = (finding["status"], finding["subject"])
    return [value for value in values if value not in ("present", "patient", None)]


def _qualifier(finding: Found) -> str:
    words = [*map(chinese, _assertion(finding)), *filter(None, [finding["cue"]])]
    return f"（{'，'.join(words)}）" if words else ""


def _heat(text: str, evidence: list[Found]) -> Iterator[tuple[str, float | None, float]]:
    """The words attended to and those around them: text, weight, share of the top weight."""
    top = max((word["weight"] for word in evidence), default=0) or 1
    done = 0
    for word in sorted(evidence, key=lambda word: word["start"]):
        start = max(word["start"], done)
        lead = text[done : done + _AROUND] if done else ""
        is_far = start - done > len(lead) + _AROUND + 1
        yield f"{lead}…{text[start - _AROUND : start]}" if is_far else text[done:start], None, 0
        yield text[start : word["end"]], word["weight"], word["weight"] / top
        done = max(done, word["end"])
    if evidence:
        yield text[done : done + _AROUND] + "…" * (done + _AROUND < len(text)), None, 0
