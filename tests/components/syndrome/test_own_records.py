import csv
import json
import shutil
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.util import load_config

from tcm_spacy.cli import main
from tcm_spacy.components.syndrome.training import convert, distil
from tcm_spacy.components.syndrome.training.cases import (
    SPLITS,
    Case,
    read_cases,
    read_examples,
    write_cases,
)
from tcm_spacy.components.syndrome.training.fitting import fit
from tcm_spacy.components.syndrome.training.observations import scored
from tcm_spacy.io.readers import read_table
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.parents import parent_terms
from tcm_spacy.training.rows import write_rows

COLD = "咳嗽三天，咽痒，流清涕，恶寒。苔薄白，脉浮紧。"


def all_cases(folder):
    return [case for split in SPLITS for case in read_cases(folder / f"{split}.jsonl")]


def table(path, rows, encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def records(name):
    return [[f"咳嗽{days}天，痰多色黄，口渴。", name] for days in range(40)]


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["rules", *map(str, arguments)])
    return stop.value.code


@pytest.mark.parametrize("decide", [False, True])
def test_saml_and_the_forest_both_learn_the_table(own_pipeline, decide):
    nlp = spacy.load(own_pipeline, config={"components.tcm_syndrome_rules.decide": decide})
    elements = nlp(COLD)._.syndrome_elements
    assert {element.name for element in elements} == {"风", "寒", "肺"}
    assert all(element.evidence and element.rule for element in elements)


def test_the_forest_decides_only_where_it_measured_better(own_pipeline):
    pipe = spacy.load(own_pipeline).get_pipe("tcm_syndrome_rules")
    for forest, decides in [(0.7, False), (0.8, False), (0.9, True)]:
        pipe.measured = {"saml": {"elements_f": 0.8}, "forest": {"elements_f": forest}}
        assert pipe.forest_decides == decides


def test_a_rules_figures_are_those_of_the_rule_as_printed(own_pipeline):
    books = spacy.load(own_pipeline).get_pipe("tcm_syndrome_rules").books
    assert {book.group for book in books} == {None, "医生甲", "医生乙"}
    train = read_cases(own_pipeline.parent / "train.jsonl")
    terms = {case.text: Analysis(case.text).terms for case in train}
    facts = {
        text: {fact for t in own for fact in (t.normal, *parent_terms(t.normal, t.label))}
        for text, own in terms.items()
    }
    checked = 0
    for book in books:
        own = [case for case in train if book.group in (None, case.group)]
        for rule in book.rules:
            known = [case for case in own if rule.element not in case.unknown]
            met = [case for case in known if set(rule.words) <= facts[case.text]]
            assert not rule.given
            assert rule.frequency == pytest.approx(len(met) / len(known))
            assert rule.error == sum(rule.element not in case.elements for case in met) / len(met)
            checked += 1
    assert checked


def test_training_can_start_from_a_pipeline_with_other_labels(own_pipeline):
    config = load_config(Path(__file__).parents[3] / "configs/syndrome.cfg")
    cases = [
        case for case in read_cases(own_pipeline.parent / "train.jsonl") if "肺" in case.elements
    ]
    overrides = {"paths.base": str(own_pipeline), "training.max_steps": 1}
    with pytest.raises(ValueError, match="other model settings"):
        fit(config, cases, overrides)
    nlp = fit(config, cases, {**overrides, "components.tcm_syndrome.model.buckets": 512})
    assert {element.name for element in nlp(COLD)._.syndrome_elements} == {"风", "寒", "肺"}


def test_the_saved_pipeline_holds_no_training_text(own_pipeline):
    saved = b"".join(path.read_bytes() for path in own_pipeline.rglob("*") if path.is_file())
    assert "三天".encode() not in saved
    strings = srsly.read_json(own_pipeline.parent / "model-best/vocab/strings.json")
    assert not {case.text for case in all_cases(own_pipeline.parent)} & set(strings)


def test_rules_are_printed_for_one_element_and_group(own_pipeline, capsys):
    assert not run(own_pipeline, "--element", "热", "--group", "医生甲")
    printed = capsys.readouterr().out
    assert "火(热) ⇐ " in printed and "frequency" in printed and "importance" in printed
    assert "肾 ⇐" not in printed and "医生乙" not in printed


