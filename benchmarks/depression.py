"""Speed on forum posts: tcm_depression against untuned Sentence-BERT, and the whole pipeline
against zh_core_web_sm. One thread, processor time, and no post read twice.
"""

import time
from collections.abc import Sequence
from pathlib import Path

import spacy
import torch
import typer
from spacy.language import Language
from threadpoolctl import threadpool_limits

from tcm_spacy import configure_depression
from tcm_spacy.components.depression.training.compare import UNTUNED
from tcm_spacy.components.depression.training.corpora import forum_posts

_WARM_UP = 10


def chars_a_second(nlp: Language, posts: Sequence[str]) -> float:
    list(nlp.pipe(posts[:_WARM_UP]))
    began = time.process_time()
    list(nlp.pipe(posts[_WARM_UP:]))
    return sum(map(len, posts[_WARM_UP:])) / (time.process_time() - began)


def main(corpora: Path = Path("assets/corpora"), posts: int = 60, model: str = "tcm_spacy") -> None:
    torch.set_num_threads(1)
    threadpool_limits(1)
    texts = [post.body for post in forum_posts(corpora)[: posts + _WARM_UP]]
    alone = spacy.load(model, enable=["tcm_depression"])
    student = chars_a_second(alone, texts)
    configure_depression(alone, encoder=UNTUNED, epsilon=0.85)
    untuned = chars_a_second(alone, texts)
    whole = chars_a_second(spacy.load(model), texts)
    peer = chars_a_second(spacy.load("zh_core_web_sm"), texts)
    print("Characters a second, each with its tokenizer:")
    print(f"tcm_depression {student:,.0f}, Sentence-BERT {untuned:,.0f}: {student / untuned:.1f}x")
    print(f"whole pipeline {whole:,.0f}, zh_core_web_sm {peer:,.0f}: {whole / peer:.1f}x")


if __name__ == "__main__":
    typer.run(main)
