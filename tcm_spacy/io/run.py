"""One run: read, extract in workers, keep the journal, write in the order of the input."""

import shutil
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from tcm_spacy.io import defaults
from tcm_spacy.io.extraction import Chunk, Pipeline, chunks, task_of, use_one_thread
from tcm_spacy.io.garbage import collecting_seldom
from tcm_spacy.io.journal import Journal
from tcm_spacy.io.outputs import Outputs
from tcm_spacy.io.readers import RecordSource
from tcm_spacy.io.tables import Batch, make_batch
from tcm_spacy.io.workers import FORKS, Workers, most_workers, unpack

_AHEAD = 32  # chunks that each further worker may be ahead of the one being written
_WORTH_A_WORKER = 40_000 if FORKS else 200_000  # characters; a spawned one must load the pipeline


@dataclass
class Summary:
    records: int = 0
    resumed: int = 0
    bad_rows: int = 0
    notes: list[str] = field(default_factory=list)

    def add(self, batch: Batch, *, resumed: bool) -> None:
        self.records += len(batch.records)
        self.resumed += len(batch.records) if resumed else 0
        self.bad_rows += len(batch.bad_rows)


@dataclass
class _Job:
    chunk: Chunk
    key: bytes
    result: bytes | None
    resumed: bool


def run(
    source: RecordSource,
    outputs: Outputs,
    pipeline: Pipeline,
    *,
    processes: int | None = None,
    timeout: float = defaults.TIMEOUT,
    progress: Callable[[Batch], object] = lambda batch: None,
) -> Summary:
    """Extract every record of `source` with `pipeline`, and write the results to `outputs`.

    A resumed run writes its outputs anew, from the journal and the workers, so no row is doubled.
    Without a number of `processes`, a large input gets as many as the machine has room for.
    """
    use_one_thread()
    waiting = chunks(source)
    if processes is None:
        processes, waiting = _enough_workers(waiting)
    if FORKS:
        pipeline.load()  # once, for every worker; spawned ones load theirs while we load ours
    keep_docs = outputs.needs_docs
    summary = Summary()
    most = 1 + _AHEAD * (processes - 1)  # so that one process means one core
    with (
        collecting_seldom(),
        outputs.claimed() as journal_folder,
        closing(Workers(pipeline, processes, keep_docs=keep_docs, timeout=timeout)) as workers,
        _journal(journal_folder, pipeline.fingerprint() + bytes(keep_docs)) as journal,
        outputs.writing(summary.notes) as write,
    ):
        write(Batch([], other_columns=source.other_columns))  # makes the tables
        for job in _finished_jobs(waiting, journal, workers, most):
            assert job.result is not None
            batch = make_batch(job.chunk, unpack(job.result), source, first=summary.records + 1)
            write(batch)
            summary.add(batch, resumed=job.resumed)
            progress(batch)
    summary.notes += source.warnings.values()
    return summary


def _enough_workers(waiting: Iterator[Chunk]) -> tuple[int, Iterator[Chunk]]:
    """Read ahead to see how many workers the input can keep busy. The chunks are given back."""
    most, size, first = most_workers(), 0, []
    for chunk in waiting:
        first.append(chunk)
        size += sum(len(text) for _, text in task_of(chunk))
        if size >= most * _WORTH_A_WORKER or len(first) == most * _AHEAD:
            return most, chain(first, waiting)
    return max(1, size // _WORTH_A_WORKER), iter(first)


@contextmanager
def _journal(folder: Path | None, fingerprint: bytes) -> Iterator[Journal]:
    """Open the journal, and delete it afterwards unless the run failed with results in it."""
    if folder:
        folder.mkdir(mode=0o700, exist_ok=True)  # it holds the records' text
    journal = Journal(folder / "journal.sqlite" if folder else None, fingerprint)
    keep = True
    try:
        yield journal
        keep = False
    finally:
        with suppress(Exception):
            keep = keep and not journal.is_empty()
        journal.close()
        if folder and not keep:
            shutil.rmtree(folder, ignore_errors=True)


def _finished_jobs(
    waiting: Iterator[Chunk], journal: Journal, workers: Workers, most: int
) -> Iterator[_Job]:
    """Yield finished chunks in the order of the input, with at most `most` in memory."""
    jobs: deque[_Job] = deque()
    done = 0
    while True:
        blocked = bool(jobs) and jobs[0].result is None
        for ticket, result in workers.collect(block=blocked):
            jobs[ticket - done].result = result
            journal.put(jobs[ticket - done].key, result)
        while workers.has_room and len(jobs) < most and (chunk := next(waiting, None)):
            ticket, task = done + len(jobs), task_of(chunk)
            key = journal.key(ticket, task)
            kept = journal.get(key)
            jobs.append(_Job(chunk, key, kept, resumed=kept is not None))
            if kept is None:
                workers.submit(ticket, task)
        if not jobs:
            return
        if jobs[0].result is not None:
            done += 1
            yield jobs.popleft()