def test_rules_are_saved_in_each_format(own_pipeline, tmp_path):
    for name in ("book", "book.xlsx", "book.json"):
        assert not run(own_pipeline, "-o", tmp_path / name)
    count = sum(len(book["rules"]) for book in json.loads((tmp_path / "book.json").read_bytes()))
    assert len((tmp_path / "book/rules.csv").read_text("utf-8-sig").splitlines()) == count + 1
    sheet = read_table(tmp_path / "book.xlsx", sheet="rules")
    assert len(list(sheet)) == count
    assert "痰—肺" in (tmp_path / "book/rules.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--element", "膀胱"], "no element"),
        (["--group", "医生丙"], "医生甲"),
        (["-o", "book.pdf"], "must be a folder"),
        (["-o", "kept.json"], "--overwrite"),
    ],
)
def test_the_command_names_what_is_wrong(
    own_pipeline, tmp_path, monkeypatch, capsys, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept.json").write_text("mine")
    assert run(own_pipeline, *arguments) == 2
    assert cause in capsys.readouterr().err
    assert (tmp_path / "kept.json").read_text() == "mine"


def test_a_gbk_table_converts_and_its_unusable_rows_are_counted(tmp_path, capsys):
    rows = [["病历", "辨证"], *records("痰热壅肺"), ["", "气虚"], ["头痛三天，口渴。", "=待定"]]
    convert.main([table(tmp_path / "a.csv", rows, "gbk")], tmp_path)
    assert [case.elements for case in all_cases(tmp_path)] == [["痰", "火(热)", "肺"]] * 40
    assert capsys.readouterr().out.count("Left out 1 row") == 2
    assert "'=待定" in (tmp_path / "names.csv").read_text("utf-8-sig")


def test_a_repeated_record_stays_in_one_split(tmp_path):
    convert.main([table(tmp_path / "a.csv", [["text", "证型"], *records("痰热") * 3])], tmp_path)
    train, dev, test = ({c.text for c in read_cases(tmp_path / f"{s}.jsonl")} for s in SPLITS)
    assert dev and train.isdisjoint(dev | test)


@pytest.mark.parametrize(("open_locations", "lung"), [(False, 0.0), (True, None)])
def test_locations_can_be_left_unknown(tmp_path, open_locations, lung):
    path = table(tmp_path / "a.csv", [["text", "证型"], *records("痰热")])
    convert.main([path], tmp_path, open_locations=open_locations)
    cats = next(read_examples(tmp_path / "train.jsonl", spacy.blank("zh"))).reference.cats
    assert (cats["痰"], cats["寒"], cats.get("肺")) == (1.0, 0.0, lung)


@pytest.mark.parametrize("keys", [("description", "detection"), ("medical_history", "FDMR")])
def test_the_tcm_sd_format_is_read(tmp_path, keys):
    rows = [
        {"lcd_name": disease, "syndrome": "其他", "norm_syndrome": "肝阳上亢证"}
        | {"chief_complaint": f"头晕{days}天", keys[0]: "伴耳鸣。", keys[1]: "舌红，脉弦。"}
        for days in range(40)
        for disease in ("眩晕病", "头痛病")
    ]
    srsly.write_jsonl(tmp_path / "train.json", rows)
    convert.main(
        [tmp_path / "train.json"], tmp_path / "out", group_column="lcd_name", only="眩晕病"
    )
    cases = all_cases(tmp_path / "out")
    assert len(cases) == 40
    assert all(word in cases[0].text for word in ("头晕", "耳鸣", "脉弦"))
    assert cases[0].elements == ["肝", "阳亢"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["病历", "结论"], *records("痰热")], "--syndrome-column"),
        ([["病历", "证型"], *records("痰热")[:1]], "too few"),
    ],
)
def test_an_unusable_table_is_refused(tmp_path, rows, cause):
    with pytest.raises(ValueError, match=cause):
        convert.main([table(tmp_path / "a.csv", rows)], tmp_path)


def test_a_visit_is_taught_by_its_findings_and_by_what_the_doctor_gave(own_pipeline, tmp_path):
    for split in SPLITS:
        shutil.copy(own_pipeline.parent / f"{split}.jsonl", tmp_path)
    train = read_cases(tmp_path / "train.jsonl")
    herbs = {
        True: "辨证：风寒束肺。处方：麻黄6g，杏仁9g。",
        False: "辨证：肝肾阴虚。处方：熟地9g。",
    }
    texts = [case.text + herbs["肺" in case.elements] for case in train]
    unseen = "乏力，头晕，口干，纳差。舌淡，脉细。"
    texts += [unseen + herbs[True], unseen + herbs[False], "你好"]
    write_rows(tmp_path / "texts.jsonl", ({"text": text} for text in texts))
    distil.main(own_pipeline.parent / "model-best", tmp_path, tmp_path / "texts.jsonl")
    lung, kidney = (
        case.cats(["肺"])["肺"] for case in read_cases(tmp_path / "distilled.jsonl")[-2:]
    )
    assert lung > kidney + 0.2


def test_a_likely_element_is_taught_but_not_scored(tmp_path):
    case = Case(COLD, ["寒"], unknown=["肺", "表"], likely={"肺": 0.6})
    write_cases(tmp_path / "train.jsonl", [case])
    cats = next(read_examples(tmp_path / "train.jsonl", spacy.blank("zh"))).reference.cats
    assert (cats["寒"], cats["肺"], cats.get("表"), cats["肾"]) == (1.0, 0.6, None, 0.0)
    assert scored([case], [["寒", "肺"]]) == scored([case], [["寒"]])
