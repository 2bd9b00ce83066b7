import json
import subprocess
import sys
from collections import Counter

import pytest
import spacy

from tcm_spacy import add_terms, to_record
from tcm_spacy.text.folding import fold
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.mining import mine_phrases
from tcm_spacy.text.tables import DATA, data_rows


def found(nlp, text):
    return [(ent.text, ent.label_, ent.kb_id_) for ent in nlp(text).ents]


@pytest.mark.parametrize(
    ("text", "mention", "label", "normal"),
    [
        ("川连3g", "川连", "HERB", "黄连"),
        ("麸炒白术10g", "麸炒白术", "HERB", "白术"),
        ("生地黄15g", "生地黄", "HERB", "生地黄"),
        ("请医生黄芪", "黄芪", "HERB", "黄芪"),
        ("加茯 \r\n苓10g", "茯 \r\n苓", "HERB", "茯苓"),
        ("予大黄䗪虫丸", "大黄䗪虫丸", "FORMULA", "大黄䗪虫丸"),
        ("肝鬱脾虛", "肝鬱脾虛", "SYNDROME", "肝郁脾虚"),
        ("脉象弦而细", "脉象弦而细", "PULSE", "脉弦细"),
        ("舌质紫暗胖嫩", "舌质紫暗胖嫩", "TONGUE", "舌紫暗胖嫩"),
    ],
)
def test_mentions_and_normal_forms(rules, nlp, text, mention, label, normal):
    assert found(rules, text) == [(mention, label, normal)]
    if label != "HERB" or "医生" not in text:
        assert found(nlp, text) == [(mention, label, normal)]


@pytest.mark.parametrize("text", ["病人参加会议", "应当归还", "静脉滑膜", "男厕所"])
def test_pieces_of_ordinary_words_are_no_terms(rules, text):
    assert found(rules, text) == []


def test_a_name_that_an_editor_completed_in_brackets(nlp):
    assert ("（黄）连", "HERB", "黄连") in found(nlp, "以竹茹、（黄）连、半夏为方。")


def test_a_long_run_of_signs_hides_nothing(nlp):
    assert [ent.text for ent in nlp("头痛" + "-" * 2000 + "咳嗽").ents] == ["头痛", "咳嗽"]


def test_no_spelling_stands_twice_in_the_lexicon():
    spellings = Counter(
        text
        for path in (DATA / "lexicon").glob("*.tsv")
        for row in data_rows(path)
        for text in set(fold("|".join(row)).split("|"))
    )
    assert [text for text, count in spellings.items() if count > 1] == []
    assert len(builtin_lexicon()) >= 10_000


def test_terms_and_the_model_merge_alike_in_either_order(nlp):
    text = "胃脘部胀满隐痛，舌红苔黄腻。治以健脾和胃，方用香砂六君子汤。"
    results = []
    for order in (["tcm_ner", "tcm_terms"], ["tcm_terms", "tcm_ner"]):
        host = spacy.blank("zh")
        for name in order:
            host.add_pipe(name, source=nlp)
        results.append(to_record(host(text))["entities"])
    assert results[0] == results[1] != []


def test_a_hosts_entities_and_span_groups_survive_splitting():
    host = spacy.blank("zh")
    terms = host.add_pipe("tcm_terms")
    doc = spacy.tokens.Doc(
        host.vocab, ["北京", "的头", "痛药"], [False] * 3, ents=["B-GPE", "B-X", "O"]
    )
    doc.spans["kept"] = [doc[1:3]]
    doc.cats["a"] = 1.0
    terms(doc)
    assert [(ent.text, ent.label_) for ent in doc.ents] == [("北京", "GPE"), ("头痛", "SYMPTOM")]
    assert (doc.spans["kept"][0].text, doc.cats) == ("的头痛药", {"a": 1.0})


def test_a_users_term_is_one_token_and_beats_the_model(nlp):
    own = spacy.load("tcm_spacy")
    add_terms(
        own, [("IL-6/STAT3通路", "PATHWAY"), ("头痛", "DISEASE"), ("胃脘胀痛", "SYMPTOM", "胃痛")]
    )
    doc = own("头痛，胃脘胀痛，与il-6/stat3通路有关")
    assert [(len(ent), ent.label_, ent.kb_id_) for ent in doc.ents] == [
        (1, "DISEASE", "头痛"),
        (1, "SYMPTOM", "胃痛"),
        (1, "PATHWAY", "IL-6/STAT3通路"),
    ]
    assert [entity["source"] for entity in to_record(doc)["entities"]] == ["user"] * 3
    assert "PATHWAY" not in [ent.label_ for ent in nlp(doc.text).ents]


def test_terms_do_not_reach_a_pipeline_that_shares_the_component(rules):
    other = spacy.blank("zh")
    other.add_pipe("tcm_terms", source=rules)
    add_terms(other, [("某某草", "HERB")])
    add_terms(rules, [("某某花", "HERB")])
    text = "某某草，某某花"
    assert [[e.text for e in p(text).ents] for p in (other, rules)] == [["某某草"], ["某某花"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("separator", ["\t", ",", " "])
def test_a_term_file_as_windows_saves_it(rules, tmp_path, encoding, separator):
    lines = ["术语\t类型", "某某草\tHERB", "", "某某丹\tformula\t某丹"]
    (tmp_path / "terms").write_bytes("\r\n".join(lines).replace("\t", separator).encode(encoding))
    add_terms(rules, tmp_path / "terms")
    assert found(rules, "某某草，某某丹") == [
        ("某某草", "HERB", "某某草"),
        ("某某丹", "FORMULA", "某丹"),
    ]


def test_bad_terms_are_refused_with_the_cause(rules, tmp_path):
    (tmp_path / "terms").write_text("某某草\tHERB\n某某丹\n", "utf-8")
    with pytest.raises(ValueError, match="line 2"):
        add_terms(rules, tmp_path / "terms")
    with pytest.raises(ValueError, match="text, label"):
        add_terms(rules, ["某某"])
    with pytest.raises(ValueError, match="tcm_terms"):
        add_terms(spacy.blank("zh"), [("某某草", "HERB")])


def test_terms_are_saved_and_load_in_a_process_that_only_imports_spacy(rules, tmp_path):
    (tmp_path / "terms").write_text("某某a/b草\tHERB\n", "utf-8")
    add_terms(rules, tmp_path / "terms")
    rules.to_disk(tmp_path / "saved")
    (tmp_path / "terms").unlink()
    code = (
        "import json, spacy, sys; doc = spacy.load(sys.argv[1])('用某某A/B草');"
        "print(json.dumps([[t.text, t.ent_type_] for t in doc]))"
    )
    output = subprocess.check_output([sys.executable, "-c", code, tmp_path / "saved"])
    assert json.loads(output) == [["用", ""], ["某某A/B草", "HERB"]]


def test_mining_finds_a_phrase_and_not_its_parts():
    texts = [f"{a}某某神草{b}" for a in "加用服予取煎" for b in "后则也三五末"]
    phrases = mine_phrases(texts, min_frequency=10, min_mutual_information=1.0, min_entropy=2.0)
    assert [phrase.text for phrase in phrases] == ["某某神草"]
    assert phrases[0].frequency == 36
    assert phrases[0].left_entropy == pytest.approx(2.585, abs=1e-3)
