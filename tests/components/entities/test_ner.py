import json
from functools import partial

import pandas
import pytest
import spacy
from spacy.training import Corpus, Example
from spacy.util import fix_random_seed

from tcm_spacy.components.entities.training.formats import read_labels
from tcm_spacy.components.entities.training.labelled import Labelled, write_docbin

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
