"""`tcm-spacy cohort`."""

from pathlib import Path
from typing import Annotated

import typer

from tcm_spacy.cli import options
from tcm_spacy.cli.options import inputs_argument, option, output_option
from tcm_spacy.cli.status import BAD_ROWS, stop
from tcm_spacy.io import defaults
from tcm_spacy.io.readers import InputError, ReadOptions, RecordSource


def command(
    inputs: Annotated[list[Path], inputs_argument("Records, as `extract` reads them.")],
    output: Annotated[Path, output_option("For the tables and charts.", "FOLDER")],
    by: Annotated[
        str | None,
        option("Study", "The column to group by. Otherwise, the severity that a text states."),
    ] = None,
    seeds: Annotated[Path | None, option("Study", "A file of your own classes and seeds.")] = None,
    text_column: options.TextColumns = None,
    id_column: options.IdColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    model: options.Model = defaults.MODEL,
    overwrite: options.Overwrite = False,
) -> None:
    """Compare depression symptoms between groups of records.

    Writes symptom rates and their co-occurrence network as tables, charts and one page.
    Exit status: 0 done, 3 done but for the rows in errors.csv, 2 refused.
    """
    from tcm_spacy.report.cohort.run import FILES, analyse, load_pipeline

    try:
        source = RecordSource(inputs, ReadOptions(text_column or (), id_column, encoding, sheet))
        taken = [output / name for name in FILES if (output / name).exists()]
        if any(path.samefile(file) for path in taken for file in source.files):
            raise InputError(
                f"The results would replace an input in {output}. Choose another folder."
            )
        if taken and not overwrite:
            raise InputError(f"{taken[0]} exists. Choose another folder, or add --overwrite.")
        for note in source.notes:
            typer.echo(note, err=True)
        summary = analyse(load_pipeline(model, seeds), source, output, by=by)
    except (InputError, OSError) as error:
        stop(str(error))
    count = summary.cohort.sizes.total()
    typer.echo(f"{count:,} record(s) in {len(summary.groups):,} group(s): see {output / FILES[0]}")
    if summary.bad_rows:
        stop(f"{summary.bad_rows:,} bad row(s) left out: see {output / 'errors.csv'}", BAD_ROWS)
