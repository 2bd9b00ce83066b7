import subprocess
import sys

import pytest

from tcm_spacy import add_terms
from tcm_spacy.training.assembly import assemble


def test_a_base_pipeline_keeps_its_terms(rules, tmp_path):
    add_terms(rules, [("某某A/B草", "HERB")])
    rules.to_disk(tmp_path)
    nlp = assemble(["tcm_prescriptions"], tmp_path)
    assert "某某A/B草" in [token.text for token in nlp.make_doc("用某某A/B草")]
    assert [ent.text for ent in nlp("某某A/B草10g").ents] == ["某某A/B草"]


def test_a_foreign_component_is_never_dropped(rules, tmp_path):
    rules.add_pipe("sentencizer")
    rules.to_disk(tmp_path)
    with pytest.raises(ValueError, match="would be lost: sentencizer"):
        assemble([], tmp_path)


def test_a_step_names_the_bad_line_without_its_text(tmp_path):
    labels = tmp_path / "labels.jsonl"
    labels.write_text('{"text": "头痛", "spans": []}\n{"text": "张某咳嗽", "spans": [[0]]}', "gbk")
    step = [
        sys.executable,
        "-m",
        *("tcm_spacy.cli", "train", "convert"),
        labels,
        tmp_path / "out",
    ]
    done = subprocess.run(step, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith(f"{labels}, line 2: expected") and "张某" not in done.stderr
