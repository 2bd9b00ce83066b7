import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForMaskedLM, AutoTokenizer

from tcm_spacy.training.pretraining.examples import UNMASKED, Batches, Cases
from tcm_spacy.training.pretraining.model import Objectives, load_base
from tcm_spacy.training.pretraining.run import INTERRUPTED, Pretraining, lexicon_terms
from tcm_spacy.training.pretraining.settings import read_settings

ROOT = Path(__file__).parents[2]
CONFIG = "two_cores"
MODULE = ["-m", "tcm_spacy.cli", "train", "encoder"]
SMALL = [
    *("layers=1", "length=32", "batch_size=4", "epochs=4", "minutes=0", "dropout=0.1"),
    *("new_character_count=1", "held_out_examples=16", "precision=fp32", "learn_rate=0.01"),
]


@pytest.fixture
def settings(tiny_bert):
    return lambda *overrides: read_settings(CONFIG, [f"base={tiny_bert}", *SMALL, *overrides])


@pytest.fixture
def batches(settings, case_corpus):
    cases = Cases(case_corpus / "train.jsonl")
    _, tokenizer = load_base(settings(), cases.counts)
    options = {"batch_size": 200, "length": 48, "mask_rate": 0.15, "seed": 0}
    return lambda **more: Batches(cases, tokenizer, **options, **more)


def finish(settings, corpus, out):
    assert Pretraining(settings, corpus, out).run(threading.Event())
    return json.loads((out / "pretraining.json").read_text())


def test_the_paper_config_has_the_papers_settings():
    paper = read_settings("paper")
    assert (paper.layers, paper.mask_rate, paper.length) == (12, 0.15, 256)
    assert (paper.batch_size, paper.epochs) == (64, 100)


def test_masking_follows_berts_rates(batches):
    source = batches()
    batch = source[0]
    chosen = batch["labels"] != UNMASKED
    shown = batch["input_ids"][chosen]
    assert batch["input_ids"].shape[1] <= 48
    assert chosen.sum() / (batch["attention_mask"].sum() - 600) == pytest.approx(0.15, abs=0.02)
    assert (shown == source.tokenizer.mask_token_id).float().mean() == pytest.approx(0.8, abs=0.05)
    assert (shown == batch["labels"][chosen]).float().mean() == pytest.approx(0.1, abs=0.04)
    assert batch["unrelated"].float().mean() == pytest.approx(0.5, abs=0.1)


def test_true_pairs_stand_together_in_a_case(batches):
    source = batches()
    batch = source[0]
    rows = (
        source.cases.path.read_text("utf-8").replace("，", ",").replace("\\n", "").replace(" ", "")
    )
    ids = torch.where(batch["labels"] == UNMASKED, batch["input_ids"], batch["labels"])
    texts = [source.tokenizer.decode(row, skip_special_tokens=True).replace(" ", "") for row in ids]
    found = torch.tensor([text in rows for text in texts]).float()
    assert found[batch["unrelated"] == 0].all()
    assert found[batch["unrelated"] == 1].mean() < 0.1


def test_a_term_is_masked_whole(batches):
    source = batches(find_terms=lexicon_terms)
    batch = source[0]
    chosen = batch["labels"] != UNMASKED
    ids = torch.where(chosen, batch["labels"], batch["input_ids"])
    first, second = source.tokenizer.convert_tokens_to_ids(["心", "悸"])
    term = (ids[:, :-1] == first) & (ids[:, 1:] == second)
    assert chosen[:, :-1][term].any()
    assert torch.equal(chosen[:, :-1][term], chosen[:, 1:][term])


def test_loss_equals_the_librarys(settings, batches):
    source = batches()
    model, _ = load_base(settings(), source.cases.counts)
    batch = source[0]
    ours = Objectives(model).eval()(batch)
    reference = model(next_sentence_label=batch.pop("unrelated"), **batch).loss
    torch.testing.assert_close(ours, reference)


