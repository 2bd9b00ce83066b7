"""With identifiers planted everywhere, the tables that are handed over hold none."""

import csv
import re
from pathlib import Path

import pandas as pd
import pytest

from tcm_spacy import declare_safe, extract_dataframes, table
from tcm_spacy.core.record import RECORD_KEYS, RecordKey
from tcm_spacy.core.tables import DECLARED

NAME, PHONE, NUMBER, BED = "欧阳翠", "13812345678", "7730419", "4821"
SECRETS = re.compile(f"欧阳|阳翠|Ouyang|{PHONE[:7]}|{NUMBER}|{BED}|2019|03-12", re.IGNORECASE)
PLANTED = [
    NAME,
    "Ouyang",
    f"电话{PHONE}",
    PHONE,
    f"住院号：{NUMBER}",
    f"床号{BED}",
    "2019年3月12日",
]
CASE = (
    "{0}，女，45岁。初诊：{0}头痛{0}三天，{0}情绪低落，{0}痛。血压{0} 150/90mmHg，白细胞{0}。"
    "{0} 12kg。\n"
    "中医诊断：{0}病。西医诊断：{0}综合征。证属{0}气虚。治法：{0}益气。服{0}片 5mg 每日一次。\n"
    "处方：{0}汤加减：黄芪15g，{0}10g，炙甘草6g（{0}），白术{0}g。\n二诊{0}：上方加{0}草9g。{0}怎么办？"
)


def cells_of(folder):
    for path in Path(folder).iterdir():
        with path.open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                # A score such as 0.4821 is no bed number.
                yield from ((path.name, n, c) for n, c in row.items() if not c.startswith("0."))


def test_planted_identifiers_reach_only_the_key(extract, read_csv):
    Path("in").mkdir()
    rows = {"病历号": NUMBER, "主诉": [*map(CASE.format, PLANTED), ""], f"{NAME}的电话": PHONE}
    pd.DataFrame(rows | {"科室": "内科"}).to_csv(f"in/{NAME}.csv", index=False)
    Path(f"in/{NAME}.txt").write_bytes(b"\xff\xff\x81\x00")
    Path(f"in/{NAME}2.txt").write_text("头痛", "utf-8")
    Path("terms.txt").write_text(f"{NAME}汤,FORMULA\n{NAME}痛,SYMPTOM\n", "utf-8")
    options = ["--no-text", "--keep-column", "科室", "--terms", "terms.txt", "--matrix-by", "visit"]
    assert extract("in", "-o", "out", "-o", "out.xlsx", *options, model="tcm_spacy").status == 3

    assert not [cell for cell in cells_of("out") if SECRETS.search(" ".join(cell))]
    sheets = pd.read_excel("out.xlsx", None, engine="calamine")
    assert {n: list(sheet) for n, sheet in sheets.items()} == {
        path.stem: list(pd.read_csv(path)) for path in Path("out").iterdir()
    }
    herb = next(row for row in read_csv("out/prescriptions.csv") if row["normal"] == "甘草")
    assert (herb["id"], herb["dose"], herb["unit"], herb["processing"]) == ("P1", "6.0", "g", "炙")
    assert "150; 90" in {row["values"] for row in read_csv("out/measurements.csv")}
    assert read_csv("out/matrix.csv")[0]["symptom:头痛"] == "1"
    key = {row["id"]: row["original_id"] for row in read_csv("out.key.csv")}
    assert key["P1"] == NUMBER and set(key.values()) == {NUMBER, f"{NAME}.txt", f"{NAME}2"}
    assert not list(Path().rglob(".*"))


def test_no_table_loses_the_columns_that_say_whether_a_finding_counts(nlp):
    frame = pd.DataFrame({"text": ["咳吐黄痰，对青霉素过敏。"]})
    whole, safe = (extract_dataframes(frame, nlp=nlp, no_text=flag) for flag in (False, True))
    for name in whole:
        for column in {"status", "subject", "change", "parents", "term"} & set(whole[name]):
            assert safe[name][column].equals(whole[name][column]), (name, column)


@pytest.fixture
def notes(monkeypatch):
    """A feature that is added later, whose text is the dates of its visits."""

    def visits(doc):
        dates = re.findall(r"[-\d]{5,}", doc.text)
        return [{"number": n, "start": 0, "end": 0, "date": d} for n, d in enumerate(dates, 1)]

    monkeypatch.setitem(RECORD_KEYS, "visits", RecordKey(list[str], visits))
    monkeypatch.setattr(DECLARED, "tables", {})
    monkeypatch.setattr(DECLARED, "safe", {})
    monkeypatch.setattr(DECLARED, "terms", {"herb": (1, lambda record: [(NAME, 0), ("川连", 0)])})
    columns = {"remark": str, "normal": str, "kind": str, "date": str, "number": int}
    cells = {"remark": NAME, "normal": ["川连", NAME], "kind": "visit", "number": int(PHONE)}
    table("notes", columns, placed=False, passes_columns=True)(
        lambda record: [visit | cells for visit in record.found["visits"]]
    )


def test_a_new_table_is_safe_without_a_declaration(notes, rules):
    frame = pd.DataFrame({"text": ["诊 2019-03-12"], "姓名": NAME, "科室": "内科"})
    found = extract_dataframes(frame, "text", nlp=rules, no_text=True)
    assert found["notes"].to_dict("records") == [
        {"record": 1, "id": "P1", "normal": "黄连", "day": 0, "number": None}
    ]
    assert list(found["matrix"]) == ["record", "id", "herb:黄连"]
    declare_safe("notes", choices=["kind"])
    found = extract_dataframes(frame, "text", nlp=rules, no_text=True, keep_columns=["科室"])
    assert found["notes"][["kind", "科室"]].to_numpy().tolist() == [["visit", "内科"]]


def test_dates_are_days_since_the_patients_first_visit(notes, rules, tmp_path, read_csv):
    texts = ["诊 2019-12-25 2020-01-01 2020-02", "诊 2020-01-08", "诊 --12-30 --01-06"]
    frame = pd.DataFrame({"id": ["A", "A", "B"], "text": texts})
    found = extract_dataframes(frame, nlp=rules, no_text=True, key_file=tmp_path / "key.csv")
    assert found["notes"]["day"].fillna(-1).tolist() == [0, 7, -1, 14, 0, 7]
    assert found["records"]["id"].tolist() == ["P1", "P1", "P2"]
    assert read_csv(tmp_path / "key.csv")[1]["first_date"] == "2019-12-25"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "out.jsonl"], "writes tables"),
        (["-o", "out", "-o", "report.html"], "writes tables"),
        (["-o", "-"], "writes tables"),
        (["-o", "out", "--key", "out/key.csv"], "outside the output"),
        (["-o", "out", "--keep-column", "text"], "no column 'text'"),
        (["-o", "."], "folder of its own"),
    ],
)
def test_whatever_would_carry_text_is_refused(extract, write_cases, arguments, message):
    done = extract(write_cases(["头痛"]), "--no-text", *arguments)
    assert done.status == 2 and message in done.err
    assert [path.name for path in Path().iterdir()] == ["in.csv"]
