"""A user's own component adds a result and a table as ours do."""

from dataclasses import dataclass

import pytest
from spacy.tokens import Doc

from tcm_spacy import Field, table, to_dataframes, to_record
from tcm_spacy.core.record import RECORD_KEYS
from tcm_spacy.core.tables import DECLARED


@dataclass
class Ward:
    start: int
    end: int
    floor: int


@pytest.fixture
def wards():
    field = Field("wards", list[Ward], []).publish()
    table("wards", Ward)(lambda record: record.found["wards"])
    yield field
    del RECORD_KEYS["wards"], DECLARED.tables["wards"]
    Doc.remove_extension("wards")


def test_the_result_reaches_the_doc_the_record_and_the_tables(rules, wards):
    doc = rules("主诉：咳嗽。住三病区。")
    wards.write(doc, [Ward(7, 10, 3)])
    assert doc._.wards == [Ward(7, 10, 3)]
    assert to_record(doc)["wards"] == [{"start": 7, "end": 10, "floor": 3}]
    [row] = to_dataframes(doc)["wards"].to_dict("records")
    assert (row["text"], row["floor"], row["section"], row["visit"]) == ("三病区", 3, "主诉", 1)
