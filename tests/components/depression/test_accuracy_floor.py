"""Floors under the shipped weights, on the project's own text."""

from pathlib import Path

from tcm_spacy.components.depression.training.wording import MESSAGES, read_messages
from tcm_spacy.training.rows import read_rows

CASES = Path(__file__).parents[2] / "fixtures/written/depression.jsonl"


def results(nlp, texts):
    docs = nlp.get_pipe("tcm_depression").pipe(map(nlp.make_doc, texts))
    return [doc._.depression for doc in docs]


def test_the_written_cases_get_their_classes(nlp):
    cases = list(read_rows(CASES))
    found = results(nlp, [case["text"] for case in cases])
    right = [
        result.affirmed - set(case.get("unsure", ())) == set(case["classes"])
        for case, result in zip(cases, found, strict=True)
    ]
    assert sum(right) >= len(cases) - 1


def test_the_encoder_and_its_gate_tell_the_written_messages_apart(nlp):
    """The messages were written to be hard, so the floors are low."""
    messages = read_messages(MESSAGES)
    flagged = {True: [], False: []}
    for message, result in zip(messages, results(nlp, [m.text for m in messages]), strict=True):
        flagged[bool(message.labels)].append(result.self_harm_mentioned)
    assert sum(flagged[True]) > 0.6 * len(flagged[True])
    assert sum(flagged[False]) < 0.08 * len(flagged[False])
