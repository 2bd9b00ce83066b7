import itertools
import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
import torch
from sklearn.linear_model import LogisticRegression
from spacy.cli.train import train

from tcm_spacy import configure_depression
from tcm_spacy.components.depression.candidates import CandidateFinder, mine_candidates, whole
from tcm_spacy.components.depression.model import PhraseEncoder
from tcm_spacy.components.depression.screening import screen_score
from tcm_spacy.components.depression.seeds import BUILTIN_SEEDS
from tcm_spacy.components.depression.training.screen import exported, fit_weights, length_matched
from tcm_spacy.components.depression.training.wording import read_messages

ROOT = Path(__file__).parents[3]
SAMPLES = ROOT / "assets/samples"


def step(name, *arguments):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stopped:
        patch.chdir(ROOT)
        patch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(f"tcm_spacy/components/depression/training/{name}.py", run_name="__main__")
    return stopped.value.code


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    assert step("convert", SAMPLES / "depression.jsonl", folder) == 0
    return folder


@pytest.fixture(scope="module")
def teacher(corpus, tmp_path_factory):
    from transformers import BertConfig, BertModel, BertTokenizer

    base, tuned = tmp_path_factory.mktemp("base"), tmp_path_factory.mktemp("tuned")
    text = BUILTIN_SEEDS.read_text("utf-8") + (corpus / "train.jsonl").read_text("utf-8")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(text) - set(" \t\n"))]
    BertTokenizer(vocab={piece: at for at, piece in enumerate(pieces)}).save_pretrained(base)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)).save_pretrained(
        base
    )
    assert step("tune", corpus, tuned, "--model", base, "--steps", 2) == 0
    return tuned


def test_a_student_learns_its_texts_and_reloads(corpus, teacher, tmp_path, monkeypatch):
    assert step("teach", teacher, corpus, tmp_path / "taught.npz", "--width", 16) == 0
    monkeypatch.chdir(ROOT)
    model = "components.tcm_depression.model"
    overrides = {
        "paths.train": str(corpus / "train.jsonl"),
        "paths.dev": str(corpus / "train.jsonl"),
        "paths.taught": str(tmp_path / "taught.npz"),
        f"{model}.width": 32,
        f"{model}.depth": 1,
        f"{model}.bigram_rows": 2000,
        f"{model}.vector_width": 16,
        "corpora.train.labelled": 30,
        "corpora.train.composed": 10,
        "corpora.train.unlabelled": 1,
        "training.max_steps": 90,
        "training.eval_frequency": 90,
    }
    train(ROOT / "configs/depression.cfg", tmp_path, overrides=overrides)
    trained = spacy.load(tmp_path / "model-last")
    assert trained.meta["performance"]["depression_f"] > 0.85
    assert trained("还拖累了家里人")._.depression.affirmed == {"guilt"}
    student = tmp_path / "model-last"
    assert step("teach", teacher, corpus, tmp_path / "x.npz", "--width", 16, "--base", student) == 0
    assert step("average", student, student, "-o", tmp_path / "mean") == 0
    assert step("fit_gate", corpus, tmp_path / "mean", tmp_path / "gated") == 0
    assert spacy.load(tmp_path / "gated")("还拖累了家里人")._.depression.affirmed == {"guilt"}


def test_any_sentence_encoder_is_calibrated_and_saved_whole(corpus, teacher, tmp_path):
    blank = spacy.blank("zh")
    blank.add_pipe("tcm_depression")
    configure_depression(blank, encoder=teacher, epsilon=0.999)
    (symptom,) = blank("失眠")._.depression.symptoms
    assert (symptom.seed, symptom.score) == ("失眠", 1)
    blank.to_disk(tmp_path / "start")
    start = ["--pipeline", tmp_path / "start"]
    assert step("calibrate", corpus / "train.jsonl", tmp_path / "done", *start) == 0
    calibrated = spacy.load(tmp_path / "done")
    assert calibrated.get_pipe("tcm_depression").cfg["epsilon"] <= 0.99
    assert "sleep" in calibrated("失眠")._.depression.affirmed


