import shutil
from pathlib import Path

import pytest
import spacy
from spacy.cli.train import train
from spacy.training import Example

from tcm_spacy import add_intent
from tcm_spacy.components.intent.training import distil, ensemble
from tcm_spacy.components.intent.training.calibrate import calibrate
from tcm_spacy.components.intent.training.convert import convert
from tcm_spacy.components.intent.training.evaluate import calibration_error
from tcm_spacy.components.intent.training.rows import read_labelled
from tcm_spacy.components.intent.training.sources import Sources
from tcm_spacy.components.intent.training.student import train_student
from tcm_spacy.training.held_out import digest
from tcm_spacy.training.rows import read_rows, write_rows

ROOT = Path(__file__).parents[3]
SAMPLE = ROOT / "assets/samples/intents.csv"
RECORDS = ["胃脘胀痛三月，舌红苔黄腻，脉滑数。", "咳嗽痰多，苔白，脉浮。予止嗽散三剂。"]
RECURRENT = "intent_recurrent.cfg"
SMALL = {
    "components.tcm_intent.model.dropout": 0.0,
    "components.tcm_intent.model.encoder.bigram_rows": 500,
    "components.tcm_intent.model.encoder.char_width": 16,
    "training.optimizer.learn_rate.warmup_steps": 2,
    "training.optimizer.learn_rate.initial_rate": 0.02,
}


def trained(config, data, out, steps, overrides):
    paths = {"paths.train": str(data / "train.jsonl"), "paths.dev": str(data / "tune.jsonl")}
    length = {"training.optimizer.learn_rate.total_steps": steps}
    train(ROOT / "configs" / config, out, overrides={**paths, **length, **overrides})
    return out / "model-last"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    convert(Sources(read_labelled(SAMPLE), ["咽炎怎么治疗"], statements=RECORDS), folder)
    return folder


@pytest.fixture(scope="module")
def stages(data, tmp_path_factory):
    runs = tmp_path_factory.mktemp("runs")
    small = {**SMALL, "components.tcm_intent.model.hidden": 16}
    first = trained(RECURRENT, data, runs / "1", 30, {**small, "components.tcm_intent.stage": 1})
    second = trained(RECURRENT, data, runs / "2", 25, {**small, "paths.start_from": str(first)})
    return first, second


def test_stage_one_draws_queries_of_one_intent_together(stages):
    matcher = spacy.load(stages[0]).get_pipe("tcm_intent")
    query, same, other = matcher.embed(
        ["胃炎怎么治疗", "得了湿疹吃什么药好", "胃炎挂什么科"]
    ).intent
    assert query @ same > 0.8 > 0.4 > query @ other


def test_stage_two_learns_the_names(stages):
    nlp = spacy.load(stages[1])
    rows = read_labelled(SAMPLE)
    assert [nlp(row["text"])._.intent.label for row in rows] == [row["label"] for row in rows]


def test_held_out_queries_stay_out_of_all_training_files(tmp_path):
    rows = read_labelled(SAMPLE)
    texts = [row["text"] + "？" for row in rows]
    convert(Sources(rows, texts, test=rows[:3], written=rows), tmp_path)
    found = {
        name: {row["text"].rstrip("?") for row in read_rows(tmp_path / f"{name}.jsonl")}
        for name in ("train", "tune", "test", "unlabelled")
    }
    assert all(found.values())
    assert len(set().union(*found.values())) == sum(map(len, found.values()))


def test_a_student_learns_from_a_teachers_labels(data, stages):
    unlabelled = read_rows(data / "unlabelled.jsonl")
    labels, scores = distil.teacher_probabilities(stages[1], [row["text"] for row in unlabelled])
    # With the teacher's labels rotated, only they can explain what the student learns.
    rotated = labels[1:] + labels[:1]
    ensemble.write_ensemble(data, unlabelled, rotated, scores, {})
    settings = {**SMALL, "vars.batch_size": 48, "training.optimizer.learn_rate.total_steps": 80}
    settings["training.optimizer.learn_rate.initial_rate"] = 0.005
    student = train_student(ROOT / "configs/intent.cfg", data, stages[1], settings)
    found = [doc._.intent.label for doc in student.pipe(row["text"] for row in unlabelled)]
    agreed = [label == rotated[best] for label, best in zip(found, scores.argmax(1), strict=True)]
    assert sum(agreed) > 0.6 * len(agreed)


def test_queries_that_measure_speed_are_not_trained_on(tmp_path):
    texts = ["咽炎怎么治疗", "耳鸣挂哪个科"]
    convert(Sources(read_labelled(SAMPLE), texts, unread=["耳鸣挂哪个科？"]), tmp_path, altered=0)
    assert [row["text"] for row in read_rows(tmp_path / "unlabelled.jsonl")] == texts[:1]


