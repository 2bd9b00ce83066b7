import pickle

import pytest
import spacy

from tcm_spacy import configure_depression
from tcm_spacy.components.depression.seeds import load_seeds

SCHEME = {"焦虑": ["焦虑", "紧张", "坐立不安"], "疼痛": ["头痛", "肚子疼"], "怪癖": ["收集瓶盖"]}


@pytest.fixture
def host(nlp):
    pipeline = spacy.blank("zh")
    pipeline.add_pipe("tcm_depression", source=nlp)
    return pipeline


def test_other_seeds_need_no_labels(host):
    configure_depression(host, seeds=SCHEME)
    result = host("最近很紧张，喜欢收集瓶盖，没有头痛，失眠")._.depression
    assert result.affirmed == {"焦虑", "怪癖"}
    assert [s.status for s in result.symptoms if s.category == "疼痛"] == ["absent"]
    assert result.screen_score is None


def test_new_seeds_do_not_match_unrelated_text(host):
    configure_depression(host, seeds=SCHEME)
    assert host("今天天气很好，和朋友吃饭。舌红苔黄，黄芩10g。")._.depression.symptoms == []


def test_a_pipeline_that_shares_the_component_is_unchanged(host, nlp):
    nlp("失眠")
    configure_depression(host, seeds=SCHEME)
    assert nlp("失眠，焦虑")._.depression.affirmed == {"sleep"}
    assert host("失眠，焦虑")._.depression.affirmed == {"焦虑"}


def test_seeds_are_saved_with_the_pipeline(host, tmp_path):
    file = tmp_path / "seeds.tsv"
    file.write_text("焦虑\t焦虑|紧张\n", "utf-8")
    configure_depression(host, seeds=file)
    host.to_disk(tmp_path / "saved")
    file.unlink()
    for loaded in (spacy.load(tmp_path / "saved"), pickle.loads(pickle.dumps(host))):
        assert loaded("很紧张")._.depression.affirmed == {"焦虑"}


def test_a_higher_epsilon_matches_less(host):
    assert host("凌晨三点就醒了")._.depression.symptoms
    configure_depression(host, epsilon=1.0)
    assert not host("凌晨三点就醒了")._.depression.symptoms


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("line", ["焦虑\t焦虑|紧张", "焦虑,焦虑,紧张,,", '焦虑,"焦虑，紧张"'])
def test_seed_files_as_users_save_them(tmp_path, encoding, line):
    file = tmp_path / "seeds.csv"
    file.write_bytes(f"{line}\r\n\r\n疼痛\t头痛\r\n".encode(encoding))
    assert load_seeds(file) == {"焦虑": ["焦虑", "紧张"], "疼痛": ["头痛"]}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"seeds": {}}, "no seeds"),
        ({"seeds": {"a": []}}, "No seeds for 'a'"),
        ({"seeds": {"a": "头痛"}}, "list of phrases"),
        ({"seeds": {"a": ["头痛"], "b": ["頭痛"]}}, "both a and b"),
        ({"epsilon": 51}, "cosine"),
        ({"encoder": "some/model"}, "its own epsilon"),
    ],
)
def test_bad_settings_are_refused_and_change_nothing(host, settings, message):
    with pytest.raises(ValueError, match=message):
        configure_depression(host, **settings)
    assert host("失眠")._.depression.affirmed == {"sleep"}


def test_an_untrained_component_says_what_to_do():
    blank = spacy.blank("zh")
    blank.add_pipe("tcm_depression")
    with pytest.raises(ValueError, match="not trained"):
        blank("失眠")
