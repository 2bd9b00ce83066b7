"""A saved model reads text as it did in training, whatever the installed tables say."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tcm_spacy

PACKAGE = Path(tcm_spacy.__file__).parent
FORMAT_1 = Path(__file__).parents[1] / "fixtures/format_1/pipeline"
PROBE = """
import sys, spacy, tcm_spacy
for path in sys.argv[1:]:
    nlp = spacy.load(path)
    doc = nlp.make_doc("\u54b3\u55fd\u4e09\u5929\uff0c\u820c\u7ea2\uff0c\u9ec4\u82a910g")
    print(nlp.get_pipe("tcm_ner").encode([doc])[0].sum().item())
    print(nlp.get_pipe("tcm_intent").comparable([doc.text]).sum().item())
    print(nlp.get_pipe("tcm_syndrome")(doc)._.syndrome_elements)
"""


def test_a_new_label_and_new_terms_change_nothing_under_saved_weights(nlp, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    upgraded = shutil.copytree(PACKAGE, tmp_path / "upgraded/tcm_spacy")
    with (upgraded / "text/data/labels.tsv").open("a", encoding="utf-8") as labels:
        labels.write("NOVELTY\t新类\tentity\n")
    (upgraded / "text/data/lexicon/novelty.tsv").write_text("咳嗽三天\n", "utf-8")

    def probe(folder):
        command = [sys.executable, "-X", "utf8", "-c", PROBE, tmp_path / "saved", FORMAT_1]
        return subprocess.check_output(command, cwd=folder)

    assert probe(upgraded.parent) == probe(PACKAGE.parent)


def test_damaged_word_lists_are_refused(nlp, tmp_path):
    nlp.get_pipe("tcm_ner").to_disk(tmp_path)
    (tmp_path / "word_lists.zip").write_bytes(b"")
    with pytest.raises(ValueError, match=r"word_lists\.zip is damaged"):
        nlp.get_pipe("tcm_ner").from_disk(tmp_path)
