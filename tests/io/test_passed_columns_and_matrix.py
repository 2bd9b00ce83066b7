"""The input's other columns in a table that asks for them, and the matrix by visit."""

from pathlib import Path

import pandas as pd
import pytest

from tcm_spacy import extract_dataframes
from tcm_spacy.core.tables import DECLARED, table

VISITS = "初诊：头痛。\n二诊：如前。\n三诊：咳嗽，头痛。"


@pytest.fixture
def people(monkeypatch):
    monkeypatch.setattr(DECLARED, "tables", dict(DECLARED.tables))
    table("people", {"sex": str}, placed=False, passes_columns=True)(lambda record: [{"sex": "?"}])


@pytest.mark.parametrize(
    ("output", "read"),
    [
        (["out"], lambda: pd.read_csv("out/people.csv", dtype=str)),
        (["out.csv", "--table", "people"], lambda: pd.read_csv("out.csv", dtype=str)),
        (["out.xlsx"], lambda: pd.read_excel("out.xlsx", "people", dtype=str, engine="openpyxl")),
        (["out", "--table-format", "parquet"], lambda: pd.read_parquet("out/people.parquet")),
    ],
)
def test_other_columns_are_passed_through(extract, people, output, read):
    Path("a.csv").write_text("id,text,Sex,Ward\n1,头痛,女,007\n", "utf-8")
    Path("b.csv").write_text("id,text,ward,医生\n2,咳嗽,8,王\n", "utf-8")
    assert extract("a.csv", "b.csv", "-o", *output).status == 0
    assert read().drop(columns="record").fillna("").to_dict("list") == {
        "id": ["1", "2"],
        "sex": ["?", "?"],
        "input_Sex": ["女", ""],
        "Ward": ["007", "8"],
        "医生": ["", "王"],
    }


def test_a_dataframe_passes_its_other_columns(people):
    frame = pd.DataFrame({"text": ["头痛"], "record": [12.0], "id": ["A"]})
    (row,) = extract_dataframes(frame, "text")["people"].to_dict("records")
    assert row == {"record": 1, "id": "A", "sex": "?", "input_record": "12"}


def test_the_matrix_by_visit_has_a_row_for_every_visit():
    tables = extract_dataframes(pd.DataFrame({"text": [VISITS, "头痛"]}), matrix_by="visit")
    marks = tables["matrix"][["record", "visit", "symptom:头痛", "symptom:咳嗽"]]
    assert marks.to_numpy().tolist() == [[1, 1, 1, 0], [1, 2, 0, 0], [1, 3, 1, 1], [2, 1, 1, 0]]
    counts = tables["frequencies"].set_index("term").loc["头痛"]
    assert (counts["records"], counts["visits"]) == (2, 3)


def test_the_command_gives_the_matrix_by_visit(extract, write_cases, read_csv):
    extract(write_cases([VISITS]), "-o", "m.csv", "--table", "matrix", "--matrix-by", "visit")
    assert [row["symptom:咳嗽"] for row in read_csv("m.csv")] == ["0", "0", "1"]
