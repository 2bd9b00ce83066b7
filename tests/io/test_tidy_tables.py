"""The default pipeline's tables for the sample records."""

import json
from pathlib import Path

import pytest

from tcm_spacy.io.tables import table_schemas

FINDINGS = [name for name, schema in table_schemas().items() if "context" in schema.names]


@pytest.fixture
def table(sample_outputs, read_csv):
    def table(name, **wanted):
        rows = read_csv(sample_outputs / "tables" / f"{name}.csv")
        return [row for row in rows if wanted.items() <= row.items()]

    return table


@pytest.mark.parametrize("name", FINDINGS)
def test_every_row_points_to_its_source_text(table, name):
    texts = {(row["record"], row["id"]): row["text"] for row in table("records")}
    rows = [row for row in table(name) if row["start"]]
    assert rows
    for row in rows:
        assert texts[row["record"], row["id"]][int(row["start"]) : int(row["end"])] == row["text"]
        assert row["text"] and " ".join(row["text"].split()) in row["context"]
        assert int(row["visit"]) >= 1


def test_a_later_visit_and_a_removed_herb(table):
    given, removed = table("prescriptions", id="00102", normal="黄连")
    assert (given["text"], given["dose"], given["section"]) == ("川连", "3.0", "处方")
    assert (removed["visit"], removed["prescription"], removed["change"]) == ("2", "2", "removed")
    assert table("frequencies", kind="herb", term="黄连")[0]["records"] == "1"


def test_a_list_of_numbers_has_its_own_column(table):
    (pressure,) = table("measurements", id="00103", entity="血压")
    assert (pressure["value"], pressure["values"]) == ("", "162; 98")


def test_the_matrix_matches_the_records(table, sample_outputs):
    lines = (sample_outputs / "a.jsonl").read_text("utf-8").splitlines()
    for row, record in zip(table("matrix"), map(json.loads, lines), strict=True):
        marked = {name for name, cell in row.items() if name.startswith("element:") and cell == "1"}
        assert marked == {f"element:{element['name']}" for element in record["syndrome_elements"]}
    assert [row["id"] for row in table("matrix", **{"herb:天麻": "1"})] == ["00103"]


def test_the_manual_names_every_column():
    manual = (Path(__file__).parents[2] / "docs" / "output.md").read_text("utf-8")
    names = {name for table, schema in table_schemas().items() for name in (table, *schema.names)}
    assert not {name for name in names if f"`{name}`" not in manual}
