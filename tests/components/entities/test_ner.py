import json
from functools import partial

import pandas
import pytest
import spacy
import torch
from spacy.training import Corpus, Example
from spacy.util import fix_random_seed

from tcm_spacy.components.entities.merging import entities
from tcm_spacy.components.entities.training.formats import read_labels
from tcm_spacy.components.entities.training.labelled import Labelled, write_docbin
from tcm_spacy.core.nn.tagging import score_drift

SMALL = {"model": {"hidden": 16, "dropout": 0.0, "encoder": {"bigram_rows": 100}}}


def trained(examples_of, steps=60):
    fix_random_seed(0)
    nlp = spacy.blank("zh")
    nlp.add_pipe("tcm_ner", config=SMALL)
    examples = examples_of(nlp)
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.02
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp, examples


def spans(doc):
    return [(ent.text, ent.label_) for ent in doc.ents]


def test_it_learns_any_labels_and_reloads(tmp_path):
    labels = {"entities": [(0, 2, "甲"), (5, 8, "乙")]}
    nlp, examples = trained(
        lambda nlp: [Example.from_dict(nlp.make_doc("天地三日，玄黄宇后"), labels)]
    )
    assert nlp.evaluate(examples)["ents_f"] == 1
    nlp.to_disk(tmp_path)
    assert spans(spacy.load(tmp_path)("天地三日，玄黄宇后")) == [("天地", "甲"), ("玄黄宇", "乙")]


def test_a_label_that_a_corpus_lacks_is_not_learnt_as_outside(tmp_path):
    text = "天地，玄黄"
    partial = [Labelled(text, [(0, 2, "A")], ("B",))] * 4 + [Labelled(text, [(3, 5, "B")], ("A",))]
    write_docbin(partial, tmp_path / "train.spacy")
    nlp, _ = trained(lambda nlp: list(Corpus(tmp_path / "train.spacy")(nlp)))
    assert spans(nlp(text)) == [("天地", "A"), ("玄黄", "B")]


def test_long_text_is_read_whole(nlp):
    sentence = "患者头痛，舌红，脉弦细，予天麻钩藤饮。"
    assert spans(nlp(sentence * 3500)) == spans(nlp(sentence)) * 3500


def test_the_default_finds_what_the_lexicon_lacks(nlp, rules):
    text = "患者左侧肩胛部酸胀疼痛，舌淡。"
    assert "左侧肩胛部酸胀疼痛" not in [ent.text for ent in rules(text).ents]
    assert ("左侧肩胛部酸胀疼痛", "SYMPTOM") in spans(nlp(text))


def test_untrained_or_without_entities_it_says_so():
    nlp = spacy.blank("zh")
    nlp.add_pipe("tcm_ner", config=SMALL)
    with pytest.raises(ValueError, match="not trained"):
        nlp("头痛")
    with pytest.raises(ValueError, match="no entities"):
        nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("头痛"), {"entities": []})])


EXPECTED = Labelled("头痛用川芎", [(0, 2, "SYMPTOM"), (3, 5, "HERB")])
FILES = {
    "bio": {"a.txt": "头 B-SYMPTOM\r\n痛 I-SYMPTOM\r\n用 O\r\n川 B-HERB\r\n芎 I-HERB\r\n"},
    "bioes words": {"a.csv": "头痛,S-SYMPTOM\n用,O\n川,B-HERB\n芎,E-HERB"},
    "conll": {
        "a.conll": "-DOCSTART- -X- O\n\n头痛 NN B-NP B-SYMPTOM\n用 VV O O\n川芎 NN B-NP B-HERB\n"
    },
    "numbered": {"a.tsv": "1\t头痛\tn\tS-SYMPTOM\n2\t用\tv\tO\n3\t川芎\tn\tS-HERB\n"},
    "doccano relations": {
        "a.jsonl": '{"text": "头痛用川芎", "relations": [], "entities": ['
        '{"id": 1, "label": "SYMPTOM", "start_offset": 0, "end_offset": 2}, '
        '{"id": 2, "label": "HERB", "start_offset": 3, "end_offset": 5}]}'
    },
    "label studio min": {
        "a.json": '[{"text": "头痛用川芎", "annotation_id": 1, "label": ['
        '{"start": 0, "end": 2, "text": "头痛", "labels": ["SYMPTOM"]}, '
        '{"start": 3, "end": 5, "text": "川芎", "labels": ["HERB"]}]}]'
    },
    "brat": {"a.txt": EXPECTED.text, "a.ann": "T2\tHERB 3 5\t川芎\nT1\tSYMPTOM 0 2\t头痛\n"},
    "jsonl": {"a.jsonl": json.dumps({"text": EXPECTED.text, "spans": EXPECTED.spans})},
}


@pytest.mark.parametrize("files", FILES.values(), ids=FILES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_label_formats(tmp_path, files, encoding):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content.encode(encoding))
    assert list(read_labels(tmp_path)) == [EXPECTED]


def test_a_span_across_tokens_survives_a_docbin(tmp_path):
    item = Labelled("服桂枝汤 后", [(0, 2, "X")], ("Y",))
    write_docbin([item], tmp_path / "a.spacy")
    assert list(read_labels(tmp_path / "a.spacy")) == [item]