def test_a_run_learns_and_writes_an_ordinary_folder(settings, case_corpus, tmp_path):
    sample = f"base={ROOT / 'assets/samples/tiny_bert'}"
    report = finish(settings(sample, "from_scratch=true", "epochs=8"), case_corpus, tmp_path)
    assert report["after"]["masked"] > report["before"]["masked"] + 0.05
    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    assert tokenizer.tokenize("心悸30g") == ["心", "悸", "3", "##0", "##g"]
    model = AutoModelForMaskedLM.from_pretrained(tmp_path)
    assert model(**tokenizer("心悸", return_tensors="pt")).logits.shape == (1, 4, len(tokenizer))
    assert not list(tmp_path.glob("checkpoint*"))


def test_a_killed_run_goes_on_from_its_checkpoint(settings, tiny_bert, case_corpus, tmp_path):
    overrides = ["epochs=10", "checkpoint_minutes=0"]
    command = [sys.executable, *MODULE, case_corpus, tmp_path / "killed"]
    command += [f"--set={one}" for one in (f"base={tiny_bert}", *SMALL, *overrides)]
    for way, status in [("terminate", INTERRUPTED), ("kill", None)]:
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as process:
            first = process.stdout.readline()
            next(line for line in process.stdout if line.startswith("Saved"))
            getattr(process, way)()
            assert process.wait() == status or (status is None and process.returncode)
    assert first.startswith("Resuming from step")

    with pytest.raises(ValueError, match="another learn_rate"):
        finish(settings("epochs=10", "learn_rate=0.5"), case_corpus, tmp_path / "killed")
    resumed = finish(settings("epochs=10"), case_corpus, tmp_path / "killed")
    whole = finish(settings("epochs=10"), case_corpus, tmp_path / "whole")
    assert (resumed["step"], resumed["wordpieces"]) == (whole["step"], whole["wordpieces"])
    weights = [load_file(tmp_path / run / "model.safetensors") for run in ("killed", "whole")]
    torch.testing.assert_close(*weights, atol=1e-4, rtol=1e-4)


def test_two_processes_share_a_run(tiny_bert, case_corpus, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    launch += [
        "--rdzv-backend",
        "c10d",
        "--rdzv-endpoint",
        "127.0.0.1:0",
        "--local-addr",
        "127.0.0.1",
    ]
    command = [
        *launch,
        *MODULE,
        case_corpus,
        tmp_path,
        *(f"--set={one}" for one in (f"base={tiny_bert}", *SMALL)),
    ]
    subprocess.run(command, check=True, cwd=ROOT)
    report = json.loads((tmp_path / "pretraining.json").read_text())
    assert 0.75 < report["wordpieces"] / (report["step"] * 4 * 32) <= 1


def test_the_time_limit_ends_a_run(settings, case_corpus, tmp_path):
    assert finish(settings("minutes=1e-9"), case_corpus, tmp_path)["step"] == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "does not exist"),
        ("", "corpus is empty"),
        ('{"text": " "}', "corpus is empty"),
        ("头", "line 1"),
    ],
)
def test_a_bad_corpus_is_named(settings, tmp_path, content, message):
    if content is not None:
        (tmp_path / "train.jsonl").write_text(content, "utf-8")
    with pytest.raises(ValueError, match=message):
        Pretraining(settings(), tmp_path, tmp_path / "out")


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("base=./no/such/model", "'./no/such/model' is neither"),
        (f"base={ROOT / 'assets/samples/tiny_bert'}", "neither a complete model folder"),
        ("layers=3", "layers must be at most 2"),
        ("length=999", "length must be at most 256"),
        ("lenght=64", "lenght"),
    ],
)
def test_a_bad_model_or_setting_is_named(settings, case_corpus, tmp_path, override, message):
    with pytest.raises(ValueError, match=message):
        Pretraining(settings(override), case_corpus, tmp_path)
