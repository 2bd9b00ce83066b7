import sys

from tcm_spacy.components.context.training import examples, fit
from tcm_spacy.text.tables import data_rows


def test_marked_sentences_give_spans_in_the_plain_text(tmp_path):
    path = tmp_path / "marked.txt"
    path.write_text("# A comment.\n我妈[失眠]，我也{头痛}。\n+无恶心，呕吐。\n", "utf-8-sig")
    post, note = examples.written(path)
    assert [(post.text[a:b], who) for a, b, who in post.subjects] == [
        ("失眠", "other"),
        ("头痛", "patient"),
    ]
    assert (note.text, note.commas) == ("无恶心，呕吐。", [(3, True)])


def test_fitting_learns_that_a_relatives_story_goes_on(tmp_path, monkeypatch, request):
    written = request.config.rootpath / "assets/labels/context_written.txt"
    monkeypatch.setattr(sys, "argv", ["fit", str(tmp_path), "--written", str(written)])
    fit.main()
    weights = {name: float(value) for name, value in data_rows(tmp_path / "subject_weights.tsv")}
    assert weights["topic upsets=False unwell=True"] > weights["topic upsets=True unwell=False"]
    assert data_rows(tmp_path / "list_weights.tsv")[0][0] == "bias"
