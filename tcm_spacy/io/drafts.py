"""Write outputs in hidden folders, which also lock them, and then move all into place or none."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tcm_spacy.io.readers import InputError

JOURNAL = "journal"  # the folder within a work folder that outlives a stopped run
_LOCK = "lock"


def work_folder(path: Path) -> Path:
    """The hidden folder in which an output is written.

    It is on the output's disk, so that a move is atomic, and every run chooses the same one.
    """
    whole = path.resolve()
    beside = whole.parent / f".{whole.name}.partial"
    # The folder may have appeared only after a run began, because another output lies in it.
    return whole / ".tcm-spacy.partial" if whole.is_dir() and not beside.exists() else beside


@contextmanager
def claimed(work: Path, output: Path) -> Iterator[None]:
    """Make a work folder that no other run can use, and clear it away afterwards."""
    new = [folder for folder in (work, *work.parents) if not folder.exists()]
    # Not mkdir's own mode: on Windows that is an access list, which the outputs would inherit.
    work.mkdir(parents=True, exist_ok=True)
    lock = FileLock(work / _LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing {output}.") from None
    try:
        with suppress(OSError):  # some shared disks have no permissions
            work.chmod(work.stat().st_mode & ~0o077)
        _clear(work)
        yield
    finally:
        _clear(work)
        with suppress(OSError):  # Windows deletes it on release, and not before
            (work / _LOCK).unlink()
        lock.release()
        for folder in (work, *new):
            with suppress(OSError):  # it holds the journal, or an output
                folder.rmdir()


@contextmanager
def drafted(output: Path) -> Iterator[Path]:
    """Give the path at which to write one output, a file or a folder, and then publish it."""
    work = work_folder(output)
    with claimed(work, output):
        (work / "draft").mkdir()
        draft = work / "draft" / output.resolve().name
        yield draft
        publish({output: draft})


def _clear(work: Path) -> None:
    for folder in work.iterdir():
        if folder.name not in (JOURNAL, _LOCK):
            shutil.rmtree(folder, ignore_errors=True)


def check_replaceable(file: Path) -> None:
    """Raise an error if another program, such as Excel, has the file open.

    Windows cannot rename such a file, even to the name that it has.
    """
    try:
        file.replace(file)
    except PermissionError:
        raise _in_use(file) from None


def _in_use(file: Path) -> InputError:
    return InputError(
        f"{file} is open in another program, or is protected. Close it and run the same command "
        "again. No output was changed."
    )


def publish(drafts: Mapping[Path, Path]) -> None:
    """Move each output's draft, a file or a folder of files, into its place.

    An output that has no draft is removed. The old files all leave before a new one arrives,
    so that even a killed run never leaves the tables of two runs side by side.
    """
    files: dict[Path, Path] = {}
    for output, draft in drafts.items():
        inside = list(draft.iterdir()) if draft.is_dir() else [draft]
        for file in filter(Path.exists, inside):
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        # The other files in a folder that exists are the user's.
        files |= {output / f.name: f for f in inside} if output.is_dir() else {output: draft}
    leaving, arriving = [], []
    for output, draft in sorted(files.items()):
        if output.exists():
            check_replaceable(output)
            leaving.append((output, output, draft.with_name(f"{draft.name}.old")))
        if draft.exists():
            if output.exists():  # a private file stays private when it is replaced
                shutil.copymode(output, draft)
            arriving.append((output, draft, output))
    moved = []
    try:
        for output, source, target in leaving + arriving:
            try:
                source.replace(target)
            except PermissionError:
                raise _in_use(output) from None
            moved.append((source, target))
    except BaseException:
        for source, target in reversed(moved):
            target.replace(source)
        raise
