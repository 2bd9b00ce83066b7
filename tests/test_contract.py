"""What every factory promises. A new factory is covered as soon as it is registered."""

import json
import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.util import registry

from tcm_spacy import to_record

FACTORIES = sorted(name for name in registry.factories.get_all() if name.startswith("tcm_"))
TEXTS = [
    "患者，女，45岁。咳嗽三天，无恶寒发热，痰黄稠，体温38.5℃，舌红苔黄腻，脉滑数。"
    "证属痰热壅肺。治宜清热化痰。处方：黄芩、桑白皮各10g，炙甘草6g。三剂。\n二诊：咳嗽已止，上方去黄芩。",
    "最近整夜睡不着，心情很低落，什么都不想做。",
    "高血压患者能吃党参吗？",
    " 頭痛  三天\r\n\u3000CT 阴性 ",
    "",
    " \n\t",
    "。",
]


def records(docs):
    return [to_record(doc) for doc in docs]


def assert_alike(left, right):
    """Equal, but for the last digits of scores, which depend on the batch."""
    if isinstance(left, float):
        assert left == pytest.approx(right, abs=2e-3)
    elif isinstance(left, dict):
        assert left.keys() == right.keys()
        assert_alike(list(left.values()), [right[key] for key in left])
    elif isinstance(left, list):
        assert len(left) == len(right)
        for pair in zip(left, right, strict=True):
            assert_alike(*pair)
    else:
        assert left == right


def up_to(nlp, name, host=None):
    """A pipeline of the component and those before it."""
    host = host or spacy.blank("zh", config={"nlp": {"tokenizer": nlp.config["nlp"]["tokenizer"]}})
    for earlier in nlp.pipe_names[: nlp.pipe_names.index(name) + 1]:
        host.add_pipe(earlier, source=nlp)
    return host


@pytest.fixture(scope="module", params=FACTORIES)
def case(request, nlp):
    pipeline = up_to(nlp, request.param)
    return request.param, pipeline, records(map(pipeline, TEXTS))


@pytest.fixture(scope="module")
def expected(nlp):
    return records(map(nlp, TEXTS))


def test_every_factory_is_in_the_default_pipeline(nlp):
    assert sorted(nlp.pipe_names) == FACTORIES


def test_text_is_unchanged_and_the_record_is_json(case):
    *_, found = case
    assert [record["text"] for record in found] == TEXTS
    assert json.loads(json.dumps(found, allow_nan=False)) == found


def test_blank_text_gives_nothing(case):
    _, pipeline, _ = case
    for record in records(pipeline.pipe(["", " \n\t"])):
        for key in ("entities", "measurements", "prescriptions", "syndrome_elements", "intent"):
            assert not record[key]
        assert not record["depression"]["symptoms"]


def test_batch_equals_single(case):
    _, pipeline, found = case
    assert_alike(records(pipeline.pipe(TEXTS)), found)


def test_running_twice_changes_nothing(case):
    name, pipeline, found = case
    assert_alike(records(pipeline.get_pipe(name)(pipeline(text)) for text in TEXTS), found)
    assert_alike(records(pipeline(pipeline(text)) for text in TEXTS), found)


def test_it_runs_alone(case, nlp):
    host = spacy.blank("zh")
    host.add_pipe(case[0], source=nlp)
    assert [record["text"] for record in records(host.pipe(TEXTS))] == TEXTS


def test_disk(case, tmp_path):
    _, pipeline, found = case
    pipeline.to_disk(tmp_path)
    assert records(map(spacy.load(tmp_path), TEXTS)) == found


def test_bytes(case):
    _, pipeline, found = case
    loaded = type(pipeline).from_config(pipeline.config).from_bytes(pipeline.to_bytes())
    assert records(map(loaded, TEXTS)) == found


def test_pickle(case):
    _, pipeline, found = case
    assert records(map(pickle.loads(pickle.dumps(pipeline)), TEXTS)) == found


