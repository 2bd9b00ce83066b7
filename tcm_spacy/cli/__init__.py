"""The `tcm-spacy` program."""

import sys
from collections.abc import Sequence
from importlib import import_module

import typer

# Each is the function `command` in the module of that name.
COMMANDS = {
    "extract": "Turn files of records into tables and a report.",
    "rules": "List the rules behind the syndrome elements.",
    "cohort": "Compare depression symptoms between groups of records.",
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Only the command that is asked for is imported."""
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
    app(arguments, prog_name="tcm-spacy")
