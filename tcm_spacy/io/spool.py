"""A list that waits on disk, for whatever grows with the number of records."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from pydantic_core import from_json, to_json  # several times as fast as the standard library


class Spool:
    """Append plain JSON values, and then read them back in order.

    Args:
        folder: Where its file lies until `close`. By default, the system's temporary folder.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115

    def append(self, value: Any) -> None:
        self._file.write(to_json(value) + b"\n")

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return map(from_json, self._file)

    def close(self) -> None:
        self._file.close()
