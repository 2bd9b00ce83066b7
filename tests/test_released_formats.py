"""What users saved with a release opens whole. Never regenerate these fixtures: add new ones."""

import json
from pathlib import Path

import spacy
from spacy.tokens import DocBin

from tcm_spacy import to_record

SAVED = Path(__file__).parent / "fixtures/format_1"


def holds(new, old):
    """Later releases may add keys."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_a_pipeline_with_every_component_and_a_users_additions():
    nlp = spacy.load(SAVED / "pipeline")
    record = to_record(nlp("冇发热，咳嗽，舌红。处方：某某草10g，麻黄6g。"))
    assert [(e["normal"], e["status"], e["source"]) for e in record["entities"]] == [
        ("发热", "absent", "model"),
        ("咳嗽", "present", "model"),
        ("舌红", "present", "model"),
        ("某草", "present", "user"),
        ("麻黄", "present", "model"),
    ]
    assert [herb["dose"] for herb in record["prescriptions"][0]["herbs"]] == [10, 6]
    assert len(nlp.pipe_names) == 11
    assert "预约挂号" in nlp.get_pipe("tcm_intent").labels


def test_a_docbin():
    docs = DocBin().from_disk(SAVED / "docs.spacy").get_docs(spacy.blank("zh").vocab)
    expected = json.loads((SAVED / "records.json").read_text("utf-8"))
    assert holds([to_record(doc) for doc in docs], expected)
