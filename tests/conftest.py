import csv
import os
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import spacy
import torch
from hypothesis import settings
from spacy.language import Language

from tcm_spacy.cli import main
from tcm_spacy.io import extraction
from tcm_spacy.training.pretraining.case_corpus import build_corpus

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def nlp():
    """The default pipeline. A test that changes a pipeline loads its own."""
    return spacy.load("tcm_spacy")


@pytest.fixture
def rules():
    """Our tokenizer and the rule components for entities."""
    config = {"nlp": {"tokenizer": {"@tokenizers": "tcm_spacy.Tokenizer.v1"}}}
    pipeline = spacy.blank("zh", config=config)
    for name in ("tcm_sections", "tcm_terms", "tcm_context"):
        pipeline.add_pipe(name)
    return pipeline


@Language.component("trouble_for_batch_tests")
def trouble(doc):
    if "RAISE" in doc.text:
        raise KeyError(doc.text)
    if "CRASH" in doc.text:
        os._exit(1)
    if "HANG" in doc.text and "NO_HANG" not in os.environ:
        if marker := os.environ.get("HANG_MARKER"):
            Path(marker).write_text(str(os.getpid()))
        time.sleep(600)
    return doc


def _saved(folder, *more):
    nlp = spacy.blank(
        "zh", config={"nlp": {"tokenizer": {"@tokenizers": "tcm_spacy.Tokenizer.v1"}}}
    )
    for name in ("tcm_sections", "tcm_terms", "tcm_context", *more):
        nlp.add_pipe(name)
    nlp.to_disk(folder)
    return folder


@pytest.fixture(scope="session")
def rule_model(tmp_path_factory):
    """A pipeline without weights, for tests of everything around it."""
    return _saved(tmp_path_factory.mktemp("rules"))


@pytest.fixture(scope="session")
def troubled_model(tmp_path_factory):
    return _saved(tmp_path_factory.mktemp("trouble"), "trouble_for_batch_tests")


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[1] / "assets" / "samples" / "records.csv"


@pytest.fixture(scope="session")
def sample_outputs(tmp_path_factory, samples):
    """The default pipeline's results on the samples, in every format."""
    folder = tmp_path_factory.mktemp("outputs")
    names = ["tables", *(f"a.{kind}" for kind in ("jsonl", "xlsx", "html", "parquet", "spacy"))]
    with pytest.raises(SystemExit) as stop:
        main(["extract", str(samples), *(f"--output={folder / name}" for name in names)])
    assert stop.value.code == 0
    return folder


@pytest.fixture
def extract(tmp_path, monkeypatch, capsys, rule_model):
    """Run `tcm-spacy extract` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def extract(*arguments, model=rule_model):
        with pytest.raises(SystemExit) as stop:
            main(["extract", *map(str, arguments), "--model", str(model)])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return extract


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(extraction, "CHUNK_RECORDS", 3)


@pytest.fixture
def write_cases(tmp_path):
    def write_cases(texts, ids=None):
        rows = zip(ids or range(1, len(texts) + 1), texts, strict=True)
        with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *rows])
        return tmp_path / "in.csv"

    return write_cases


@pytest.fixture(scope="session")
def read_csv():
    def read_csv(path):
        with open(path, encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return read_csv


SAMPLES = Path(__file__).parents[1] / "assets" / "samples"


@pytest.fixture(scope="session")
def case_corpus(tmp_path_factory):
    out = tmp_path_factory.mktemp("corpus")
    build_corpus([SAMPLES / "case_book.txt"], out)
    return out


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A random two-layer BERT, as an ordinary model folder."""
    import torch
    from transformers import AutoConfig, AutoTokenizer, BertForPreTraining

    out = tmp_path_factory.mktemp("tiny_bert")
    torch.manual_seed(0)
    BertForPreTraining(AutoConfig.from_pretrained(SAMPLES / "tiny_bert")).save_pretrained(out)
    AutoTokenizer.from_pretrained(SAMPLES / "tiny_bert").save_pretrained(out)
    return out


@pytest.fixture(scope="session")
def mined_book(tmp_path_factory):
    """The folder that `tcm-spacy mine` writes for the sample book."""
    out = tmp_path_factory.mktemp("mined") / "out"
    with pytest.raises(SystemExit) as stop:
        main(
            ["mine", str(SAMPLES / "prescribing_book.txt"), "--split=cases", "--by=sex", f"-o{out}"]
        )
    assert stop.value.code == 0
    return out