def test_a_label_given_by_digest_gets_half_of_the_say(data, stages, tmp_path):
    pointers = tmp_path / "labels.jsonl"
    write_rows(pointers, [{"digest": digest("咽炎怎么治疗"), "label": "医疗费用"}])
    ensemble.main(data, stages[1], stages[1], doubtful=10, labels=pointers)
    (row,) = read_rows(data / "model_labelled.jsonl")
    assert row["cats"]["医疗费用"] == pytest.approx(0.5, abs=0.1)
    assert row["cats"]["治疗方案"] == pytest.approx(0.5, abs=0.1)


def test_calibration_adds_a_gate_that_is_saved(data, stages, tmp_path):
    nlp = spacy.load(stages[1])
    assert nlp(RECORDS[0])._.intent is not None
    calibrate(nlp.get_pipe("tcm_intent"), data, ROOT / "assets/labels/intent_added.jsonl")
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert loaded(RECORDS[0])._.intent is None
    assert loaded("胃炎挂什么科")._.intent.label == "就医建议"
    add_intent(loaded, "索要发票", ["怎么申请发票"])
    assert loaded("怎么申请发票")._.intent.label == "索要发票"


def test_an_update_changes_the_cached_names(stages):
    nlp = spacy.load(stages[1])
    nlp("胃炎挂什么科")
    example = Example.from_dict(nlp.make_doc("胃炎挂什么科"), {"cats": {"医疗费用": 1.0}})
    nlp.update([example], sgd=spacy.registry.optimizers.get("Adam.v1")(0.01))
    fresh = spacy.load(stages[1]).from_bytes(nlp.to_bytes())
    assert nlp("胃炎挂什么科")._.intent == fresh("胃炎挂什么科")._.intent


@pytest.mark.parametrize("config", ["intent_transformer.cfg", "intent_plain_bert.cfg"])
def test_the_transformer_configs_train_and_load_without_their_encoder(config, data, tmp_path):
    transformers = pytest.importorskip("transformers")
    pytest.importorskip("spacy_transformers")
    bert = shutil.copytree(ROOT / "assets/samples/tiny_bert", tmp_path / "bert")
    settings = transformers.AutoConfig.from_pretrained(bert)
    transformers.AutoModel.from_config(settings).save_pretrained(bert)
    overrides = {"vars.encoder": str(bert), "vars.batch_size": 8}
    model = trained(config, data, tmp_path / "run", 2, overrides)
    shutil.rmtree(bert)
    nlp = spacy.load(model)
    assert nlp("胃炎挂什么科")._.intent.label in {row["label"] for row in read_labelled(SAMPLE)}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,label\n胃炎怎么治,治疗\n失眠怎么办,治疗\n", "only one intent, '治疗'"),
        ("text,label\n胃炎怎么治,治疗\n失眠挂什么科,\n", "row 3: the label is blank"),
        ("text,kind\n胃炎怎么治,治疗\n", "no column 'label'"),
    ],
)
def test_a_bad_training_file_is_refused(content, cause, tmp_path):
    (tmp_path / "train.csv").write_text(content, "gbk")
    with pytest.raises(ValueError, match=cause):
        trained("intent.cfg", tmp_path, tmp_path, 1, {"paths.train": str(tmp_path / "train.csv")})


def test_examples_with_one_intent_or_an_unknown_one_are_refused(stages):
    nlp = spacy.load(stages[1])
    examples = [Example.from_dict(nlp.make_doc("我要退款"), {"cats": {"退款": 1.0}})]
    with pytest.raises(ValueError, match=r"Unknown intent labels \['退款'\]"):
        nlp.update(examples)
    with pytest.raises(ValueError, match="needs two intents or more"):
        nlp.get_pipe("tcm_intent").initialize(lambda: examples)


def test_an_unknown_label_in_the_dev_file_is_refused(data, tmp_path):
    (tmp_path / "dev.csv").write_text("text,label\n我要退款,退款\n胃炎怎么治,治疗方案\n", "utf-8")
    with pytest.raises(ValueError, match=r"Unknown intent labels \['退款'\]"):
        trained("intent.cfg", data, tmp_path, 1, {**SMALL, "paths.dev": str(tmp_path / "dev.csv")})


def test_syndrome_labels_in_cats_are_not_scored_as_intents(stages):
    nlp = spacy.load(stages[1])
    examples = [
        Example.from_dict(nlp.make_doc("胃炎挂什么科"), {"cats": cats})
        for cats in ({"脾": 1.0}, {"脾": 1.0, "就医建议": 1.0})
    ]
    assert nlp.evaluate(examples)["intent_accuracy"] == 1.0


def test_calibration_error_is_the_weighted_gap_in_each_bin():
    assert calibration_error([0.95, 0.95, 0.5, 0.5], [True, False, True, False]) == pytest.approx(
        0.45 / 2
    )
