"""The `tcm-spacy` program."""

import atexit
import codecs
import gc
import io
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from threading import current_thread, main_thread

import typer

from tcm_spacy.cli import train
from tcm_spacy.io.garbage import collect_seldom

# Each is the function `command` in the module of that name.
COMMANDS = {
    "extract": "Turn files of records into tables and a report.",
    "mine": "Study prescribing, from records or from a table of herbs.",
    "rules": "List the rules behind the syndrome elements.",
    "cohort": "Compare depression symptoms between groups of records.",
    "prelabel": "Write predicted entities to correct in doccano or Label Studio.",
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Only the command that is asked for is imported."""
    if arguments is None:
        collect_seldom()
        atexit.register(gc.freeze)  # or the last collection would take a second
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    app = typer.Typer(
        help="Structured data from Chinese and Traditional Chinese Medicine clinical text.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,  # they can show variables, which hold patients' text
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, summary in COMMANDS.items():
        asked = arguments[:1] == [name]
        command = import_module(f"{__name__}.{name}").command if asked else lambda: None
        app.command(name, short_help=summary)(command)
    rest = arguments[1:] if arguments[:1] == ["train"] else []
    app.add_typer(train.subcommands(rest), name="train")
    _write_any_character()
    with _stopping_like_ctrl_c():
        app(arguments, prog_name="tcm-spacy")


def _write_any_character() -> None:
    """Windows gives redirected output the locale's encoding, which lacks some characters."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        is_gbk = codecs.lookup(sys.stdout.encoding).name in ("gbk", "gb2312", "gb18030")
        sys.stdout.reconfigure(encoding="gb18030" if is_gbk else "utf-8")


@contextmanager
def _stopping_like_ctrl_c() -> Iterator[None]:
    """A command that is told to end removes its temporary files, which hold patients' text."""
    names = ("SIGTERM", "SIGHUP", "SIGBREAK") if current_thread() is main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    numbers = [n for n in numbers if signal.getsignal(n) == signal.SIG_DFL]  # not under nohup
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
