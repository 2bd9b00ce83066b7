"""Time the default pipeline beside zh_core_web_sm: python benchmarks/speed.py CORPORA."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import spacy
import typer
from spacy.language import Language

PEER = "zh_core_web_sm"
FIRST_TEXT = "咳嗽，失眠，舌红。黄芩10g。"
ENTITY_PIPES = ["tcm_sections", "tcm_ner", "tcm_terms", "tcm_context"]


def inputs(corpora: Path, characters: int) -> dict[str, list[str]]:
    def enough(texts: list[str]) -> list[str]:
        total = 0
        return [text for text in texts if (total := total + len(text)) - len(text) < characters]

    cases = (corpora / "corpus/ckcest_cases/test.txt").read_text("utf-8").splitlines()
    cases = [line.split("\t", 1)[1] for line in cases]
    notes = (corpora / "quantity/yidu_s4k/dev.json").read_text("utf-8").splitlines()
    queries = json.loads((corpora / "intent/kuake_qic/KUAKE-QIC_test.json").read_text("utf-8"))
    return {
        "case records": enough(cases),
        "hospital notes": enough([json.loads(line)["text"] for line in notes]),
        "short queries": [row["query"] for row in queries[: characters // 60]],
        "one long text": ["\n".join(enough(cases[::-1]))],
    }


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def piped(nlp: Language, texts: list[str]) -> float:
    return seconds(lambda: list(nlp.pipe(texts)))


def warmed(name: str, sets: dict[str, list[str]]) -> Language:
    nlp = spacy.load(name)
    piped(nlp, [texts[0][:300] for texts in sets.values()])
    return nlp


def one_by_one(nlp: Language, texts: list[str]) -> float:
    """The median seconds for one text."""
    return statistics.median(seconds(partial(nlp, text)) for text in texts)


def by_component(nlp: Language, texts: list[str]) -> dict[str, float]:
    """Shared work, such as matching terms, falls to the first step that needs it."""
    docs: list = []
    times = {"tokenizer": seconds(lambda: docs.extend(map(nlp.make_doc, texts)))}
    for name, pipe in nlp.pipeline:
        times[name] = seconds(partial(list, pipe.pipe(docs)))  # type: ignore[attr-defined]
    return times


def in_new_process(statement: str) -> float:
    code = f"import spacy; from time import time; t = time(); {statement}; print(time() - t)"
    return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(2))


def command_lines(texts: list[str]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.jsonl")
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        programs = Path(sys.executable).parent
        ours = [programs / "tcm-spacy", "extract", source, "-o", Path(folder, "out.jsonl")]
        peer = [programs / "spacy", "apply", PEER, source, Path(folder, "out.spacy")]
        run = partial(subprocess.run, check=True, capture_output=True)
        return seconds(partial(run, ours)), seconds(partial(run, peer))


def row(what: str, ours: float, peer: float) -> None:
    print(f"| {what} | {ours * 1000:,.1f} | {peer * 1000:,.1f} | {peer / ours:.1f}× |", flush=True)


def main(corpora: Path, characters: int = 100_000) -> None:
    sets = inputs(corpora, characters)
    nlp, peer = warmed("tcm_spacy", sets), warmed(PEER, sets)
    jieba = spacy.blank("zh", config={"nlp": {"tokenizer": {"segmenter": "jieba"}}})
    print(f"{os.cpu_count()} cores; about {characters:,} characters a set\n")
    print("| Job | Ours, ms | Peer, ms | Speed |\n|---|--:|--:|--:|")
    peer_times = {kind: piped(peer, texts) for kind, texts in sets.items()}
    for kind, texts in sets.items():
        row(f"`nlp.pipe`, {kind}", piped(nlp, texts), peer_times[kind])
    cases = sets["case records"]
    with nlp.select_pipes(enable=ENTITY_PIPES):
        row(
            "`nlp.pipe`, case records, entities only", piped(nlp, cases), peer_times["case records"]
        )
    piped(jieba, cases)  # both vocabularies have now seen these words
    with nlp.select_pipes(enable=[]):
        row("tokenizer against jieba mode, case records", piped(nlp, cases), piped(jieba, cases))
    # Texts that no pipeline has read yet, since ours remembers clauses.
    more = inputs(corpora, 2 * characters)
    fresh = {kind: more[kind][len(texts) :] for kind, texts in sets.items()}
    singles = {
        "a 300-character case record": [t[:300] for t in fresh["case records"] if t[299:]][:60],
        "a 300-character note": [t[:300] for t in fresh["hospital notes"] if t[299:]][:60],
        "a short query": fresh["short queries"][:200],
    }
    for kind, texts in singles.items():
        row(f"`nlp(text)`, {kind}", one_by_one(nlp, texts), one_by_one(peer, texts))
    for kind in ("case records", "hospital notes"):
        row(f"command line with start-up, {kind}", *command_lines(sets[kind]))
    for what, code in (
        ("`spacy.load`", ""),
        ("`spacy.load` and a first text", f"({FIRST_TEXT!r})"),
    ):
        row(what, *(in_new_process(f"spacy.load({name!r}){code}") for name in ("tcm_spacy", PEER)))
    added = in_new_process("import tcm_spacy")
    print(f"\nOur entry points add {added * 1000:.0f} ms to any pipeline.\n")

    times = {kind: by_component(warmed("tcm_spacy", sets), texts) for kind, texts in sets.items()}
    print(f"| µs a character | {' | '.join(sets)} |\n|---|{'--:|' * len(sets)}")
    for name in times["case records"]:
        cells = (times[kind][name] * 1e6 / sum(map(len, texts)) for kind, texts in sets.items())
        print(f"| `{name}` | {' | '.join(f'{cell:.1f}' for cell in cells)} |")


if __name__ == "__main__":
    typer.run(main)
