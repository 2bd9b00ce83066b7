"""The taggers' networks run on spare cores, which must change no result."""

import json
import os
import time
from pathlib import Path

import pytest
import spacy
import torch

from tcm_spacy import to_record
from tcm_spacy.core.nn.background import begin

SAMPLES = Path(__file__).parents[2] / "assets/samples"
BOOK = (SAMPLES / "prescribing_book.txt").read_text("utf-8")
TEXTS = [*BOOK.split("\n\n"), "", "头痛吃什么药", BOOK * 4, " "]
TAGGED = ("entities", "visits", "patient", "measurements")


@pytest.fixture
def threads():
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(1)


def tagged(docs):
    return [json.dumps([record[key] for key in TAGGED]) for record in map(to_record, docs)]


@pytest.fixture(scope="module")
def one_by_one(nlp):
    return tagged(map(nlp, TEXTS))


@pytest.mark.parametrize("batch_size", [1, 128])
def test_a_stream_gives_what_each_text_gives_alone(nlp, one_by_one, threads, batch_size):
    assert tagged(nlp.pipe(TEXTS, batch_size=batch_size)) == one_by_one


def test_processes_start_while_a_stream_is_half_read(nlp, threads):
    with nlp.select_pipes(enable=["tcm_cases", "tcm_ner"]):
        waiting = nlp.pipe([BOOK] * 6)
        first = next(waiting)
        forked = list(nlp.pipe([BOOK] * 2, n_process=2, batch_size=1))
        assert tagged([*forked, *waiting]) == tagged([first]) * 7


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows does not fork")
def test_a_fork_waits_for_the_jobs_under_way(threads):
    done = []
    begin(lambda: done.append(time.sleep(0.2)))
    if not (child := os.fork()):
        os._exit(len(done))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 1


def test_a_failing_batch_goes_to_the_error_handler():
    nlp, failed = spacy.blank("zh"), []
    nlp.add_pipe("tcm_ner")  # it is not trained
    nlp.set_error_handler(lambda name, pipe, docs, error: failed.extend(d.text for d in docs))
    assert not list(nlp.pipe(["咳嗽", "头痛"]))
    assert failed == ["咳嗽", "头痛"]
