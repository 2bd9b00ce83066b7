"""Run the pipeline over one chunk of records, so that a failure costs one row."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import spacy
from spacy.language import Language
from spacy.tokens import DocBin

from tcm_spacy.core.record import to_record
from tcm_spacy.io import defaults
from tcm_spacy.io.readers import BadRow, InputError, Record
from tcm_spacy.text.lexicon import Term, read_terms

CHUNK_CHARACTERS = 8000  # larger chunks are no faster, and leave workers idle at the end
CHUNK_RECORDS = 500
_WARM_UP = "咳嗽三天，无发热，体温37℃，舌红。黄芩10g。怎么办？"

Chunk = list[Record | BadRow]
Task = list[tuple[str, str]]  # id, text


class Result(NamedTuple):
    records: list[dict[str, Any] | str]  # `to_record`, or why there is none
    docbins: list[bytes]


@dataclass(frozen=True)
class Pipeline:
    """Which pipeline to load. Unlike a Language, this is cheap to send to a worker."""

    model: str = defaults.MODEL
    terms: tuple[Term, ...] = ()
    # Spark reuses its workers, which must not answer from a folder's earlier weights.
    saved_at: int = 0
    # Further changes to the loaded pipeline, such as code tables. Their repr tells them apart.
    changes: tuple[Callable[[Language], None], ...] = ()

    @classmethod
    def from_files(cls, model: str | Path, terms: str | Path | None) -> Self:
        try:
            own = tuple(read_terms(terms)) if terms else ()
        except ValueError as error:
            raise InputError(str(error)) from error
        config = Path(model, "config.cfg")
        return cls(str(model), own, config.stat().st_mtime_ns if config.exists() else 0)

    def load(self) -> Language:
        """Return the pipeline, which each process loads only once."""
        return _load(self)

    def fingerprint(self) -> bytes:
        """A digest that changes when the weights, terms, lexicon or code do."""
        digest = hashlib.sha256(repr((self.terms, self.changes)).encode())
        package = Path(__file__).parent.parent
        folders = [*package.rglob("data"), *filter(None, [self.load().path])]
        files = [*package.rglob("*.py"), *(p for folder in folders for p in folder.rglob("*"))]
        for path in sorted(files):
            # A component's manifest has the checksums of its other files.
            manifest = path.with_name("manifest.json")
            if path.is_file() and (path == manifest or not manifest.exists()):
                digest.update(path.read_bytes())
        return digest.digest()


@lru_cache(maxsize=2)
def _load(pipeline: Pipeline) -> Language:
    from tcm_spacy.core.user_terms import add_terms

    try:
        with _without_plugins() if pipeline.model == defaults.MODEL else nullcontext():
            nlp = spacy.load(pipeline.model)
        nlp(_WARM_UP)  # builds the lexicon, and shows up a component that is not trained
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the pipeline {pipeline.model}: {error}") from error
    try:
        if pipeline.terms:
            add_terms(nlp, pipeline.terms)
        for change in pipeline.changes:
            change(nlp)
    except ValueError as error:
        raise InputError(str(error)) from error
    nlp.max_length = 1 << 31  # the reader applies the user's limit
    return nlp


@contextmanager
def _without_plugins() -> Iterator[None]:
    """Keep spaCy from importing every installed plugin, which the default pipeline does not need.

    spacy-transformers alone takes a second.
    """
    plugins = spacy.registry._entry_point_factories
    usual, plugins.entry_points = plugins.entry_points, False
    try:
        yield
    finally:
        plugins.entry_points = usual


def use_one_thread() -> None:
    """Limit the numerical libraries to one thread. Call it before any model runs.

    Workers would otherwise compete for the cores, and a forked thread pool can hang.
    """
    # torch keeps a compiled LSTM for each shape of batch, and a run's shapes seldom recur.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16")
    import torch
    from threadpoolctl import threadpool_limits

    torch.set_num_threads(1)
    threadpool_limits(1)


def chunks(rows: Iterable[Record | BadRow]) -> Iterator[Chunk]:
    chunk: Chunk = []
    size = 0
    for row in rows:
        length = len(row.text) if isinstance(row, Record) else 0
        if chunk and (size + length > CHUNK_CHARACTERS or len(chunk) == CHUNK_RECORDS):
            yield chunk
            chunk, size = [], 0
        chunk.append(row)
        size += length
    if chunk:
        yield chunk


def task_of(chunk: Chunk) -> Task:
    return [(row.id, row.text) for row in chunk if isinstance(row, Record)]


def extract(nlp: Language, task: Task, *, keep_docs: bool = False, keep_words: int = 0) -> Result:
    """The vocabulary forgets the records' words, once it has `keep_words` of them."""
    try:
        with nlp.memory_zone() if len(nlp.vocab) >= keep_words else nullcontext():
            return _extract(nlp, task, keep_docs)
    except Exception as error:
        if len(task) == 1:
            # Not its message, which may quote the text.
            return Result([f"the pipeline failed with {type(error).__name__}"], [])
    return joined([extract(nlp, [one], keep_docs=keep_docs) for one in task])


def _extract(nlp: Language, task: Task, keep_docs: bool) -> Result:
    docs = list(nlp.pipe([text for _, text in task], batch_size=CHUNK_RECORDS))
    records: list[dict[str, Any] | str] = [to_record(doc) for doc in docs]
    if not keep_docs:
        return Result(records, [])
    for (key, _), doc in zip(task, docs, strict=True):
        doc.user_data["id"] = key
    return Result(records, [DocBin(docs=docs, store_user_data=True).to_bytes()])


def joined(results: Sequence[Result]) -> Result:
    return Result(
        [record for result in results for record in result.records],
        [docbin for result in results for docbin in result.docbins],
    )
