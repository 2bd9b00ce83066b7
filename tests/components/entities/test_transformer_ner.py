import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
import torch
from spacy.training import Example
from spacy.util import fix_random_seed, load_config, load_model_from_config
from thinc.api import Adam

from tcm_spacy import to_record
from tcm_spacy.core.ent_arrays import set_entities

CONFIGS = Path(__file__).parents[3] / "configs"
OWN, SHARED = "ner_transformer.cfg", "pipeline_transformer.cfg"
LABELLED = {
    " 头痛  ＣＴ 12mmol/L\r\n\u3000咳\n嗽。": [
        ("头痛", "SYMPTOM"),
        ("ＣＴ", "TEST"),
        ("咳\n嗽", "SYMPTOM"),
    ],
    "10g, 10g, 10g, 10g, 10g, 10g, 10g。舌红": [("舌红", "TONGUE")],
}


def build(config, encoder, **overrides):
    owner = "tcm_ner" if config == OWN else "transformer"
    settings = {"window": 16, "margin": 2, **overrides}
    overrides = {f"components.{owner}.model.encoder.{k}": v for k, v in settings.items()}
    overrides |= {"paths.encoder": str(encoder), "components.tcm_ner.model.learn_rate_scale": 5}
    return load_model_from_config(load_config(CONFIGS / config, overrides, True), auto_fill=True)


def spans(text):
    return [(text.index(m), text.index(m) + len(m), label) for m, label in LABELLED[text]]


def examples(nlp):
    made = [Example(nlp.make_doc(text), nlp.make_doc(text)) for text in LABELLED]
    for example in made:
        set_entities(example.reference, spans(example.text))
    return made


def found(doc):
    return [(e["start"], e["end"], e["label"]) for e in to_record(doc)["entities"]]


def weights(nlp, name):
    (encoder,) = (
        node for node in nlp.get_pipe(name).model.walk() if node.name == "tcm-transformer"
    )
    return encoder.shims[0].parts.transformer.encoder.layer[0].output.dense.weight


@pytest.fixture(scope="module", params=[OWN, SHARED])
def trained(request, tiny_bert, tmp_path_factory):
    fix_random_seed(0)
    folder = shutil.copytree(tiny_bert, tmp_path_factory.mktemp("copy") / "bert")
    nlp = build(request.param, folder)
    nlp.initialize(lambda: examples(nlp), sgd=(optimizer := Adam(0.003)))
    shutil.rmtree(folder)  # from here on the pipeline must stand alone
    for _ in range(50):
        nlp.update(examples(nlp), sgd=optimizer)
    return nlp


def test_offsets_are_exact_over_latin_blanks_and_windows(trained):
    assert [found(doc) for doc in trained.pipe(LABELLED)] == [spans(text) for text in LABELLED]


def test_empty_and_blank_texts(trained):
    texts = ["", " ", "\u200b", *LABELLED]
    assert [found(doc) for doc in trained.pipe(texts)] == [found(trained(text)) for text in texts]
    assert found(trained("")) == []


def test_it_is_saved_without_pickle_and_loads_alone(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(torch, "save", None)
    monkeypatch.setattr(torch, "load", None)
    trained.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert [found(loaded(text)) for text in LABELLED] == [spans(text) for text in LABELLED]


def test_it_can_be_sent_to_another_process(trained):
    text = next(iter(LABELLED))
    assert found(pickle.loads(pickle.dumps(trained))(text)) == spans(text)


def test_it_is_sourced_under_another_tokenizer(trained):
    host = spacy.blank("zh")
    for name in trained.pipe_names:
        host.add_pipe(name, source=trained)
    assert [found(host(text)) for text in LABELLED] == [spans(text) for text in LABELLED]


@pytest.mark.parametrize("trained", [SHARED], indirect=True)
def test_a_listener_without_its_encoder_says_so(trained):
    with pytest.raises(ValueError, match="shared encoder, and none has run"):
        trained("头痛", disable=["transformer"])


@pytest.mark.parametrize("trained", [SHARED], indirect=True)
def test_spacy_package_makes_it_installable(trained, tmp_path):
    trained.to_disk(tmp_path / "model")
    command = ["-m", "spacy", "package", tmp_path / "model", tmp_path, "--build", "none"]
    subprocess.run(
        [sys.executable, *command, "--name", "tcm_trf", "--version", "1.0.0"], check=True
    )
    package = tmp_path / "zh_tcm_trf-1.0.0"
    loaded = spacy.load(package / "zh_tcm_trf" / "zh_tcm_trf-1.0.0")
    assert [found(loaded(text)) for text in LABELLED] == [spans(text) for text in LABELLED]
    required = " ".join(spacy.util.load_meta(package / "meta.json")["requirements"]).replace(
        "_", "-"
    )
    assert "spacy-transformers" in required and "tcm-spacy" in required


def test_every_listener_teaches_the_shared_encoder(tiny_bert):
    def gradient(silent):
        fix_random_seed(0)
        nlp = build(SHARED, tiny_bert)
        nlp.add_pipe(
            "tcm_ner", "second", config={"model": nlp.config["components"]["tcm_ner"]["model"]}
        )
        nlp.initialize(lambda: examples(nlp))
        if silent:
            nlp.get_pipe(silent).network.output.weight.data.zero_()
        nlp.update(examples(nlp), sgd=False)
        return weights(nlp, "transformer").grad

    both = gradient(None)
    assert torch.equal(both, gradient(None))
    assert not torch.equal(both, gradient("tcm_ner"))
    assert not torch.equal(both, gradient("second"))


def test_an_own_encoder_is_tuned_and_can_be_shallower(tiny_bert):
    nlp = build(OWN, tiny_bert, layers=1)
    nlp.initialize(lambda: examples(nlp))
    before = weights(nlp, "tcm_ner").clone()
    nlp.update(examples(nlp), sgd=Adam(0.01))
    assert not torch.equal(before, weights(nlp, "tcm_ner"))
    assert b"layer.0." in nlp.to_bytes() and b"layer.1." not in nlp.to_bytes()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "./no/such/model"}, "'./no/such/model' is neither"),
        ({"layers": 3}, "layers must be from 1 to 2"),
        ({"window": 512}, "window must be at most 256"),
        ({"margin": 7}, "no room for margins"),
    ],
)
def test_a_bad_encoder_or_setting_is_named(tiny_bert, settings, message):
    nlp = build(OWN, tiny_bert, **settings)
    with pytest.raises(ValueError, match=message):
        nlp.initialize(lambda: examples(nlp))


def test_a_folder_without_a_vocabulary_is_refused(tiny_bert, tmp_path):
    shutil.copytree(tiny_bert, tmp_path / "bert", ignore=shutil.ignore_patterns("tok*", "vocab*"))
    nlp = build(OWN, tmp_path / "bert")
    with pytest.raises(ValueError, match="vocabulary"):
        nlp.initialize(lambda: examples(nlp))
