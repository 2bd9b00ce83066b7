"""Cut a record's text into pieces, each with the marks that the page draws on it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from tcm_spacy.core.tables import Cells
from tcm_spacy.report.templates import chinese

_LANES = 3  # how many lines from quantities can pass over one word
_USUAL = (None, "present", "patient", "current")


@dataclass(slots=True)
class Piece:
    """A stretch of text in which no finding begins or ends."""

    start: int
    text: str
    classes: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # the standard names that a search finds it by
    lines: list[tuple[int, str]] = field(default_factory=list)  # each line's lane, and its shape
    tag: str | None = None  # shown after it
    is_target: bool = False  # whether an entry of the list of doubts may lead to it


def assertion_classes(finding: Cells) -> list[str]:
    """Nothing for what the patient is said to have now."""
    values = (finding.get(key) for key in ("status", "subject", "time"))
    return [value for value in values if value and value not in _USUAL]


def names_of(finding: Cells) -> list[str]:
    """The standard name, the parent terms and the codes."""
    codes = finding.get("codes", {}).values()
    names = [finding["normal"], *finding.get("parents", ()), *codes]
    return list(dict.fromkeys(filter(None, names)))


def _described(kind: str, name: str, finding: Cells) -> str:
    words = [
        *map(chinese, [*assertion_classes(finding), finding.get("trend")]),
        finding.get("cue") and f"依据“{finding['cue']}”",
        finding.get("date"),
        *(f"{chinese(system)} {code}" for system, code in (finding.get("codes") or {}).items()),
    ]
    details = "，".join(filter(None, words))
    return f"{kind}：{name}" + f"（{details}）" * bool(details)


class _Pieces:
    def __init__(self, text: str, edges: Iterable[int]) -> None:
        cuts = sorted({0, len(text), *edges})
        self.all = [Piece(start, text[start:end]) for start, end in pairwise(cuts)]
        self.index = {cut: at for at, cut in enumerate(cuts)}

    def mark(
        self, span: Cells, classes: list[str], title: str, names: Iterable[str] = ()
    ) -> list[Piece]:
        covered = self.all[self.index[span["start"]] : self.index[span["end"]]]
        for piece in covered:
            piece.classes += [name for name in classes if name not in piece.classes]
            piece.titles += [title] * (bool(title) and title not in piece.titles)
            piece.names += [name for name in names if name not in piece.names]
        return covered

    def draw(self, lines: Iterable[list[int]]) -> None:
        """Join the pieces that begin at the offsets of each line.

        A line is a background of the pieces under it, so it follows the text wherever that wraps,
        on screen or on paper.
        """
        busy_until = [-1] * _LANES
        for stops in sorted([self.index[offset] for offset in line] for line in lines):
            lane = next((n for n, last in enumerate(busy_until) if last < stops[0]), None)
            if lane is None:
                continue
            busy_until[lane] = stops[-1]
            shapes = dict.fromkeys(stops, "stop") | {stops[0]: "first", stops[-1]: "last"}
            for at in range(stops[0], stops[-1] + 1):
                self.all[at].lines.append((lane, shapes.get(at, "")))


def pieces_of(found: Cells) -> list[Piece]:
    """`found` is what `to_record` gives."""
    phrases, measurements = found["depression"]["symptoms"], found["measurements"]
    herbs = [h for visit in found["visits"] for h in visit.get("herbs", ()) if h["end"]]
    linked = [row for row in measurements if row["entity_start"] not in (None, row["start"])]
    spans = [*found["entities"], *measurements, *phrases, *herbs, *found["visits"]]
    pieces = _Pieces(
        found["text"],
        [
            *(span[edge] for span in spans for edge in ("start", "end")),
            *(row[edge] for row in linked for edge in ("entity_start", "entity_end")),
        ],
    )
    for entity in found["entities"]:
        label = entity["label"]
        classes = ["entity", f"label-{''.join(label.split())}", *assertion_classes(entity)]
        title = _described(chinese(label), entity["normal"], entity)
        pieces.mark(entity, classes, title, names_of(entity))
    for herb in herbs:
        pieces.mark(herb, ["entity", "label-HERB"], "", [herb["normal"]])
    for phrase in phrases:
        category = chinese(phrase["category"])
        title = _described("抑郁症状", category, phrase)
        covered = pieces.mark(phrase, ["phrase", *assertion_classes(phrase)], title, [category])
        covered[-1].tag = category
    for row in measurements:
        doubt = ["doubtful"] * row["doubtful"]
        title = "，".join([row["entity"] or chinese(row["kind"]), *map(chinese, doubt)])
        pieces.mark(row, ["quantity", *doubt], title)
    unsure = [h for h in herbs if h["doubtful"] or not h["in_lexicon"]]
    for span in (*unsure, *phrases, *(row for row in measurements if row["doubtful"])):
        pieces.all[pieces.index[span["start"]]].is_target = True
    measured: defaultdict[int, set[int]] = defaultdict(set)
    for row in linked:
        measured[row["start"]].add(row["entity_start"])
    pieces.draw(sorted([quantity, *entities]) for quantity, entities in measured.items())
    return pieces.all
