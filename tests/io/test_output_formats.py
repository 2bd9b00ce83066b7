import json
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
import spacy
from spacy.tokens import DocBin

from tcm_spacy import extract_dataframes, to_dataframes, to_record
from tcm_spacy.io.readers import read_records
from tcm_spacy.io.writers import tables, workbook


def lines(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def sheets(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}


def cells(frame):
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    return [tuple(frame.columns), *rows]


def test_csv_workbook_and_dataframes_agree(sample_outputs, samples, read_csv):
    frames = extract_dataframes(samples)
    book = sheets(sample_outputs / "a.xlsx")
    assert list(book) == list(frames)
    for name, frame in frames.items():
        expected = cells(frame)
        assert book[name] == [pytest.approx(row) for row in expected]
        path = sample_outputs / "tables" / f"{name}.csv"
        assert path.read_bytes().startswith(b"\xef\xbb\xbf")
        as_text = [["" if cell is None else str(cell) for cell in row] for row in expected[1:]]
        assert [list(row.values()) for row in read_csv(path)] == as_text


def test_parquet_holds_the_records(sample_outputs):
    rows = pq.read_table(sample_outputs / "a.parquet").to_pylist(maps_as_pydicts="strict")
    for measurement in (one for row in rows for one in row["measurements"]):
        measurement["value"] = measurement.pop("values") or measurement["value"]
    assert rows == lines(sample_outputs / "a.jsonl")


def test_docbin_holds_the_records(sample_outputs):
    docs = DocBin().from_disk(sample_outputs / "a.spacy").get_docs(spacy.blank("zh").vocab)
    records = [{"id": doc.user_data["id"], **to_record(doc)} for doc in docs]
    assert records == lines(sample_outputs / "a.jsonl")


def test_docs_and_parquet_tables_of_many_chunks(extract, samples, small_chunks):
    extract(samples, "-o", "a.spacy", "-o", "out", "--table-format", "parquet")
    frames = to_dataframes(DocBin().from_disk("a.spacy").get_docs(spacy.blank("zh").vocab))
    assert len(frames["records"]) == 12
    for name, frame in frames.items():
        assert cells(pd.read_parquet(f"out/{name}.parquet")) == cells(frame)


def test_a_dataframe_in(rule_model):
    frame = pd.DataFrame({"编号": ["007", "008", "009"], "主诉": ["头痛", None, "无咳嗽"]})
    with pytest.warns(UserWarning, match="1 bad row"):
        frames = extract_dataframes(frame, nlp=spacy.load(rule_model))
    assert cells(frames["entities"][["id", "text", "status"]])[1:] == [
        ("007", "头痛", "present"),
        ("009", "咳嗽", "absent"),
    ]
    assert cells(frames["errors"][["id", "row"]])[1:] == [("008", 2)]


def test_ids_must_match_the_docs(rule_model):
    doc = spacy.load(rule_model)("头痛")
    assert list(to_dataframes(doc, ["007"])["entities"]["id"]) == ["007"]
    with pytest.raises(ValueError):
        to_dataframes([doc, doc], ["007"])


def test_text_stays_text(extract, write_cases, read_csv):
    texts = ["=1+1 头痛", "@头痛", "-头痛", "<r>头痛</r>", "https://example.org 头痛", "头痛\u2028"]
    ids = ["=A1", "00123", "1e5", "++", "5", "6"]
    done = extract(write_cases(texts, ids), "-o", "out", "-o", "out.xlsx", "-o", "out.jsonl")
    assert [(row["id"], row["text"]) for row in read_csv("out/records.csv")][:4] == [
        ("'=A1", "'=1+1 头痛"),
        ("00123", "'@头痛"),
        ("1e5", "'-头痛"),
        ("++", "<r>头痛</r>"),
    ]
    assert "For Excel, use .xlsx" in done.err
    sheet = openpyxl.load_workbook("out.xlsx")["records"]
    assert [cell.value for cell in sheet["B"][1:]] == ids
    assert [cell.value for cell in sheet["D"][1:]] == texts
    assert {cell.data_type for cell in sheet["B"] + sheet["D"]} == {"s"}
    assert [record["text"] for record in lines("out.jsonl")] == texts


def test_a_workbook_holds_any_character(extract, write_cases):
    texts = ["头痛\v\x01<&>", " 头痛 _x0041_\n咳嗽 ", '"头痛"\uffff']
    assert extract(write_cases(texts), "-o", "out.xlsx").status == 0
    assert [
        row.text for row in read_records("out.xlsx", sheet="records", text_columns=["text"])
    ] == texts


def test_a_table_too_large_for_a_sheet_goes_on(extract, write_cases, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 4)
    monkeypatch.setattr(tables, "SHEET_ROWS", 4)
    done = extract(write_cases(["头痛"] * 7), "-o", "out.xlsx", "-o", "out")
    book = sheets("out.xlsx")
    rows = [row for name in ("entities", "entities_2", "entities_3") for row in book[name][1:]]
    assert [row[1] for row in rows] == list("1234567")
    assert book["entities_3"][0] == book["entities"][0]
    assert "entities_2" in done.err and "Excel would cut" in done.err


def test_a_matrix_too_wide_for_a_sheet_goes_on(extract, samples, monkeypatch, read_csv):
    monkeypatch.setattr(workbook, "SHEET_COLUMNS", 40)
    extract(samples, "-o", "out.xlsx", "-o", "matrix.csv", "--table", "matrix")
    strips = [rows for name, rows in sheets("out.xlsx").items() if name.startswith("matrix-")]
    assert len(strips) > 1 and {len(rows) for rows in strips} == {13}
    assert [name for rows in strips for name in rows[0][2:]] == list(read_csv("matrix.csv")[0])[2:]


def test_a_text_too_long_for_a_cell_is_kept(extract, write_cases):
    text = "头痛" + "𠀾" * 17_000 + "咳嗽"
    done = extract(write_cases([text]), "-o", "out.xlsx")
    book = sheets("out.xlsx")
    assert "long_texts" in book["records"][1][3] and "long_texts" in done.err
    assert "".join(row[3] for row in book["long_texts"] if row[:2] == ("records", "D2")) == text


def test_the_matrix_counts_what_the_patient_has(extract, write_cases, read_csv):
    cases = write_cases(["头痛，头痛，无咳嗽。", "咳嗽，头痛。", "其母便溏。"])
    extract(cases, "-o", "all")
    assert [list(row.items())[2:] for row in read_csv("all/matrix.csv")] == [
        [("symptom:头痛", "1"), ("symptom:咳嗽", "0")],
        [("symptom:头痛", "1"), ("symptom:咳嗽", "1")],
        [("symptom:头痛", "0"), ("symptom:咳嗽", "0")],
    ]
    done = extract(cases, "-o", "top", "--matrix-terms", 1)
    assert "1 commonest of 2 terms" in done.err
    assert [list(row.values()) for row in read_csv("top/frequencies.csv")] == [
        ["symptom", "头痛", "2", "True"],
        ["symptom", "咳嗽", "1", "False"],
    ]
