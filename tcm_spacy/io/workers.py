"""Worker processes that can crash or hang without taking the run with them."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

import srsly
from pydantic_core import from_json, to_json

from tcm_spacy.io.extraction import Pipeline, Result, Task, extract, joined, use_one_thread
from tcm_spacy.io.garbage import collect_seldom
from tcm_spacy.io.readers import InputError

_TIMEOUT_UNIT = 100_000  # characters
_WORKER_MEMORY = 900 << 20  # bytes
_KEPT_WORDS = 20_000  # or else the common words would be entered anew for every chunk
_MOST_WORKERS = 32  # more would wait for the one process that writes
# A forked worker shares the pipeline that is already loaded. Only Linux forks safely.
FORKS = sys.platform == "linux"


def most_workers() -> int:
    """One for each core that this process may use, as far as the free memory allows."""
    import psutil

    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().available // _WORKER_MEMORY, _MOST_WORKERS))


def pack(result: Result) -> bytes:
    """The records go as JSON, which is read back in less than half the time of MessagePack."""
    return srsly.msgpack_dumps([to_json(result.records), result.docbins])


def unpack(packed: bytes) -> Result:
    records, docbins = srsly.msgpack_loads(packed)
    return Result(from_json(records), docbins)


def _serve(connection: Connection, pipeline: Pipeline, keep_docs: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    use_one_thread()
    try:
        collect_seldom()  # a spawned worker does not inherit this
        nlp = pipeline.load()
        while True:
            result = extract(nlp, connection.recv(), keep_docs=keep_docs, keep_words=_KEPT_WORDS)
            connection.send_bytes(pack(result))
    except (EOFError, OSError, InputError):  # the parent reports a pipeline that cannot load
        return


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class _Lost(Exception):
    """The worker died or ran out of time. The argument is the reason, for the errors table."""


class _Worker:
    def __init__(self, pipeline: Pipeline, keep_docs: bool, timeout: float) -> None:
        self._arguments = (pipeline, keep_docs)
        self._timeout = timeout
        self._start()

    def _start(self) -> None:
        context: Any = multiprocessing.get_context("fork" if FORKS else "spawn")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, *self._arguments), daemon=True)
        self._process.start()
        theirs.close()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.connection.close()

    def send(self, task: Task) -> None:
        if not self._process.is_alive():
            self.stop()
            self._start()
        self._task = task
        size = sum(len(text) for _, text in task)
        self._allowed = self._timeout * max(1, size / _TIMEOUT_UNIT)
        self.deadline = time.monotonic() + self._allowed
        with suppress(OSError):  # if it has just died, `result` finds out
            self.connection.send(task)

    def result(self) -> bytes:
        """If the worker is lost, its records are tried one by one to find the cause."""
        task = self._task
        try:
            return self._receive()
        except _Lost as lost:
            self.stop()
            if len(task) == 1:
                return pack(Result([str(lost)], []))
        singles = []
        for one in task:
            self.send([one])
            singles.append(unpack(self.result()))
        return pack(joined(singles))

    def _receive(self) -> bytes:
        if not self.connection.poll(max(0, self.deadline - time.monotonic())):
            raise _Lost(f"no result after {self._allowed:.0f} seconds (see --timeout)")
        try:
            return self.connection.recv_bytes()
        except (EOFError, OSError):
            raise _Lost("the worker process died, perhaps for lack of memory") from None


class Workers:
    """`submit` a task while `has_room`, and `collect` the results in any order."""

    def __init__(self, pipeline: Pipeline, count: int, *, keep_docs: bool, timeout: float) -> None:
        self._all = [_Worker(pipeline, keep_docs, timeout) for _ in range(count)]
        self._busy: dict[_Worker, int] = {}

    @property
    def has_room(self) -> bool:
        return len(self._busy) < len(self._all)

    def submit(self, ticket: int, task: Task) -> None:
        worker = next(worker for worker in self._all if worker not in self._busy)
        worker.send(task)
        self._busy[worker] = ticket

    def collect(self, *, block: bool) -> Iterator[tuple[int, bytes]]:
        """The ticket and the packed Result of each task that has ended."""
        if not self._busy:
            return
        patience = min(worker.deadline for worker in self._busy) - time.monotonic()
        ready = wait([w.connection for w in self._busy], max(0, patience) if block else 0)
        for worker in list(self._busy):
            if worker.connection in ready or worker.deadline <= time.monotonic():
                yield self._busy.pop(worker), worker.result()

    def close(self) -> None:
        for worker in self._all:
            worker.stop()
