import csv
import json

import pandas as pd
import pytest
import spacy

from tcm_spacy import add_codes, add_terms, find_codes, to_record
from tcm_spacy.cli import main
from tcm_spacy.components.codes.index import NameIndex
from tcm_spacy.components.codes.ranking import CodeTable
from tcm_spacy.components.codes.training.ranking import Diagnosis, fit_weights

TABLE = [
    ("I10.x00", "高血压"),
    ("I25.103", "冠状动脉粥样硬化性心脏病"),
    ("E10.900", "1型糖尿病"),
    ("C81.900", "霍奇金淋巴瘤"),
    ("M17.900", "膝骨关节病"),
    ("M17.900x003", "双侧膝骨关节病"),
    ("M00.900", "化脓性关节炎"),
    ("S83.600", "膝关节扭伤"),
    ("C34.900", "肺恶性肿瘤"),
    ("C78.000", "肺继发恶性肿瘤"),
    ("J18.900", "肺炎"),
    ("L40.900", "银屑病[牛皮癣]"),
    ("Q53.200", "双侧隐睾"),
    ("S81.900", "小腿开放性损伤"),
    ("S82.200", "胫骨骨折"),
    ("K58.900", "肠易激综合征, 不伴腹泻"),
]


@pytest.fixture
def coder(rules):
    rules.add_pipe("tcm_codes")
    return rules


def codes_in(nlp, text):
    return {row["text"]: row["codes"] for row in to_record(nlp(text))["entities"]}


def test_our_own_terms_have_codes(coder):
    assert codes_in(coder, "慢阻肺，消渴，肺阴虚，予黄芪。") == {
        "慢阻肺": {"icd10": "J44"},
        "消渴": {"gbt15657": "A06.09."},
        "肺阴虚": {"gbt15657": "B04.04.01.03.02"},
        "黄芪": {},
    }
    assert find_codes(coder, "二型糖尿病", "icd10")[0].code == "E11"


def test_a_side_or_grade_keeps_the_code_and_a_complication_does_not(coder):
    names = ["右肺癌IV期", "高血压3级（很高危）", "高血压性视网膜病变"]
    add_terms(coder, [(name, "DISEASE") for name in names])
    assert [ent._.codes.get("icd10") for ent in coder("；".join(names)).ents] == [
        "C34",
        "I10",
        None,
    ]


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("右膝关节骨性关节炎", "M17.900"),
        ("冠心病", "I25.103"),
        ("左肺癌", "C34.900"),
        ("双肺转移癌", "C78.000"),
        ("牛皮癬", "L40.900"),
        ("左小腿刀砍伤", "S81.900"),
        ("肠激惹综合症", "K58.900"),
    ],
)
def test_the_shipped_ranking_puts_the_right_code_first(coder, typed, code):
    add_codes(coder, "ours", TABLE)
    found = find_codes(coder, typed, "ours")
    assert found[0].code == code
    assert [match.score for match in found] == sorted((m.score for m in found), reverse=True)


@pytest.mark.parametrize("name", ["2型糖尿病", "非霍奇金淋巴瘤", "右侧隐睾", "类风湿关节炎"])
def test_an_entity_gets_no_code_from_a_table_that_lacks_it(coder, name):
    add_terms(coder, [(name, "DISEASE")])
    add_codes(coder, "icd10", TABLE)
    assert "icd10" not in coder(name).ents[0]._.codes


@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".tsv", ".txt", ".dat"])
@pytest.mark.parametrize("layout", ["bare", "headed", "numbered"])
def test_a_table_reads_alike_however_it_was_saved(coder, tmp_path, suffix, layout):
    rows = {
        "bare": TABLE,
        "headed": [("ICD10编码", "疾病名称"), *TABLE],
        "numbered": [("序号", "名称", "代码"), *((n, *row[::-1]) for n, row in enumerate(TABLE))],
    }[layout]
    path = tmp_path / f"编码{suffix}"
    if suffix == ".xlsx":
        pd.DataFrame(rows).to_excel(path, header=False, index=False)
    elif suffix == ".dat" and layout != "numbered":
        path.write_text("\n".join(" ".join(row) for row in rows), "utf-8")
    else:
        with path.open("w", encoding="gbk", newline="") as file:
            csv.writer(file, delimiter="\t" if suffix in (".tsv", ".dat") else ",").writerows(rows)
    add_codes(coder, "ours", path)
    assert [find_codes(coder, name, "ours")[0].code for _, name in TABLE] == [c for c, _ in TABLE]
    assert len(coder.get_pipe("tcm_codes").state["ours"]) == len(TABLE)


def test_a_table_is_saved_with_its_pipeline_and_reaches_no_other(coder, tmp_path):
    other = spacy.blank("zh")
    for name in ("tcm_terms", "tcm_codes"):
        other.add_pipe(name, source=coder)
    add_codes(coder, "icd10", TABLE)
    coder.to_disk(tmp_path)
    assert codes_in(spacy.load(tmp_path), "肺癌")["肺癌"]["icd10"] == "C34.900"
    assert codes_in(other, "肺癌")["肺癌"]["icd10"] == "C34"


def test_bad_input_is_refused_with_its_cause(coder, tmp_path):
    (tmp_path / "names.csv").write_text("名称\n高血压\n", "utf-8")
    with pytest.raises(ValueError, match="no column of codes"):
        add_codes(coder, "ours", tmp_path / "names.csv")
    with pytest.raises(ValueError, match="only gbt15657, icd10"):
        find_codes(coder, "高血压", "ours")
    with pytest.raises(ValueError, match="at most 200"):
        find_codes(coder, "高血压" * 99, "icd10")
    assert find_codes(coder, " ", "icd10") == []


def test_the_command_takes_a_table(rule_model, tmp_path):
    (tmp_path / "codes.csv").write_text("I10.x00,高血压\nJ18.900,肺炎\n", "utf-8")
    (tmp_path / "note.txt").write_text("高血压十年。", "utf-8")
    arguments = ["extract", tmp_path / "note.txt", "--model", rule_model, "-o", tmp_path / "out"]
    arguments += ["-o", tmp_path / "out.parquet", "--codes", f"icd10={tmp_path / 'codes.csv'}"]
    with pytest.raises(SystemExit, match="0"):
        main([*map(str, arguments), "-o", str(tmp_path / "out.jsonl")])
    record = json.loads((tmp_path / "out.jsonl").read_text("utf-8"))
    assert record["entities"][0]["codes"] == {"icd10": "I10.x00"}
    assert list(pd.read_csv(tmp_path / "out/entities.csv").codes) == ["icd10:I10.x00"]
    assert list(pd.read_csv(tmp_path / "out/codes.csv").code) == ["I10.x00"]
    assert pd.read_parquet(tmp_path / "out.parquet").entities[0][0]["codes"] == [
        ("icd10", "I10.x00")
    ]


def test_fitting_learns_what_the_coders_prefer():
    rows = [("A01", "肺结核"), ("B01", "肺肿物")]
    for code, name in rows:
        weights = fit_weights(NameIndex(rows), [Diagnosis("肺阴影", {name}, {code}, True)] * 40)
        assert CodeTable(rows, weights).ranked("肺阴影")[0].code == code
