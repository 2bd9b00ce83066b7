"""Score a pipeline on whole cases: their starts, visits, patients and prescriptions in force.

python -m tcm_spacy.components.cases.training.evaluate MODEL LABELLED.jsonl
"""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import spacy
import typer
from spacy.language import Language
from spacy.scorer import PRFScore

from tcm_spacy.components.cases.scoring import compare_spans
from tcm_spacy.components.cases.splitting import case_starts
from tcm_spacy.core.record import to_record
from tcm_spacy.training.command import run
from tcm_spacy.training.rows import Row, read_rows

_NEAR = 20  # characters by which a visit's start may be off
_TITLE_SLACK = 45  # a case may begin at its title


def _places(row: Row, label: str, start: int = 0, end: int = 1 << 30) -> list[int]:
    return [at for at, _, name in row["marks"] if name == label and start <= at < end]


def labelled_cases(row: Row) -> Iterator[Row]:
    """The cases of a labelled passage. A book's last is left out, since it may be cut off."""
    starts, titles = _places(row, "CASE"), _places(row, "TITLE")
    bounds = starts if "ckcest" not in row.get("source", "ckcest") else [*starts, len(row["text"])]
    for start, limit in pairwise(bounds):
        end = min([at for at in titles if start < at < limit] + [limit])
        sexes = [name for at, _, name in row["marks"] if start <= at < end and "MALE" in name]
        ages = [years for at, years in row.get("ages", ()) if start <= at < end]
        yield {
            "text": row["text"][start:end],
            "visits": [at - start for at in _places(row, "VISIT", start, end)],
            "patient": {
                "sex": sexes[0].lower() if sexes else None,
                "age": ages[0] if ages else None,
            },
            "in_force": [(at - start, h) for at, h in row.get("in_force", ()) if start <= at < end],
        }


def same_herbs(labelled: str, herbs: list[Row]) -> bool:
    """Whether the herbs are exactly those of "党参=20 白术=10", each with its dose.

    Names match if they share two characters, or one where nothing shares two.
    """
    wanted = [pair.partition("=") for pair in labelled.split()]
    left = list(herbs)
    for least in (3, 2, 1):
        for name, sign, dose in list(wanted):
            found = [
                herb
                for herb in left
                if len(set(name) & set(herb["text"] + herb["normal"])) >= min(least, len(name))
                and (
                    herb["doubtful"]
                    or dose == "?"
                    or herb["dose"] == (float(dose) if sign else None)
                )
            ]
            if found:
                wanted.remove((name, sign, dose))
                same_name = [
                    h for h in found if name[-1] == "仙" and h["start"] == found[0]["start"]
                ]
                for herb in same_name or found[:1]:  # 焦三仙 is one name for three herbs
                    left.remove(herb)
    return not wanted and not left


def visit_at(record: Row, start: int) -> Row:
    begun = [visit for visit in record["visits"] if visit["start"] <= start + _NEAR]
    return min(begun, key=lambda visit: abs(visit["start"] - start))


def _compare(right: list[int], found: list[int], slack: int) -> PRFScore:
    return compare_spans([(at, at) for at in right], [(at, at) for at in found], slack)


def score_cases(nlp: Language, rows: list[Row]) -> dict[str, Any]:
    starts, visits = PRFScore(), PRFScore()
    tagger = dict(nlp.pipeline).get("tcm_cases")
    for row in rows:
        if "ckcest" not in row.get("source", ""):
            first, *right = _places(row, "CASE") or [0]
            found = [at for at in case_starts(row["text"], tagger) if at > first]
            starts += _compare(right, found, _TITLE_SLACK)
    cases = [case for row in rows for case in labelled_cases(row)]
    patients, herbs = [], []
    for case, doc in zip(cases, nlp.pipe(case["text"] for case in cases), strict=True):
        record = to_record(doc)
        visits += _compare(case["visits"], [v["start"] for v in record["visits"][1:]], _NEAR)
        ages = case["patient"]["age"], record["patient"]["age"]
        patients += [
            case["patient"]["sex"] == record["patient"]["sex"],
            ages[0] == ages[1] if None in ages else abs(ages[0] - ages[1]) <= 0.5,
        ]
        herbs += [same_herbs(h, visit_at(record, at)["herbs"]) for at, h in case["in_force"]]
    return {
        "cases": len(cases),
        "prescriptions": len(herbs),
        "starts": round(starts.fscore, 3),
        "visits": round(visits.fscore, 3),
        "herbs": round(sum(herbs) / max(len(herbs), 1), 3),
        "patients": round(sum(patients) / max(len(patients), 1), 3),
    }


def main(
    model: str = typer.Argument(help="A pipeline with tcm_cases."),
    labelled: Path = typer.Argument(help="The dev or test file that the convert step wrote."),
) -> None:
    nlp = spacy.load(model)
    if "tcm_prescriptions" not in nlp.pipe_names:
        nlp.add_pipe("tcm_prescriptions")
    print(json.dumps(score_cases(nlp, read_rows(labelled))))


if __name__ == "__main__":
    run(main)
