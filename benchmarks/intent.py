"""Speed of the default tcm_intent against the transformer config, and its cost on case records.

One thread and processor time. The transformer's head is left untrained, which changes no timing.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import spacy
import torch
import typer
from spacy.language import Language
from spacy.training.initialize import init_nlp
from threadpoolctl import threadpool_limits

from tcm_spacy.training.rows import read_rows

_TRANSFORMER_SAMPLE = 16  # it reads every sixteenth query


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def queries_a_second(nlp: Language, queries: Sequence[str]) -> float:
    list(nlp.pipe(queries[:20]))
    return len(queries) / seconds(lambda: list(nlp.pipe(queries, batch_size=512)))


def main(
    data: Path = Path("runs/corpus/intent"),
    records: Path = Path("runs/corpus/yian/dev.jsonl"),
    model: str = "tcm_spacy",
) -> None:
    torch.set_num_threads(1)
    threadpool_limits(1)
    queries = [row["text"] for row in read_rows(data / "test.jsonl")]
    paths = {f"paths.{name}": str(data / "train.jsonl") for name in ("train", "dev")}
    transformer = init_nlp(spacy.util.load_config("configs/intent_transformer.cfg", paths))
    slow = queries_a_second(transformer, queries[::_TRANSFORMER_SAMPLE])
    print(f"transformer: {slow:,.0f} queries a second")

    alone, whole = spacy.load(model, enable=["tcm_intent"]), spacy.load(model)
    for name, nlp in (("tcm_intent and tokenizer", alone), ("whole pipeline", whole)):
        fast = queries_a_second(nlp, queries)
        one = [1000 * seconds(partial(nlp, query)) for query in queries[:300]]
        print(
            f"{name}: {fast:,.0f} a second, {fast / slow:.1f}x; one query {median(one):.2f} ms "
            f"(95th percentile {quantiles(one, n=20)[-1]:.2f})"
        )

    cases = [row["text"] for row in read_rows(records)]
    docs = [alone.make_doc(case) for case in cases]
    spent = seconds(lambda: list(alone.pipe(docs)))
    null = sum(doc._.intent is None for doc in docs) / len(docs)
    each = 1e6 * spent / sum(map(len, cases))
    print(f"{len(docs)} case records: {each:.2f} microseconds a character, {null:.3f} null")


if __name__ == "__main__":
    typer.run(main)
