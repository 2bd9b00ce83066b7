"""Score word cuts and denials on public test sets, each beside a baseline."""

import json
import re
from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise
from pathlib import Path

import jieba
import spacy
import typer
from spacy.scorer import PRFScore
from spacy.util import filter_spans

from tcm_spacy.components.tokenizer.training.segmenter import forum_sentences

_CUE_IN_CLAUSE = re.compile("(?:无|未|否认|不伴|没有)[^，,。；;]*$")


def _bounds(words: Iterable[str]) -> set[tuple[int, int]]:
    return set(pairwise(accumulate(map(len, words), initial=0)))


def word_f1(sentences: list[list[str]], cut: Callable[[str], Iterable[str]]) -> float:
    score = PRFScore()
    for words in sentences:
        score.score_set(_bounds(cut("".join(words))), _bounds(words))
    return score.fscore


def main(corpora: Path) -> None:
    nlp = spacy.load("tcm_spacy", enable=["tcm_context"])
    sentences = list(forum_sentences(corpora, "test"))
    ours = word_f1(sentences, lambda text: [token.text for token in nlp.make_doc(text)])
    print(f"Words: ours {ours:.3f}, jieba {word_f1(sentences, jieba.cut):.3f}")

    context, baseline = PRFScore(), PRFScore()
    reports = json.loads((corpora / "ner/chip_cdee/CHIP-CDEE_train.json").read_text("utf-8"))
    for report in reports[-400:]:
        text, doc = report["text"], nlp.make_doc(report["text"])
        findings = {
            (text.index(name), text.index(name) + len(name)): event["tendency"].strip() == "否定"
            for event in report["event"]
            if (name := event["core_name"]) and text.count(name) == 1
        }
        spans = (doc.char_span(*at, "SYMPTOM", alignment_mode="expand") for at in findings)
        doc.set_ents(filter_spans(filter(None, spans)))
        absent = [ent for ent in nlp(doc).ents if ent._.assertion.status == "absent"]
        denied = {at for at, is_denied in findings.items() if is_denied}
        found = {at for at in findings if any(e.start_char <= at[0] < e.end_char for e in absent)}
        context.score_set(found, denied)
        baseline.score_set({at for at in findings if _CUE_IN_CLAUSE.search(text[: at[0]])}, denied)
    print(f"Denial: ours {context.fscore:.3f}, a cue earlier in the clause {baseline.fscore:.3f}")


if __name__ == "__main__":
    typer.run(main)
