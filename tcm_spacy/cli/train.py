"""`tcm-spacy train`: fine-tune a component on your own labels, and the steps around that."""

import json
from collections.abc import Callable, Sequence
from functools import partial, wraps
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from tcm_spacy.cli.status import INTERRUPTED, stop
from tcm_spacy.io import defaults

# Each step is the function `main` of its module, which is imported only when it is asked for.
STEPS = {
    "screen": (
        "components.depression.training.screen",
        "Fit the depression screening score to your cohort.",
    ),
    "calibrate": (
        "components.depression.training.calibrate",
        "Choose the depression threshold for other seeds or another encoder.",
    ),
    "terms": ("components.tokenizer.training.mine_terms", "List phrases that the lexicon lacks."),
    "words": ("components.tokenizer.training.segmenter", "Train the word-boundary model."),
    "corpus": (
        "training.pretraining.case_corpus",
        "Clean books and exports into unlabelled cases.",
    ),
    "encoder": ("training.pretraining.run", "Pre-train a BERT on unlabelled cases."),
    "convert": (
        "components.entities.training.convert",
        "Convert entity labels for `spacy train`.",
    ),
    "teach": (
        "components.entities.training.distil",
        "Let a large recogniser label text for a small one.",
    ),
    "assemble": ("training.assembly", "Put separately trained components into one pipeline."),
}

Data = Annotated[
    Path,
    typer.Argument(
        exists=True, metavar="DATA", envvar="TCM_SPACY_DATA", help="Your labelled data."
    ),
]
Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="MODEL", help="The pipeline's new folder.")
]
Base = Annotated[str, typer.Option(help="The pipeline to start from: a name or a folder.")]
Steps = Annotated[int | None, typer.Option(min=1, help="Updates. By default, more for more data.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change a setting. Repeat for several."),
]
Gpu = Annotated[int, typer.Option(help="The GPU to train on, or -1 for the CPU.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace MODEL if it exists.")]


def ner(
    data: Data,
    output: Output,
    annotated: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="A label that you annotated but never found."),
    ] = None,
    base: Base = defaults.MODEL,
    steps: Steps = None,
    settings: Settings = None,
    gpu_id: Gpu = -1,
    overwrite: Overwrite = False,
) -> None:
    """Entities, from JSONL, doccano, Label Studio, brat, CoNLL or a DocBin."""
    from tcm_spacy.components.entities.training.fine_tuning import fine_tune_ner

    recipe = partial(fine_tune_ner, data=data, annotated=annotated or ())
    _run(recipe, output, base, steps, settings, gpu_id, overwrite)


def syndrome(
    data: Data,
    output: Output,
    text_column: Annotated[str, typer.Option(help="One name, or several between commas.")] = "",
    syndrome_column: Annotated[str, typer.Option(help="Likewise, as in 证型,病位.")] = "",
    group_column: Annotated[
        str, typer.Option(help="A doctor or disease: one rule book each.")
    ] = "",
    only: Annotated[str, typer.Option(help="Train on the records of this group alone.")] = "",
    sheet: Annotated[str | None, typer.Option(help="Read only this sheet.")] = None,
    encoding: Annotated[str | None, typer.Option(help="If not UTF-8, GBK or UTF-16.")] = None,
    elements: Annotated[Path | None, typer.Option(help="Your rows for the element table.")] = None,
    open_locations: Annotated[
        bool, typer.Option(help="A name without a location leaves all locations unknown.")
    ] = False,
    base: Base = defaults.MODEL,
    steps: Steps = None,
    settings: Settings = None,
    gpu_id: Gpu = -1,
    overwrite: Overwrite = False,
) -> None:
    """Syndrome elements and their rules, from a table of records and syndrome names."""
    from tcm_spacy.components.syndrome.training.fine_tuning import TableOptions, fine_tune_syndrome

    columns = text_column, syndrome_column, group_column
    options = TableOptions(*columns, only, sheet, encoding, elements, open_locations)
    recipe = partial(fine_tune_syndrome, data=data, options=options)
    _run(recipe, output, base, steps, settings, gpu_id, overwrite)


