"""Finished chunks on disk, so that a stopped run goes on from where it was."""

import hashlib
import sqlite3
import zlib
from pathlib import Path

import srsly

from tcm_spacy.io.extraction import Task
from tcm_spacy.io.readers import InputError


class Journal:
    """Keeps each finished chunk under a digest of its text and pipeline, so none is ever stale."""

    def __init__(self, path: Path | None, fingerprint: bytes) -> None:
        """Without a path, as for a run that only prints, nothing is kept."""
        self._fingerprint = fingerprint
        self._keeps = path is not None
        self._database = sqlite3.connect(path or ":memory:", timeout=0, isolation_level=None)
        try:
            # In exclusive mode a write-ahead log needs no shared memory, which network disks lack.
            self._database.executescript(
                "PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "CREATE TABLE IF NOT EXISTS chunks (key BLOB PRIMARY KEY, result BLOB);"
            )
        except sqlite3.Error as error:
            self.close()
            raise InputError(f"Cannot use {path} ({error}). Delete its folder.") from error

    def key(self, position: int, task: Task) -> bytes:
        return hashlib.sha256(self._fingerprint + srsly.msgpack_dumps([position, task])).digest()

    def get(self, key: bytes) -> bytes | None:
        row = self._database.execute("SELECT result FROM chunks WHERE key = ?", [key]).fetchone()
        return zlib.decompress(row[0]) if row else None

    def put(self, key: bytes, result: bytes) -> None:
        if not self._keeps:
            return
        row = [key, zlib.compress(result, 1)]
        try:
            self._database.execute("INSERT OR REPLACE INTO chunks VALUES (?, ?)", row)
        except sqlite3.OperationalError as error:  # such as a full disk
            raise OSError(str(error)) from error

    def is_empty(self) -> bool:
        return self._database.execute("SELECT 1 FROM chunks LIMIT 1").fetchone() is None

    def close(self) -> None:
        self._database.close()
