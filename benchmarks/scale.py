"""How `tcm-spacy extract` scales: with processes, with a record's length, and with their number.

    python benchmarks/scale.py processes length memory --corpus assets/corpora/corpus/ckcest_cases

Each run is the real command in a process of its own. Linux only, on an otherwise idle machine.
"""

import argparse
import csv
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tcm_spacy.io.readers import Record, read_records

SAMPLES = Path(__file__).parent.parent / "assets" / "samples" / "records.csv"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak resident size of the largest process


def extract(texts: Iterable[str], *, processes: int = 1, repeats: int = 1) -> Cost:
    """The median cost of writing the CSV tables and the report."""
    with TemporaryDirectory() as folder:
        with open(f"{folder}/in.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(texts, 1)])
        command = [sys.executable, "-m", "tcm_spacy.cli", "extract", f"{folder}/in.csv", "--quiet"]
        command += [f"-o{folder}/tables", f"-o{folder}/report.html", "--overwrite"]
        costs = []
        for _ in range(repeats):
            start = time.perf_counter()
            run = subprocess.Popen([*command, f"--processes={processes}"])
            _, status, usage = os.wait4(run.pid, 0)
            run.returncode = os.waitstatus_to_exitcode(status)
            if run.returncode:
                sys.exit(f"extract ended with status {run.returncode}")
            cpu = usage.ru_utime + usage.ru_stime
            costs.append(Cost(time.perf_counter() - start, cpu, usage.ru_maxrss / 1024))
    return Cost(*map(median, zip(*costs, strict=True)))


def report(name: str, cost: Cost) -> Cost:
    print(f"{name}: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s, {cost.megabytes:.0f} MB")
    return cost


def ratio(name: str, over: Cost, under: Cost, start_up: Cost) -> None:
    working = (over.seconds - start_up.seconds) / (under.seconds - start_up.seconds)
    print(f"{name}: {over.seconds / under.seconds:.2f}; without start-up {working:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="+", choices=["processes", "length", "memory"])
    parser.add_argument("--corpus", type=Path, default=SAMPLES, help="a table, or a case a line")
    parser.add_argument("--records", type=int, default=7037, help="for `processes`")
    parser.add_argument("--memory-records", type=int, default=100_000)
    parser.add_argument(
        "--memory-length", type=int, help="for `memory`: cut cases into such pieces"
    )
    parser.add_argument("--repeats", type=int, default=1)
    settings = parser.parse_args()
    rows = read_records(settings.corpus, split="lines")
    cases = [row.text.split("\t")[-1] for row in rows if isinstance(row, Record)]
    repeats = settings.repeats
    start_up = report("start-up, one record", extract(cases[:1], repeats=repeats))

    if "processes" in settings.checks:
        texts = list(islice(cycle(cases), settings.records))
        print(f"{len(texts):,} records, {sum(map(len, texts)):,} characters")
        one, two = (
            report(f"--processes {n}", extract(texts, processes=n, repeats=repeats)) for n in (1, 2)
        )
        ratio("speed-up", one, two, start_up)

    if "length" in settings.checks:
        book = "\n".join(cases)
        book *= 1_000_000 // len(book) + 1
        short, long = (
            report(f"one record of {n:,} characters", extract([book[:n]], repeats=repeats))
            for n in (100_000, 1_000_000)
        )
        ratio("long over short", long, short, start_up)

    if "memory" in settings.checks:
        size = settings.memory_length or max(map(len, cases))
        pieces = [case[at : at + size] for case in cases for at in range(0, len(case), size)]
        for count in (settings.memory_records // 10, settings.memory_records):
            # The number makes every text new to the vocabulary and to any cache.
            cut = islice(cycle(pieces), count)
            texts = [f"{text}。{number}号" for number, text in enumerate(cut)]
            name = f"{count:,} records, {sum(map(len, texts)):,} characters, --processes 2"
            report(name, extract(texts, processes=2))


if __name__ == "__main__":
    main()
