"""Time the default pipeline beside zh_core_web_sm: python benchmarks/speed.py CORPORA.

Each figure is the median of several rounds, in which the two take turns to go first. Every round
has texts that neither has read, since ours remembers clauses. `--details` times further jobs, and
each component on one core.
"""

import gc
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import spacy
import torch
import typer
from spacy.language import Language

PEER = "zh_core_web_sm"
FIRST_TEXT = "咳嗽，失眠，舌红。黄芩10g。"
ENTITY_PIPES = ["tcm_cases", "tcm_sections", "tcm_ner", "tcm_terms", "tcm_context"]
ROUNDS, COMMAND_ROUNDS = 7, 3
ROUND_CHARACTERS, COMMAND_CHARACTERS = 10_000, 100_000

Timer = Callable[[list[str]], float]


def unread_texts(corpora: Path) -> dict[str, Iterator[str]]:
    files = (corpora / f"corpus/ckcest_cases/{part}.txt" for part in ("test", "val"))
    cases = [line for file in files for line in file.read_text("utf-8").splitlines()]
    notes = (corpora / "quantity/yidu_s4k/dev.json").read_text("utf-8").splitlines()
    queries = json.loads((corpora / "intent/kuake_qic/KUAKE-QIC_test.json").read_text("utf-8"))
    return {
        "case records": (line.split("\t", 1)[1] for line in cases),
        "hospital notes": (json.loads(line)["text"] for line in notes),
        "short queries": (row["query"] for row in queries),
    }


def take(texts: Iterator[str], characters: int) -> list[str]:
    """The next texts, until they have this many characters."""
    taken = []
    while characters > 0:
        taken.append(next(texts))
        characters -= len(taken[-1])
    return taken


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def piped(nlp: Language, texts: list[str]) -> float:
    return seconds(lambda: list(nlp.pipe(texts)))


def one_by_one(nlp: Language, texts: list[str]) -> float:
    """The mean seconds for one text."""
    return seconds(lambda: [nlp(text) for text in texts]) / len(texts)


def command_line(command: list[str], output: str, texts: list[str]) -> float:
    """The seconds of a command, in whose words IN and OUT stand for its two files."""
    with tempfile.TemporaryDirectory() as folder:
        files = {"IN": Path(folder, "in.jsonl"), "OUT": Path(folder, output)}
        files["IN"].write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        words: list[str | Path] = [Path(sys.executable).with_name(command[0])]
        words += [files.get(word) or word for word in command[1:]]
        return seconds(partial(subprocess.run, words, check=True, capture_output=True))


def in_new_process(name: str, texts: list[str]) -> float:
    """The seconds to load a pipeline and read the texts, once spaCy is imported."""
    job = f"list(spacy.load({name!r}).pipe({texts!a}))"
    code = f"import spacy; from time import time; t = time(); {job}; print(time() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


def compare(job: str, ours: Timer, peer: Timer, rounds: Iterable[list[str]]) -> None:
    """Print a row of the median times, and the median and the range of their ratio."""
    times = []
    for number, texts in enumerate(rounds):
        order = -1 if number % 2 else 1
        times.append([timer(texts) for timer in (ours, peer)[::order]][::order])
    ratios = [theirs / own for own, theirs in times]
    cells = [f"{statistics.median(column) * 1000:,.1f}" for column in zip(*times, strict=True)]
    cells += [f"{statistics.median(ratios):.1f}×", f"{min(ratios):.1f} to {max(ratios):.1f}"]
    print(f"| {job} | {' | '.join(cells)} |", flush=True)


def by_component(nlp: Language, texts: list[str]) -> dict[str, float]:
    """Microseconds a character. Shared work falls to the first step that needs it."""
    docs: list = []
    gc.collect()  # or else a full collection would fall to whichever step is running
    gc.freeze()
    times = {"tokenizer": seconds(lambda: docs.extend(map(nlp.make_doc, texts)))}
    for name, pipe in nlp.pipeline:
        times[name] = seconds(partial(list, pipe.pipe(docs)))  # type: ignore[attr-defined]
    return {name: spent * 1e6 / sum(map(len, texts)) for name, spent in times.items()}


def main(corpora: Path, details: bool = False) -> None:
    unread = unread_texts(corpora)
    nlp, peer = spacy.load("tcm_spacy"), spacy.load(PEER)
    for texts in unread.values():
        first = take(texts, 1500)
        piped(nlp, first)
        piped(peer, first)

    def rounds(kind: str, characters: int, count: int = ROUNDS) -> Iterator[list[str]]:
        return (take(unread[kind], characters) for _ in range(count))

    def in_turn(job: str, timer: Callable[..., float], batches: Iterable[list[str]]) -> None:
        compare(job, partial(timer, nlp), partial(timer, peer), batches)

    print(f"{os.cpu_count()} cores\n")
    print("| Job | Ours, ms | Peer, ms | Speed | Range |\n|---|--:|--:|--:|--:|")
    for kind in ("case records", "hospital notes"):
        in_turn(f"`nlp.pipe`, {kind}, 10,000 characters", piped, rounds(kind, ROUND_CHARACTERS))
    in_turn("`nlp.pipe`, short queries, 1,300 characters", piped, rounds("short queries", 1300))
    records = (text[:300] for text in unread["case records"] if len(text) >= 300)
    in_turn(
        "`nlp(text)`, a 300-character record",
        one_by_one,
        (take(records, 4500) for _ in range(ROUNDS)),
    )
    in_turn("`nlp(text)`, a short query", one_by_one, rounds("short queries", 700))
    compare(
        "The command line, with start-up, 100,000 characters of cases",
        partial(command_line, ["tcm-spacy", "extract", "IN", "-o", "OUT"], "out.jsonl"),
        partial(command_line, ["spacy", "apply", PEER, "IN", "OUT"], "out.spacy"),
        rounds("case records", COMMAND_CHARACTERS, COMMAND_ROUNDS),
    )
    if not details:
        return
    long_texts = (["\n".join(texts)] for texts in rounds("case records", 30_000, COMMAND_ROUNDS))
    in_turn("`nlp.pipe`, one text of 30,000 characters", piped, long_texts)
    with nlp.select_pipes(enable=ENTITY_PIPES):
        batches = rounds("case records", ROUND_CHARACTERS)
        in_turn("`nlp.pipe`, case records, entities only", piped, batches)
    loaders = partial(in_new_process, "tcm_spacy"), partial(in_new_process, PEER)
    compare("`spacy.load` and a first text", *loaders, [[FIRST_TEXT]] * COMMAND_ROUNDS)
    torch.set_num_threads(1)
    in_turn(
        "`nlp.pipe`, case records, on one core", piped, rounds("case records", ROUND_CHARACTERS)
    )
    sizes = dict.fromkeys(unread, 2 * ROUND_CHARACTERS) | {"short queries": 2500}
    times = [by_component(nlp, take(unread[kind], size)) for kind, size in sizes.items()]
    print(f"\n| µs a character | {' | '.join(sizes)} |\n|---|{'--:|' * len(sizes)}")
    for name in times[0]:
        print(f"| `{name}` | {' | '.join(f'{column[name]:.1f}' for column in times)} |")


if __name__ == "__main__":
    typer.run(main)
