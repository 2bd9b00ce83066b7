"""Exit statuses, the same for every command."""

from typing import NoReturn

import typer

REFUSED, BAD_ROWS, INTERRUPTED = 2, 3, 130


def stop(message: str, status: int = REFUSED) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(status)