def test_the_screen_retrains_on_a_cohort_with_one_command(tmp_path):
    cohort = SAMPLES / "depression_cohort.csv"
    assert step("screen", cohort, tmp_path, "--label-column", "diagnosed") == 0
    report = json.loads((tmp_path / "screen_report.json").read_text())
    value, low, high = report["value_low_high"]["auc"]
    assert report["used_of_each"] == 12 and low <= value <= high and value > 0.6
    assert sum(report["importances"].values()) == pytest.approx(1, abs=0.01)
    nlp = spacy.load(tmp_path)
    assert nlp("情绪低落，很绝望")._.depression.screen_score > 0.5
    assert nlp("咳嗽")._.depression.screen_score is None


def test_the_screen_refuses_labels_that_it_would_have_to_guess(tmp_path):
    cohort = SAMPLES / "depression_cohort.csv"
    assert "must be 1 or 0" in step("screen", cohort, tmp_path, "--label-column", "department")


def test_the_saved_screen_agrees_with_scikit_learn_where_every_symptom_counts():
    classes = list("abcd")
    flags = np.array(list(itertools.product([0.0, 1.0], repeat=4)) * 5)
    truth = flags.sum(axis=1) + 2 * np.random.default_rng(0).random(80) > 3
    trees = json.loads(json.dumps(exported(fit_weights(flags, truth), classes)))["trees"]
    ours = [screen_score(trees, set(itertools.compress(classes, row))) for row in flags[1:16]]
    reference = LogisticRegression(tol=1e-8).fit(flags, truth).predict_proba(flags[1:16])[:, 1]
    assert ours == pytest.approx(reference, abs=2e-3)


def test_a_symptom_that_only_controls_have_still_raises_the_score():
    flags = np.array([[1.0, 0.0]] * 20 + [[0.0, 1.0]] * 20)
    assert (fit_weights(flags, flags[:, 0])[:-1] > 0).all()


def test_groups_are_balanced_and_matched_in_length():
    few, many = ["aa", "a" * 9], ["b", "bb", "b" * 5, "b" * 10, "b" * 30]
    assert length_matched(few, many) == (few, ["bb", "b" * 9])
    assert length_matched(many, few) == (["bb", "b" * 9], few)


def test_mining_keeps_content_phrases_and_drops_names_and_particles():
    texts = [
        f"{before}{phrase}{after}"
        for phrase in ("情绪低落", "北京", "而且")
        for before, after in zip(
            "甲乙丙丁戊己庚辛壬癸子丑", "天地玄黄宇宙洪荒日月盈昃", strict=True
        )
    ]
    assert (
        mine_candidates([*texts, "山水风云花草树木" * 40], min_frequency=10).count("情绪低落") == 1
    )
    assert not {"北京", "而且"} & set(mine_candidates(texts, min_frequency=10))


def test_the_papers_candidates_are_known_phrases_and_short_clauses():
    found = CandidateFinder(["低落"], word_runs=False)(["情绪低落", "很" * 20 + "低落"])
    assert found.phrases() == ["情绪低落", "低落", "低落"]


def test_a_clause_has_the_same_vector_in_any_batch():
    torch.manual_seed(0)
    sizes = {"width": 16, "depth": 3, "bigram_rows": 99, "bigram_width": 4, "vector_width": 8}
    network = PhraseEncoder(**sizes, dropout=0.1).eval()

    def vectors(clauses):
        text, starts, ends = whole(clauses)
        return network(text, torch.from_numpy(starts), torch.from_numpy(ends))

    assert torch.allclose(vectors(["失眠"])[0], vectors(["头痛三天", "失眠", "咳"])[1], atol=1e-6)


def test_an_encoder_folder_is_not_looked_up_on_the_hub(teacher, monkeypatch):
    asked = []
    monkeypatch.setattr("sentence_transformers.base.model_card.get_model_info", asked.append)
    monkeypatch.chdir(teacher.parent)
    blank = spacy.blank("zh")
    blank.add_pipe("tcm_depression")
    configure_depression(blank, encoder=teacher.name, epsilon=0.9)
    assert not asked
    with pytest.raises(ValueError, match="neither a complete model folder"):
        configure_depression(blank, encoder=teacher / "no/such/folder", epsilon=0.9)


def test_written_messages_lose_their_brackets_and_keep_their_phrases(tmp_path):
    file = tmp_path / "messages.txt"
    file.write_text("# A note.\n我[想死]也[划过手]|笑死我了\n", "utf-8")
    marked, plain = read_messages(file)
    assert [marked.text[x.start : x.end] for x in marked.labels] == ["想死", "划过手"]
    assert (marked.text, plain.text, plain.labels) == ("我想死也划过手", "笑死我了", [])
