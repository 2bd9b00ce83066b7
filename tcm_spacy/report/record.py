"""One record as HTML: each visit with its text, findings and prescription, then the rest."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup, escape

from tcm_spacy.core.tables import Cells
from tcm_spacy.mining.visits import FINDING_KINDS, by_visit
from tcm_spacy.report.marking import Piece, assertion_classes, names_of, pieces_of
from tcm_spacy.report.plain_rules import explained
from tcm_spacy.report.templates import amount, chinese, render

_AROUND = 14  # characters on each side of a word of evidence
_amount = lru_cache(maxsize=1024)(amount)
_SUMMARISED = (*(kind.upper() for kind in FINDING_KINDS), "PRINCIPLE")


class ShownVisit(NamedTuple):
    visit: Cells
    text: Markup
    findings: Markup
    herbs: Markup


def record_html(found: Cells, *, title: str | None = None) -> str:
    """`found` is what `to_record` gives."""
    elements = found["syndrome_elements"]
    return render(
        "record.html",
        title=title,
        found=found,
        visits=list(_visits(found)),
        heats=[list(_heat(found["text"], element["evidence"])) for element in elements],
        rules=explained({element["name"]: element["rule"] for element in elements}),
    )


def _visits(found: Cells) -> Iterator[ShownVisit]:
    visits = found["visits"] or [{"number": 1, "start": 0}]
    pieces = by_visit(visits, ({"start": p.start, "piece": p} for p in pieces_of(found)))
    entities = by_visit(visits, found["entities"])
    earlier: Sequence[Cells] = ()
    for visit, its_pieces, its_entities in zip(visits, pieces, entities, strict=True):
        herbs, is_whole = visit.get("herbs", ()), not visit.get("doubtful")
        chips = Markup("".join(_herbs(herbs, earlier if is_whole and herbs else ())))
        findings = Markup("".join(dict.fromkeys(_findings(its_entities))))
        text = Markup("".join(_piece(one["piece"]) for one in its_pieces))
        yield ShownVisit(visit, text, findings, chips)
        earlier = (herbs or earlier) if is_whole else ()


def _piece(piece: Piece) -> str:
    if not (piece.classes or piece.lines):
        return escape(piece.text)
    at = piece.start if piece.is_target else None
    marks = (*piece.classes,), (*piece.titles,), (*piece.names,), (*piece.lines,)
    return _marked(piece.text, at, piece.tag, *marks)


@lru_cache(maxsize=1 << 14)  # most pieces recur from record to record
def _marked(text: str, at: int | None, tag: str | None, *marks: tuple[object, ...]) -> str:
    named = dict(zip(("classes", "titles", "names", "lines"), marks, strict=True))
    return render("piece.html", text=text, at=at, tag=tag, **named)


@lru_cache(maxsize=1 << 15)
def _chip(
    name: str, classes: str, names: str, before: str = "", dose: str = "", after: str = ""
) -> str:
    """A finding or a herb in the summary of a visit. A search finds it by its `names`."""
    words = {"before": before, "name": name, "dose": dose, "after": after}
    return render("chip.html", classes=classes, names=names, **words)


def _findings(entities: list[Cells]) -> Iterator[str]:
    """What is said of the patient, kind by kind."""
    own = [e for e in entities if e["label"] in _SUMMARISED and e["subject"] in ("patient", None)]
    for entity in sorted(own, key=lambda entity: _SUMMARISED.index(entity["label"])):
        classes = " ".join(["entity", f"label-{entity['label']}", *assertion_classes(entity)])
        past = "既往" * (entity.get("time") == "past")
        after = " ".join([chinese(entity.get("trend")), *entity.get("codes", {}).values()]).strip()
        yield _chip(entity["normal"], classes, "|".join(names_of(entity)), past, "", after)


def _dose(herb: Cells) -> str:
    return "剂量存疑" if herb["doubtful"] else _amount(herb["dose"], herb["dose_max"], herb["unit"])


def _herbs(herbs: Sequence[Cells], earlier: Sequence[Cells]) -> Iterator[str]:
    """The prescription in force, with its changes from the `earlier` one if there is one."""
    weights = {(herb["normal"], herb["grams"] or herb["dose"]) for herb in earlier}
    before = {herb["normal"]: herb for herb in earlier}
    for herb in herbs:
        name, old = herb["normal"], before.get(herb["normal"])
        weight = herb["grams"] or herb["dose"]
        change, notes = (
            "",
            [herb["processing"], herb.get("note"), "词表外" * (not herb["in_lexicon"])],
        )
        if earlier and old is None:
            change = "added"
        elif old and old["dose"] and weight and (name, weight) not in weights:
            change, notes = "adjusted", [*notes, f"原 {_dose(old)}"]
        classes = change + " doubtful" * herb["doubtful"] + " inherited" * herb.get("inherited", 0)
        after = " ".join(filter(None, notes))
        yield _chip(name, classes, name, chinese(change), _dose(herb), after)
    kept = {herb["normal"] for herb in herbs}
    yield from (_chip(name, "removed", name, "去") for name in before if name not in kept)


def _heat(text: str, evidence: list[Cells]) -> Iterator[tuple[str, float | None, float]]:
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
