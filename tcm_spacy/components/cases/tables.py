"""The tables of cases, visits and the herbs in force at each visit."""

from collections.abc import Iterator

from tcm_spacy.components.cases.results import HerbInForce
from tcm_spacy.core.tables import DECLARED, Cells, Extracted, declare_safe, table
from tcm_spacy.text.headings import section_of

_STATED = {"syndrome": str, "principle": str}
_CONCLUSIONS = ("诊断", "辨证", "治法")
_CASE = {
    **{"sex": str, "age": float, "visits": int, "tcm_diagnosis": str, "western_diagnosis": str},
    **{**_STATED, "formula": str, "last_outcome": str},
}
_VISIT = {
    **{"visit": int, "name": str, "date": str, "outcome": str, **_STATED, "formula": str},
    **{"packets": float, "herbs": int, "doubtful": bool, "start": int, "end": int},
}


def _stated(record: Extracted) -> dict[int | None, dict[str, list[str]]]:
    """For each visit, the syndromes and principles that the doctor states, outside commentary.

    Those under their own heading, or after a word such as 证属 (the pattern is), are the
    conclusion. The others are the doctor's reasoning, and count only where there is none.
    """
    found: dict[tuple[int | None, str], dict[bool, dict[str, None]]] = {}
    for entity in record.found["entities"]:
        kind, start = entity["label"].lower(), entity["start"]
        if kind in _STATED and entity["status"] != "absent" and entity["subject"] != "other":
            section = record.span_at("sections", start).get("name")
            if section != "按语":
                groups = found.setdefault((_visit_at(record, start), kind), {})
                groups.setdefault(section in _CONCLUSIONS, {})[entity["normal"]] = None
    stated: dict[int | None, dict[str, list[str]]] = {}
    for (visit, kind), groups in found.items():
        stated.setdefault(visit, {})[kind] = list(groups[max(groups)])
    return stated


@table("cases", _CASE, placed=False, position=1, passes_columns=True)
def _cases(record: Extracted) -> Iterator[Cells]:
    case, visits = record.found["case"], record.found["visits"]
    first = visits[0] if visits else {}
    yield {
        **record.found["patient"],
        "visits": len(visits),
        "tcm_diagnosis": case["tcm_diagnoses"],
        "western_diagnosis": case["western_diagnoses"],
        **_stated(record).get(first.get("number"), {}),
        "formula": first.get("formula"),
        "last_outcome": case["last_outcome"],
    }


@table("visits", _VISIT, placed=False, position=2)
def _visits(record: Extracted) -> Iterator[Cells]:
    stated = _stated(record)
    for visit in record.found["visits"]:
        number = visit["number"]
        yield {**visit, "visit": number, "herbs": len(visit["herbs"]), **stated.get(number, {})}


@table("visit_herbs", HerbInForce, {"visit_doubtful": bool}, position=3)
def _visit_herbs(record: Extracted) -> Iterator[Cells]:
    for visit in record.found["visits"]:
        for herb in visit["herbs"]:
            yield {**herb, "visit": visit["number"], "visit_doubtful": visit["doubtful"]}


def _herb_terms(record: Extracted) -> Iterator[tuple[str, int]]:
    for visit in record.found["visits"]:
        if not visit["doubtful"]:
            yield from ((herb["normal"], visit["start"]) for herb in visit["herbs"])


def _visit_at(record: Extracted, offset: int) -> int | None:
    return record.span_at("visits", offset).get("number")


def _section_at(record: Extracted, offset: int) -> str | None:
    section, part = record.span_at("sections", offset), record.part_at(offset)
    # A section does not run on into the next column of the input.
    if part and section.get("start", -1) < part.start:
        return section_of(part.column) or part.column
    return section.get("name")


def _case_starts(text: str) -> list[int]:
    from tcm_spacy.components.cases.splitting import case_starts

    return case_starts(text)


declare_safe(
    "cases",
    choices=["sex", "last_outcome"],
    terms=["tcm_diagnosis", "western_diagnosis", *_STATED, "formula"],
)
declare_safe("visits", choices=["outcome"], terms=[*_STATED, "formula"])
declare_safe("visit_herbs", terms=["unit", "processing"])
DECLARED.places.update(visit=(int, _visit_at), section=(str, _section_at))
DECLARED.terms["herb"] = 3, _herb_terms
DECLARED.splitters["cases"] = _case_starts