def test_docbin(case):
    _, pipeline, found = case
    saved = DocBin(docs=map(pipeline, TEXTS), store_user_data=True).to_bytes()
    assert records(DocBin().from_bytes(saved).get_docs(spacy.blank("zh").vocab)) == found


def test_to_json(case):
    _, pipeline, found = case
    saved = [json.dumps(pipeline(text).to_json(["tcm_results"])) for text in TEXTS]
    vocab = spacy.blank("zh").vocab
    assert records(Doc(vocab).from_json(json.loads(one)) for one in saved) == found


def test_two_processes(case):
    _, pipeline, found = case
    assert_alike(records(pipeline.pipe(TEXTS, n_process=2, batch_size=2)), found)


def test_two_processes_after_torch_has_used_its_threads():
    code = (
        "import spacy, torch; torch.set_num_threads(2); nlp = spacy.load('tcm_spacy');"
        "texts = ['头痛三天，舌红，脉弦细，天麻10g。' * 20] * 40; list(nlp.pipe(texts));"
        "print(len(list(nlp.pipe(texts, n_process=2, batch_size=10))))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], timeout=180).strip() == b"40"


def test_another_tokenizer_gives_the_same_answers(case, nlp):
    name, _, found = case
    assert_alike(records(up_to(nlp, name, spacy.blank("zh")).pipe(TEXTS)), found)


def test_in_zh_core_web_sm_the_answers_are_the_same_and_the_parse_stays_valid(nlp, expected):
    host = pytest.importorskip("zh_core_web_sm").load()
    text = "他住在北京。" + TEXTS[0]
    before = host(text)
    up_to(nlp, nlp.pipe_names[-1], host)
    assert_alike(records(host.pipe(TEXTS)), expected)

    doc = host(text)
    assert len(doc) > len(before)
    assert doc.has_annotation("DEP", require_complete=True)
    assert [s.text for s in doc.sents] == [s.text for s in before.sents]
    for sentence in doc.sents:
        assert list(sentence.root.subtree) and {t.i for t in sentence.root.subtree} == {
            t.i for t in sentence
        }
    arcs = {token.idx: (token.head.idx, token.dep_, token.tag_) for token in doc}
    assert all(arcs[t.idx] == (t.head.idx, t.dep_, t.tag_) for t in before)
    assert ("北京", "GPE") in [(ent.text, ent.label_) for ent in doc.ents]
    assert "GPE" not in {entity["label"] for entity in to_record(doc)["entities"]}


def test_memory_zones_leave_no_strings_behind(expected):
    nlp = spacy.load("tcm_spacy")
    sizes = []
    for batch in range(3):
        with nlp.memory_zone():
            records(
                nlp.pipe(f"咳嗽{batch}{n}天，黄芩{batch}.{n}g，ALT {n}{batch}" for n in range(20))
            )
            assert_alike(records(nlp.pipe(TEXTS)), expected)
        sizes.append(len(nlp.vocab.strings))
    assert sizes[1] == sizes[2]


def test_load_passes_its_settings_on():
    others = [name for name in FACTORIES if name not in ("tcm_terms", "tcm_context")]
    config = {"components": {"tcm_terms": {"labels": ["HERB"]}}}
    nlp = spacy.load("tcm_spacy", exclude=others, disable=["tcm_context"], config=config)
    assert (nlp.pipe_names, nlp.disabled) == (["tcm_terms"], ["tcm_context"])
    assert [ent.text for ent in nlp("头痛，用川芎").ents] == ["川芎"]


def test_an_unrelated_pipeline_loads_none_of_our_components():
    code = (
        "import spacy, sys; spacy.blank('en');"
        "print([m for m in sys.modules if m.startswith(('tcm_spacy.core.nn', 'rjieba', 'opencc'))"
        " or m.startswith('tcm_spacy.components.') and m.count('.') > 2"
        " and not m.endswith(('.results', '.tables', '.marks'))], 'tcm_spacy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[] True"
