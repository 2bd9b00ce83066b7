"""`tcm-spacy train` and `prelabel`. tests/test_wheel.py trains each component from the wheel."""

import json
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
import spacy

from tcm_spacy import add_terms
from tcm_spacy.cli import main
from tcm_spacy.components.entities.training.formats import read_labels

SAMPLES = Path(__file__).parents[2] / "assets/samples"
RECORD = "胃脘胀痛，舌红苔黄腻，治宜清热化湿，方用连朴饮。服阿司匹林100mg，查胸部CT。"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return SimpleNamespace(status=stop.value.code, text="".join(capsys.readouterr()))

    return run


def write_jsonl(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


def spans(doc):
    return [(ent.start_char, ent.end_char, ent.label_) for ent in doc.ents]


def test_a_new_label_is_learnt_and_nothing_else_is_lost(run, nlp):
    base = spacy.load("tcm_spacy", enable=["tcm_ner", "tcm_terms"])
    add_terms(base, [("某某草", "HERB")])
    base.add_pipe("sentencizer")
    base.to_disk("base")
    wards = ["肾内科", "心内科", "消化科", "呼吸科", "内分泌科", "神经内科", "血液科", "风湿科"]
    write_jsonl(
        "wards.jsonl",
        (
            {"text": f"{lead}{ward}，头痛。", "spans": [[len(lead), len(lead + ward), "WARD"]]}
            for ward in wards
            for lead in ("欧阳某收入", "今日转入", "就诊于")
        ),
    )
    small = ["--set=training.batcher.size=150", "--set=training.before_update.characters=240"]
    done = run("train", "ner", "wards.jsonl", "-o", "model", "--base=base", "--steps=60", *small)
    assert done.status == 0, done.text
    assert "0.000   1.000  F1 of WARD" in done.text

    tuned = spacy.load("model")
    assert tuned.component_names == base.component_names
    assert spans(tuned("昨日转入肿瘤科，头痛。")) == [(4, 7, "WARD"), (8, 10, "SYMPTOM")]
    assert spans(tuned(RECORD)) == spans(nlp(RECORD))
    assert spans(tuned("某某草")) == [(0, 3, "HERB")]
    saved = b"".join(path.read_bytes() for path in Path("model").rglob("*") if path.is_file())
    assert "欧阳".encode() not in saved and b"tcm_spacy_" not in saved


RECORDS = [f"咳嗽{days}天，恶寒,风寒袭肺证" for days in range(30)]


@pytest.mark.parametrize(
    ("component", "lines", "options", "cause"),
    [
        ("ner", ['{"text": "头痛", "spans": [[0, 2, "A"]]}'] * 9, [], "too few"),
        ("ner", [f'{{"text": "头痛{n}", "spans": []}}' for n in range(9)], [], "no entities"),
        ("syndrome", ["四诊,证型", *RECORDS[:3]], [], "too few"),
        ("syndrome", ["四诊,证型", *RECORDS], [], "only one syndrome"),
        ("syndrome", ["四诊,证型", *RECORDS], ["--syndrome-column=诊断"], "诊断"),
        ("intent", ["text,label", "怎么治,治疗", "如何治,治疗"], [], "only one intent"),
        ("intent", ["text,label", "怎么治,治疗", "多少钱,费用"], [], "too few"),
        ("intent", ["问题,类别", "怎么治,治疗"], [], "问题"),
    ],
)
def test_unusable_data_is_refused_before_any_training(
    run, nlp, monkeypatch, component, lines, options, cause
):
    monkeypatch.setattr(spacy, "load", lambda name: nlp)
    data = Path("data.jsonl" if component == "ner" else "data.csv")
    data.write_text("\n".join(lines), "gbk")
    done = run("train", component, data, "-o", "model", *options)
    assert done.status == 2 and cause in done.text and "LOSS" not in done.text
    assert list(Path().iterdir()) == [data]


def test_a_folder_of_other_files_is_never_replaced(run):
    Path("mine").mkdir()
    Path("mine/thesis.docx").write_text("precious")
    done = run("train", "ner", SAMPLES / "entities.jsonl", "-o", "mine", "--overwrite")
    assert done.status == 2 and "something other than a pipeline" in done.text
    assert Path("mine/thesis.docx").read_text() == "precious"


@pytest.fixture
def predicted(run, rules, rule_model):
    """Run `prelabel` on a record with a rare character and a Windows line end."""
    text = "𧏾叮，头痛。\r\n予麻黄汤。"
    write_jsonl("records.jsonl", [{"id": "007", "text": text}])

    def predicted(tool, name):
        done = run("prelabel", "records.jsonl", "-o", name, "--tool", tool, "--model", rule_model)
        assert done.status == 0, done.text

    predicted.spans = [(3, 5, "SYMPTOM"), (8, 11, "FORMULA")]
    return predicted


def test_round_trip_through_doccano(predicted):
    predicted("doccano", "out.jsonl")
    with zipfile.ZipFile("export.zip", "w") as export:
        export.write("out.jsonl", "all.jsonl")
    [item] = read_labels(Path("export.zip"))
    assert item.spans == predicted.spans and item.text[8:11] == "麻黄汤"


def test_round_trip_through_label_studio(predicted):
    predicted("label-studio", "out.json")
    assert '<Label value="FORMULA"/>' in Path("out.setup.xml").read_text("utf-8")
    with pytest.raises(ValueError, match="no annotations"):
        list(read_labels(Path("out.json")))
    [task] = json.loads(Path("out.json").read_text("utf-8"))
    skipped = {**task, "annotations": [{"result": [], "was_cancelled": True}]}
    Path("export.json").write_text(
        json.dumps([skipped, {**task, "annotations": task["predictions"]}])
    )
    [item] = read_labels(Path("export.json"))
    assert item.spans == predicted.spans
