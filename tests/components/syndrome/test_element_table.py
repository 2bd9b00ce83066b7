import random

import pytest
import spacy

from tcm_spacy import ElementTable, split_syndrome, to_record

ZHU = (
    "心神 心 肺 脾 肝 肾 胃 胆 小肠 大肠 膀胱 胞宫 精室 胸膈 少腹 表 半表半里 经络 肌肤 筋骨",
    "风 寒 暑 湿 燥 火(热) 痰 饮 水停 虫积 食积 脓 气滞 气闭 血瘀 血热 血寒 气虚 气陷 气不固 气脱 "
    "血虚 阴虚 亡阴 阳虚 亡阳 精亏 津亏 阳浮 阳亢 动风 动血 毒",
)


@pytest.mark.parametrize(
    ("name", "elements"),
    [
        ("痰热壅肺证", "痰 火(热) 肺"),
        ("脾虚", "脾 气虚"),
        ("气血两虚", "气虚 血虚"),
        ("肺肾气虚证", "肺 肾 气虚"),
        ("肝鬱脾虛", "肝 气滞 脾 气虚"),
        ("肝阳上亢", "肝 阳亢"),
        ("肝阳虚证", "肝 阳虚"),
        ("脾胃虚寒", "脾 胃 阳虚"),
        ("肺肝风热证", "肺 肝 风 火(热)"),
        ("心血瘀阻", "心 血瘀"),
        ("小肠实热", "小肠 火(热)"),
        ("气虚证、 血瘀证", "气虚 血瘀"),
        ("恢复期", ""),
        ("", ""),
    ],
)
def test_names_split_into_what_they_spell_and_imply(name, elements):
    assert split_syndrome(name) == elements.split()


def test_the_table_holds_zhu_wenfengs_elements():
    kinds = ElementTable.load().kinds
    for names, kind in zip(ZHU, ("location", "nature"), strict=True):
        assert {kinds[name] for name in names.split()} == {kind}


def test_any_list_of_elements_splits_back_into_itself():
    chance = random.Random(0)
    names = " ".join(ZHU).split()
    for _ in range(200):
        drawn = chance.sample(names, chance.randint(1, 5))
        assert split_syndrome("、".join(drawn)) == drawn


def test_a_name_can_leave_elements_open():
    split = ElementTable.load().split("肾虚")
    assert split.elements == ["肾"]
    assert {"阴虚", "阳虚"} <= set(split.open)


def test_a_users_rows_extend_and_override_the_table(tmp_path):
    path = tmp_path / "elements.tsv"
    path.write_bytes("浊毒\tnature\t秽毒\r\n肾 精亏\timplied\t肾虚\r\n".encode("gbk"))
    table = ElementTable.load(path)
    assert split_syndrome("肾虚秽毒内蕴", table) == ["肾", "精亏", "浊毒"]
    assert split_syndrome("肾虚") == ["肾"]


@pytest.mark.parametrize("row", ["浊毒,nature", "浊毒\timplied\t秽毒"])
def test_a_faulty_row_is_refused(tmp_path, row):
    (tmp_path / "elements.tsv").write_text(row, "utf-8")
    with pytest.raises(ValueError, match="element table"):
        ElementTable.load(tmp_path / "elements.tsv")


def test_syndrome_entities_have_their_own_elements():
    nlp = spacy.blank("zh")
    nlp.add_pipe("tcm_terms")
    doc = nlp("头痛。证属肝阳上亢。")
    assert [ent._.elements for ent in doc.ents] == [[], ["肝", "阳亢"]]
    record = to_record(doc)
    assert [entity["elements"] for entity in record["entities"]] == [[], ["肝", "阳亢"]]
    assert record["syndrome_elements"] == []
