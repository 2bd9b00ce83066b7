import json
from pathlib import Path

import pytest
import spacy
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam

from tcm_spacy import to_record
from tcm_spacy.components.quantities.training import convert
from tcm_spacy.components.quantities.training.labels import read_labelled, to_example
from tcm_spacy.components.quantities.training.treebank import resegment
from tcm_spacy.components.quantities.training.variants import with_other_names, with_pdf_noise
from tcm_spacy.components.quantities.training.written import Writer, parse_written
from tcm_spacy.training.conllu import read_conllu

SAMPLES = Path(__file__).parents[3] / "assets" / "samples"
PASSAGES = read_labelled(SAMPLES / "quantities.jsonl")[:10]


def chain_parse(doc):
    """Stands in for a host's parser: each token hangs from the next."""
    for token in doc:
        token.head, token.dep_ = doc[min(token.i + 1, len(doc) - 1)], "dep"
    return doc


def rows(doc):
    return [(r["entity"], r["value"]) for r in to_record(doc)["measurements"] if r["entity"]]


@pytest.fixture(scope="module")
def trained():
    """Both models without rules, the linker on a host's trees."""
    fix_random_seed(0)
    nlp = spacy.blank("zh")
    settings = {"use_rules": False, "model": {"dropout": 0.0}}
    nlp.add_pipe("tcm_quantities", config=settings)
    nlp.add_pipe("tcm_quantity_linker", config=settings)
    examples = [to_example(nlp, passage) for passage in PASSAGES]
    examples = [Example(chain_parse(e.predicted), e.reference) for e in examples]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.02)
    for _ in range(45):
        nlp.update(examples, sgd=optimizer)
    return nlp


def test_both_models_overfit_and_reload(trained, tmp_path):
    trained.to_disk(tmp_path)
    for nlp in (trained, spacy.load(tmp_path)):
        for passage in PASSAGES:
            text = passage["text"]
            gold = [
                (text[a:b], r["value"]) for r in passage["quantities"] for a, b in r["entities"]
            ]
            assert rows(nlp(chain_parse(nlp.make_doc(text)))) == gold


def test_a_linker_on_the_hosts_trees_says_when_there_are_none(trained):
    with pytest.raises(ValueError, match="after that pipeline's parser"):
        trained("黄芪30g，当归10g。")


def test_the_tagger_reads_nothing_from_the_labels(trained):
    tagger = trained.get_pipe("tcm_quantities")
    labelled = to_example(trained, PASSAGES[0]).predicted
    plain = trained.make_doc(PASSAGES[0]["text"])
    assert tagger.inputs([labelled])[0].equal(tagger.inputs([plain])[0])


def spelt_out(passage):
    text = passage["text"]
    return [
        (text[slice(*row["span"])], [text[a:b] for a, b in row["entities"]], row["kind"])
        for row in passage["quantities"]
    ]


def test_written_labels_point_at_their_text():
    passage = parse_written("予{5mg|a}[a某药]，[g体重]下降{2kg|g|c}[3]。")
    assert passage["text"] == "予5mg某药，体重下降2kg[3]。"
    assert spelt_out(passage) == [("5mg", ["某药"], "measure"), ("2kg", ["体重"], "change")]


def test_noise_and_other_names_leave_the_labels_in_place():
    writer = Writer()
    for passage in writer.passages(300):
        assert not set(passage["text"]) & set("@{}|")
        noisy = with_pdf_noise(passage, writer.random)
        for before, after in zip(spelt_out(passage), spelt_out(noisy), strict=True):
            assert "".join(repr(after).replace("\\n", "").split()) == "".join(repr(before).split())
        renamed = with_other_names(passage, writer)
        assert [row[0] for row in spelt_out(renamed)] == [row[0] for row in spelt_out(passage)]


def test_a_treebank_keeps_one_root_over_jiebas_words():
    for sentence in read_conllu(SAMPLES / "trees.conllu"):
        words = resegment(sentence)
        assert "".join(w for w, *_ in words) == "".join(w for w, *_ in sentence)
        assert [dep for i, (_, head, dep) in enumerate(words) if head == i] == ["ROOT"]


def test_a_users_labels_are_split(tmp_path):
    convert.main(SAMPLES / "quantities.jsonl", tmp_path, generated=0, repeat=1)
    splits = [read_labelled(tmp_path / f"{split}.jsonl") for split in convert.SPLITS]
    assert [len(split) for split in splits] == [16, 2, 2]
    assert len({passage["text"] for split in splits for passage in split}) == 20


def test_a_bad_label_names_its_line(tmp_path):
    bad = {"text": "黄芪30g", "quantities": [{"span": [2, 9], "entities": []}]}
    (tmp_path / "own.jsonl").write_text(json.dumps(bad))
    with pytest.raises(ValueError, match="line 1: a span"):
        convert.main(tmp_path / "own.jsonl", tmp_path)