@pytest.mark.parametrize(
    ("bad", "cause"), [([[0, 2, "A"], [1, 3, "B"]], "overlaps"), ([[2, 9, "A"]], "outside")]
)
def test_a_span_that_cannot_be_learnt_is_never_dropped(tmp_path, bad, cause):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "头痛用药", "spans": bad}))
    with pytest.raises(ValueError, match=cause):
        list(read_labels(tmp_path))


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_tags_as_a_spreadsheet_saves_them(tmp_path, name):
    rows = [["头", "B-S"], ["痛", "I-S"], [",", "O"], ["3", "O"], ["", ""], ["咳", "B-S"]]
    table = pandas.DataFrame(rows, columns=["字", "标签"])
    save = partial(table.to_csv, encoding="gbk") if name == "a.csv" else table.to_excel
    save(tmp_path / name, index=False)
    assert list(read_labels(tmp_path / name)) == [
        Labelled("头痛,3", [(0, 2, "S")]),
        Labelled("咳", [(0, 1, "S")]),
    ]


@pytest.mark.parametrize(
    "span", [{"start": 0, "end": 1, "label": "A", "text": "头痛"}, [1, 3, "A", "头痛"]]
)
def test_offsets_that_miss_their_quoted_text_are_refused_with_the_line(tmp_path, span):
    rows = [{"text": "头痛", "spans": []}, {"text": "头痛用药", "spans": [span]}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(ValueError, match=r"line 2: the text at \d-\d is not the one"):
        list(read_labels(tmp_path))


def test_a_line_with_a_missing_column_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("头 n O\n痛 n O\n用 O\n", "utf-8")
    with pytest.raises(ValueError, match="line 3 has 2 columns"):
        list(read_labels(tmp_path))


def test_adding_a_label_changes_no_prediction_and_survives_saving(nlp, samples):
    own = spacy.blank("zh")
    ner = own.add_pipe("tcm_ner", config={"model": nlp.config["components"]["tcm_ner"]["model"]})
    ner.from_bytes(nlp.get_pipe("tcm_ner").to_bytes())
    text = samples.read_text("utf-8")
    before = spans(own(text))
    assert [ner.add_label(label) for label in ("WARD", "WARD", "HERB")] == [1, 0, 0]
    ner.from_bytes(ner.to_bytes())
    assert "WARD" in ner.labels and spans(own(text)) == before


def test_a_second_recogniser_merges_with_the_first(nlp):
    text = "头痛三日，图书馆内"
    labels = {"entities": [(0, 3, "甲"), (5, 8, "乙")]}
    second, _ = trained(lambda nlp: [Example.from_dict(nlp.make_doc(text), labels)])
    both = spacy.blank("zh")
    both.add_pipe("tcm_ner", source=nlp)
    both.add_pipe("tcm_ner", name="second", source=second)
    assert spans(both(text)) == [("头痛", "SYMPTOM"), ("图书馆", "乙")]


def test_the_drift_is_zero_until_old_scores_move():
    torch.manual_seed(0)
    old, lengths = torch.randn(2, 4, 5), torch.tensor([4, 3])
    moved = old + torch.randn(2, 4, 5)
    reference = torch.distributions.kl_divergence(
        *(torch.distributions.Categorical(logits=scores / 2) for scores in (old, moved))
    )
    assert score_drift(old, old, lengths).item() == pytest.approx(0, abs=1e-5)
    assert score_drift(moved, old, lengths).item() == pytest.approx(
        4 * reference.flatten()[:7].sum().item(), 1e-4
    )


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("呋塞米20mg隔日一次。", [("呋塞米", "DRUG")]),
        ("门冬胰岛素8-6-6U三餐前皮下注射。", [("门冬胰岛素", "DRUG")]),
        ("静滴葛根素注射液400mg qd。", [("葛根素注射液", "DRUG")]),
        ("2018年6月行阑尾切除术。", [("阑尾切除术", "PROCEDURE")]),
        ("诊断：2型糖尿病伴酮症酸中毒。", [("2型糖尿病伴酮症酸中毒", "DISEASE")]),
        ("心肌供血不足", [("心肌供血不足", "DISEASE")]),
        ("中医诊断：泄泻（脾虚湿盛证）", [("泄泻", "DISEASE"), ("脾虚湿盛证", "SYNDROME")]),
        ("查肝胆彩超，血肌酐98μmol/L。", [("肝胆彩超", "IMAGING"), ("血肌酐", "LAB_TEST")]),
    ],
)
def test_hospital_notes(nlp, text, wanted):
    assert spans(nlp(text)) == wanted


def test_the_default_keeps_its_accuracy_on_the_samples(nlp, samples):
    items = read_labels(samples.with_name("entities.jsonl"))
    pairs = [(set(item.spans), {e[:3] for e in entities(nlp(item.text))}) for item in items]
    hits = sum(len(gold & found) for gold, found in pairs)
    assert 2 * hits / sum(len(gold) + len(found) for gold, found in pairs) >= 0.9


@pytest.mark.parametrize(("text", "normal"), [("中医诊断：泄泻", "泄泻"), ("近日泄泻三次", "腹泻")])
def test_a_diagnosis_keeps_its_name_where_the_symptom_has_another(nlp, text, normal):
    assert [ent.kb_id_ for ent in nlp(text).ents] == [normal]


@pytest.mark.parametrize("text", ["头痛", "咳嗽。", "主诉：胃痛"])
def test_a_bare_complaint_is_a_symptom(nlp, text):
    assert [ent.label_ for ent in nlp(text).ents] == ["SYMPTOM"]


@pytest.mark.parametrize("text", ["腹部没有疼痛，乏力", "下肢没有浮肿", "胸部未感疼痛"])
def test_a_denial_inside_a_symptom_denies_it(nlp, text):
    assert nlp(text).ents[0]._.assertion.status == "absent"


def test_a_tick_box_is_no_part_of_a_symptom(nlp):
    assert [ent.text for ent in nlp("☐头晕 ☑恶心").ents] == ["头晕", "恶心"]
