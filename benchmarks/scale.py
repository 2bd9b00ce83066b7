"""How the commands scale. Linux only, on an otherwise idle machine.

    python benchmarks/scale.py CHECK... --corpus assets/corpora/corpus/ckcest_cases

processes  `extract` with one process and with two
length     `extract` on one long record
memory     the memory of `extract` at several points of one long run
writers    the CPU time of each kind of output, beside that of the pipeline
commands   the CPU time of `extract`, `mine` and `train` on the samples
"""

import argparse
import csv
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

import psutil

from tcm_spacy.io import defaults, extraction
from tcm_spacy.io.garbage import collect_seldom
from tcm_spacy.io.no_text import NoText
from tcm_spacy.io.outputs import OutputOptions, Outputs
from tcm_spacy.io.readers import Record, read_records
from tcm_spacy.io.tables import Batch, make_batch
from tcm_spacy.report.page import ReportWriter

SAMPLES = Path(__file__).parent.parent / "assets" / "samples"
CHECKS = ("processes", "length", "memory", "writers", "commands")
MEMORY_POINTS = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.99)  # shares of the run
TRAINING_SAMPLES = {
    "ner": "entities.jsonl",
    "syndrome": "syndrome_records.csv",
    "quantities": "quantities.jsonl",
    "depression": "depression.jsonl",
    "intent": "intents.csv",
}

Watcher = Callable[[IO[bytes], psutil.Process], object]  # is given a command's standard output


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak resident size of the largest process


def measure(name: str, *arguments: object, watch: Watcher = lambda out, _: out.read()) -> Cost:
    """Run `tcm-spacy` in a process and a folder of its own, and print what that cost."""
    command = [sys.executable, "-m", "tcm_spacy.cli", *map(str, arguments)]
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as run:
            assert run.stdout
            watch(run.stdout, psutil.Process(run.pid))
            _, status, usage = os.wait4(run.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{name} ended with status {os.waitstatus_to_exitcode(status)}")
    cost = Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
    used = f"{seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s, {cost.megabytes:.0f} MB at most"
    print(f"{name}: {used}", flush=True)
    return cost


@contextmanager
def as_table(texts: Iterable[str]) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        with Path(folder, "in.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerow(["id", "text"])
            csv.writer(file).writerows(enumerate(texts, 1))
        yield Path(folder, "in.csv")


def extract(name: str, texts: Iterable[str], *options: str, **watching: Watcher) -> Cost:
    """The cost of writing the CSV tables and the report."""
    with as_table(texts) as table:
        outputs = ["-otables", "-oreport.html", "--quiet"]
        return measure(name, "extract", table, *outputs, *options, **watching)


def processes(cases: list[str], count: int) -> None:
    texts = list(islice(cycle(cases), count))
    print(f"{len(texts):,} records, {sum(map(len, texts)):,} characters")
    one, two = (extract(f"--processes {n}", texts, f"--processes={n}") for n in (1, 2))
    print(f"speed-up: {one.seconds / two.seconds:.2f}")


def length(cases: list[str]) -> None:
    book = "\n".join(cases)
    book *= 1_000_000 // len(book) + 1
    for size in (300, 100_000, 1_000_000):
        extract(f"one record of {size:,} characters", [book[:size]], "--processes=1")


def memory(cases: list[str], count: int) -> None:
    """The run also prints each record as it is written, which tells how far it has got."""
    points = {round(share * count) for share in MEMORY_POINTS}

    def watch(records: IO[bytes], command: psutil.Process) -> None:
        print("| Records | The process that writes, MB | The largest worker, MB |\n|--:|--:|--:|")
        for done, _ in enumerate(records, 1):
            if done in points:
                own, *workers = (p.memory_info().rss >> 20 for p in (command, *command.children()))
                print(f"| {done:,} | {own} | {max(workers, default=0)} |", flush=True)

    # The number makes every text new to the vocabulary.
    texts = (f"{text}。{number}号" for number, text in enumerate(islice(cycle(cases), count)))
    extract(f"{count:,} records", texts, "--processes=2", "-o-", watch=watch)


def writers(cases: list[str], count: int) -> None:
    """The pipeline runs once for each size, and every output is written from its results."""
    extraction.use_one_thread()
    collect_seldom()
    nlp = extraction.Pipeline().load()
    unread = cycle(cases)
    rows: dict[str, list[float]] = {}
    for size in (10, 10, count):  # the first round loads templates, and is not shown
        with as_table(islice(unread, size)) as table:
            source = read_records(table)
            batches: list[Batch] = []
            start = time.process_time()
            for chunk in extraction.chunks(source):
                result = extraction.extract(nlp, extraction.task_of(chunk))
                first = 1 + sum(len(batch.records) for batch in batches)
                batches.append(make_batch(chunk, result, source, first=first))
            rows.setdefault("the pipeline", []).append(time.process_time() - start)
            report = partial(ReportWriter, most_records=defaults.REPORT_RECORDS)
            for name, output, options in (
                ("`.jsonl`", "a.jsonl", OutputOptions()),
                ("`.parquet`", "a.parquet", OutputOptions()),
                ("a folder of CSV", "a", OutputOptions()),
                ("a folder of Parquet", "b", OutputOptions(table_format="parquet")),
                ("a folder with `--no-text`", "c", OutputOptions(no_text=NoText(source))),
                ("`.html`", "a.html", OutputOptions(report_writer=report)),
                ("`.xlsx`", "a.xlsx", OutputOptions()),
            ):
                start = time.process_time()
                outputs = Outputs([table.with_name(output)], options)
                with outputs.claimed(), outputs.writing([]) as write:
                    for batch in batches:
                        write(Batch(batch.records))  # a new one, which has cached no tables
                rows.setdefault(name, []).append(time.process_time() - start)
    print(f"| CPU seconds | 10 cases | {count:,} cases |\n|---|--:|--:|")
    for name, (_, small, large) in rows.items():
        print(f"| {name} | {small:.2f} | {large:.2f} |")


def commands() -> None:
    for output in ("a.jsonl", "a.xlsx", "a.html"):
        measure(f"extract -o {output}", "extract", SAMPLES / "records.csv", "-q", "-o", output)
    measure("mine", "mine", SAMPLES / "prescribing_book.txt", "--split=cases", "-q", "-ostudy")
    for component, data in TRAINING_SAMPLES.items():
        measure(f"train {component}", "train", component, SAMPLES / data, "-omodel")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("checks", nargs="+", choices=CHECKS)
    parser.add_argument(
        "--corpus", type=Path, default=SAMPLES / "records.csv", help="a table, or a case a line"
    )
    parser.add_argument("--records", type=int, default=1000, help="for `processes` and `writers`")
    parser.add_argument("--memory-records", type=int, default=100_000)
    settings = parser.parse_args()
    rows = read_records(settings.corpus, split="lines")
    cases = [row.text.split("\t")[-1] for row in rows if isinstance(row, Record)]
    checks: dict[str, Callable[[], None]] = {
        "processes": partial(processes, cases, settings.records),
        "length": partial(length, cases),
        "memory": partial(memory, cases, settings.memory_records),
        "writers": partial(writers, cases, settings.records),
        "commands": commands,
    }
    for name in settings.checks:
        checks[name]()


if __name__ == "__main__":
    main()