def quantities(
    data: Data,
    output: Output,
    base: Base = defaults.MODEL,
    steps: Steps = None,
    settings: Settings = None,
    gpu_id: Gpu = -1,
    overwrite: Overwrite = False,
) -> None:
    """Measurements and their names, from JSONL."""
    from tcm_spacy.components.quantities.training.fine_tuning import fine_tune_quantities

    recipe = partial(fine_tune_quantities, data=data)
    _run(recipe, output, base, steps, settings, gpu_id, overwrite)


def depression(
    data: Data,
    output: Output,
    seeds: Annotated[Path | None, typer.Option(help="Other classes and their seeds.")] = None,
    base: Base = defaults.MODEL,
    steps: Steps = None,
    settings: Settings = None,
    gpu_id: Gpu = -1,
    overwrite: Overwrite = False,
) -> None:
    """Depression symptoms, from JSONL."""
    from tcm_spacy.components.depression.training.fine_tuning import fine_tune_depression

    recipe = partial(fine_tune_depression, data=data, seeds=seeds)
    _run(recipe, output, base, steps, settings, gpu_id, overwrite)


def intent(
    data: Data,
    output: Output,
    text_column: Annotated[str, typer.Option(help="The column of queries.")] = "text",
    label_column: Annotated[str, typer.Option(help="The column of intents.")] = "label",
    statements: Annotated[Path | None, typer.Option(help="Texts that ask nothing.")] = None,
    base: Base = defaults.MODEL,
    steps: Steps = None,
    settings: Settings = None,
    gpu_id: Gpu = -1,
    overwrite: Overwrite = False,
) -> None:
    """Intents, from a table of queries and their intents."""
    from tcm_spacy.components.intent.training.fine_tuning import fine_tune_intent

    recipe = partial(
        fine_tune_intent,
        data=data,
        text_column=text_column,
        label_column=label_column,
        statements=statements,
    )
    _run(recipe, output, base, steps, settings, gpu_id, overwrite)


def _run(
    recipe: Callable[..., None],
    output: Path,
    base: str,
    steps: int | None,
    settings: Sequence[str] | None,
    gpu_id: int,
    overwrite: bool,
) -> None:
    from tcm_spacy.training.command import use_device
    from tcm_spacy.training.fine_tuning import fine_tune

    overrides = dict(map(_setting, settings or ()))
    use_device(gpu_id)
    fine_tune(recipe, output, base=base, steps=steps, overrides=overrides, overwrite=overwrite)
    typer.echo(f"Saved in {output}. Use it with: tcm-spacy extract INPUT -o OUT --model {output}")


def _setting(typed: str) -> tuple[str, Any]:
    name, sign, value = typed.partition("=")
    if not sign or "." not in name:
        raise ValueError(f"--set takes SECTION.NAME=VALUE, such as training.seed=1, not {typed!r}.")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def _with_messages(command: Callable[..., None]) -> Callable[..., None]:
    """A fault in the user's files or options ends with its message alone."""

    @wraps(command)
    def guarded(**options: Any) -> None:
        try:
            command(**options)
        except (ValueError, OSError, ModuleNotFoundError) as error:
            stop(str(error).strip())
        except KeyboardInterrupt:
            stop("Interrupted. No model was written.", INTERRUPTED)

    return guarded


def subcommands(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        help="Fine-tune one component on your own labels, and save a whole pipeline for --model.",
        no_args_is_help=True,
    )
    for command in (ner, syndrome, quantities, depression, intent):
        app.command(rich_help_panel="Components")(_with_messages(command))
    for name, (module, summary) in STEPS.items():
        asked = arguments[:1] == [name]
        try:
            step = import_module(f"tcm_spacy.{module}").main if asked else lambda: None
        except ModuleNotFoundError as error:
            raise SystemExit(str(error)) from None
        app.command(name, short_help=summary, rich_help_panel="Other steps")(_with_messages(step))
    return app
