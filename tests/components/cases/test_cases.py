import json
from pathlib import Path

import pandas as pd
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from tcm_spacy import extract_dataframes, to_record
from tcm_spacy.components.cases.results import GOLD_MARKS
from tcm_spacy.components.cases.training.corpus import read_examples

WRITTEN = Path(__file__).parents[2] / "fixtures/written/cases.jsonl"
CASE = (
    "王某，女，45岁。2019年12月25日初诊：胃痛三年。中医诊断：胃脘痛。西医诊断：慢性胃炎。"
    "证属脾胃虚寒，治宜温中健脾。理中汤加减：党参15g，白术10g，干姜6g。7剂。\n"
    "1月3日二诊：痛减，上方加砂仁6g。继服14剂而愈。\n按：胃痛日久，多见肝郁。"
)


@pytest.fixture(scope="module")
def read(nlp):
    host = spacy.blank("zh")
    host.add_pipe("tcm_cases", source=nlp)
    return lambda text: to_record(host(text))


def test_a_visit_begins_at_its_date_and_takes_the_year_before(read):
    first, second = read(CASE)["visits"]
    keys = ("number", "name", "date", "outcome", "packets")
    assert [first[key] for key in keys] == [1, "初诊", "2019-12-25", None, 7]
    assert [second[key] for key in keys] == [2, "二诊", "2020-01-03", "improved", 14]
    assert second["start"] == CASE.index("1月3日")


@pytest.mark.parametrize(
    ("opening", "sex", "age"),
    [
        ("张某，女，年四十有二", "female", 42),
        ("李左，年逾五旬", "male", 50),
        ("某右，三十余岁", "female", 30),
        ("患儿，男，8个月", "male", 0.67),
        ("赵某，男，2岁半", "male", 2.5),
        ("钱翁，年届古稀", "male", 70),
        ("孙某", None, None),
    ],
)
def test_the_patient(read, opening, sex, age):
    assert read(f"{opening}，头痛三天。")["patient"] == {"sex": sex, "age": age}


def test_a_discharge_does_not_date_a_visit(read):
    assert [visit["date"] for visit in read("患者因发热入院。3月5日出院。")["visits"]] == [None]


def test_the_tables_of_a_case(nlp):
    tables = extract_dataframes(pd.DataFrame({"医案": [CASE], "医生": ["甲"]}), "医案", nlp=nlp)
    [case] = tables["cases"].to_dict("records")
    assert {key: case[key] for key in case.keys() - {"record", "id"}} == {
        **{"sex": "female", "age": 45, "visits": 2, "formula": "理中汤", "医生": "甲"},
        **{"tcm_diagnosis": "胃脘痛", "western_diagnosis": "慢性胃炎", "last_outcome": "resolved"},
        **{"syndrome": "脾胃虚寒", "principle": "温中健脾"},
    }
    assert list(tables["visits"]["herbs"]) == [3, 4]
    second = tables["visit_herbs"].query("visit == 2")
    assert list(second["normal"]) == ["党参", "白术", "干姜", "砂仁"]
    assert list(second["inherited"]) == [True, True, True, False]


def test_the_shipped_tagger_keeps_its_accuracy(nlp):
    host = spacy.blank("zh")
    host.add_pipe("tcm_cases", source=nlp)
    scores = host.evaluate(list(read_examples(host, str(WRITTEN), False)))
    assert scores["case_starts_f"] >= 0.85
    assert scores["case_lists_f"] >= 0.85
    assert scores["case_details_f"] >= 0.8


def test_a_new_tagger_learns_a_case_and_reloads(tmp_path):
    row = json.loads(WRITTEN.read_text("utf-8").splitlines()[0])
    nlp = spacy.blank("zh")
    nlp.add_pipe("tcm_cases", config={"model": {"hidden": 24, "depth": 1, "bigram_rows": 500}})

    def examples():
        reference = nlp.make_doc(row["text"])
        GOLD_MARKS.write(reference, [tuple(mark) for mark in row["marks"]])
        return [Example(Doc(nlp.vocab, [row["text"]], [False]), reference)]

    spacy.util.fix_random_seed(0)
    optimizer = nlp.initialize(examples)
    optimizer.learn_rate = 0.02
    for _ in range(120):
        nlp.update(examples(), sgd=optimizer)
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).evaluate(examples())["case_lists_f"] == 1
