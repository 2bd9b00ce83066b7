"""Results follow their text when a Doc is cut, joined or saved, or else are plainly gone."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from tcm_spacy import Assertion, add_terms, to_record

TEXT = "咳嗽三天，体温38.5℃。无恶寒发热，血压120/80mmHg。母亲有哮喘，曾服川连3g。"


def findings(doc):
    keys = ("text", "normal", "status", "subject", "source")
    return [[row[key] for key in keys] for row in to_record(doc)["entities"]]


def measured(doc):
    return [
        (doc.text[row.entity_start : row.entity_end], doc.text[row.start : row.end])
        for row in doc._.measurements
        if row.kind == "measure"
    ]


def through_json(doc, *underscore):
    return Doc(doc.vocab).from_json(json.loads(json.dumps(doc.to_json(list(underscore)))))


def test_sentences_keep_their_own_results_at_new_offsets(nlp):
    doc = nlp(TEXT)
    pieces = [sentence.as_doc(copy_user_data=True) for sentence in doc.sents]
    assert [row for piece in pieces for row in findings(piece)] == findings(doc)
    assert [row for piece in pieces for row in measured(piece)] == measured(doc)
    assert measured(pieces[1]) == [("血压", "120/80mmHg")]
    assert to_record(through_json(pieces[1], "tcm_results")) == to_record(pieces[1])
    assert findings(nlp(pieces[1])) == findings(nlp(pieces[1].text))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ensure_whitespace", [True, False])
def test_joined_docs_keep_the_results_of_each(nlp, ensure_whitespace):
    docs = [nlp("有恶寒发热，体温39℃。"), nlp(TEXT)]
    joined = Doc.from_docs(docs, ensure_whitespace=ensure_whitespace)
    assert findings(joined) == findings(docs[0]) + findings(docs[1])
    assert measured(joined) == measured(docs[0]) + measured(docs[1])


def test_joining_sentences_again_never_gives_a_span_anothers_status(nlp):
    doc = nlp("头痛。咳嗽。发热无恶寒。无发热。胸闷心悸已除。乏力。")
    joined = Doc.from_docs([sentence.as_doc(copy_user_data=True) for sentence in doc.sents])
    for before, after in zip(doc.ents, joined.ents, strict=True):
        assert after._.assertion in (before._.assertion, None)


def test_json_can_carry_the_assertions_alone(nlp):
    doc = nlp(TEXT)
    again = through_json(doc, "assertion")
    assert [e._.assertion for e in again.ents] == [e._.assertion for e in doc.ents]


@pytest.mark.parametrize(
    "copy",
    [
        lambda doc: list(doc.sents)[1].as_doc(),
        through_json,
        lambda doc: next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab)),
    ],
)
def test_a_result_that_is_gone_is_none(nlp, copy):
    doc = copy(nlp(TEXT))
    assert {ent._.assertion for ent in doc.ents} == {None}
    assert {row["status"] for row in to_record(doc)["entities"]} == {None}
    assert doc._.measurements == []


def test_without_the_component_there_is_no_status_and_own_labels_stay():
    nlp = spacy.blank("zh")
    nlp.add_pipe("tcm_terms")
    add_terms(nlp, [("三病区", "WARD")])
    doc = nlp("好。三病区无发热")[2:].as_doc(copy_user_data=True)
    assert [(row[0], row[2]) for row in findings(doc)] == [("三病区", None), ("发热", None)]


def test_results_can_be_set(nlp):
    doc = nlp(TEXT)
    doc.ents[0]._.assertion = Assertion(status="uncertain")
    doc.ents[1]._.assertion = None
    doc._.measurements = [replace(doc._.measurements[0], value=4.0)]
    record = to_record(Doc(nlp.vocab).from_bytes(doc.to_bytes()))
    assert [row["status"] for row in record["entities"][:2]] == ["uncertain", None]
    assert [row["value"] for row in record["measurements"]] == [4.0]
    with pytest.raises(TypeError, match="takes an Assertion"):
        doc.ents[0]._.assertion = "absent"


def test_a_piece_of_a_format_1_doc_has_no_stale_results():
    saved = Path(__file__).parents[1] / "fixtures/format_1/docs.spacy"
    doc = next(DocBin().from_disk(saved).get_docs(spacy.blank("zh").vocab))
    piece = doc[2:].as_doc(copy_user_data=True)
    assert {ent._.assertion for ent in piece.ents} == {None}
    assert piece._.measurements == []
