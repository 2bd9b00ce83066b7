"""What a run asks of a writer, and a writer of tables asks of a format."""

from typing import Protocol

import pyarrow as pa

from tcm_spacy.io.tables import Batch, Rows


class Writer(Protocol):
    def write(self, batch: Batch) -> None: ...

    def finish(self) -> list[str]:
        """Complete the output, and return what the user should know about it."""

    def close(self) -> None:
        """Let go of files, finished or not. It may be called twice."""


class Sink(Protocol):
    def append(self, table: str, schema: pa.Schema, rows: Rows) -> None:
        """The first call makes the table, even with no rows."""

    def finish(self) -> list[str]: ...

    def close(self) -> None: ...
