"""Compare ways of finding measurements on one labelled file.

python -m tcm_spacy.components.quantities.training.evaluate TEST [--model PIPELINE]
    [--linker PIPELINE]
"""

import copy
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import spacy
import typer
from spacy.language import Language
from spacy.training import Example

from tcm_spacy.components.quantities.candidates import found_so_far
from tcm_spacy.components.quantities.links import link_by_rule, link_to_nearest
from tcm_spacy.components.quantities.networks.scoring import score_rows
from tcm_spacy.components.quantities.results import MEASUREMENTS
from tcm_spacy.components.quantities.rows import measurement_rows
from tcm_spacy.components.quantities.training.labels import Labelled, read_labelled, to_example
from tcm_spacy.core.analyses import analysis
from tcm_spacy.training.command import run

Step = Callable[[list[Any]], Any]


def _piped(pipe: Any, *, use_rules: bool = True) -> Step:
    pipe = copy.copy(pipe)
    pipe.use_rules = use_rules
    return lambda docs: list(pipe.pipe(docs))


def _linked(link: Callable[..., Any]) -> Step:
    def step(docs: list[Any]) -> None:
        for doc in docs:
            known, (quantities, names) = analysis(doc), found_so_far(doc)
            links = link(known.reading.chars, quantities, names)
            MEASUREMENTS.write(doc, measurement_rows(known.text, known.reading, quantities, links))

    return step


def systems(tagger: Any, linker: Any) -> Iterator[tuple[str, list[Step]]]:
    yield "grammar, nearest entity", [_linked(link_to_nearest)]
    yield "grammar, link rules", [_linked(link_by_rule)]
    yield "neural models alone", [_piped(tagger, use_rules=False), _piped(linker, use_rules=False)]
    yield "rules + RPA-GRU", [_piped(tagger), _linked(link_by_rule)]
    yield "rules + GATM", [_piped(linker)]
    yield "rules + both (default)", [_piped(tagger), _piped(linker)]


def end_to_end(nlp: Language, passages: list[Labelled], steps: list[Step]) -> str:
    examples = [to_example(nlp, passage) for passage in passages]
    for step in steps:
        step([example.predicted for example in examples])
    by_genre: dict[str, list[Example]] = {}
    for passage, example in zip(passages, examples, strict=True):
        by_genre.setdefault(passage.get("genre", "all"), []).append(example)
    genres = (
        f"{genre} {score_rows(group)['measurements_f']:.3f}" for genre, group in by_genre.items()
    )
    return f"{_line(score_rows(examples))}  ({', '.join(genres)})"


def _line(scores: dict[str, float]) -> str:
    return "P {:.3f}  R {:.3f}  F1 {:.3f}".format(*scores.values())


def main(
    test: Path,
    model: str = "tcm_spacy",
    linker: Annotated[list[Path] | None, typer.Option(help="Another trained linker.")] = None,
) -> None:
    nlp, passages = spacy.load(model), read_labelled(test)
    tagger: Any = nlp.get_pipe("tcm_quantities")
    rows = sum(len(row["entities"]) for passage in passages for row in passage["quantities"])
    print(f"{len(passages)} passages, {rows} rows")
    print(f"{'RPA-GRU, spans':28}", _line(tagger.score(to_example(nlp, p) for p in passages)))
    for pipeline in (nlp, *map(spacy.load, linker or ())):
        pipe: Any = pipeline.get_pipe("tcm_quantity_linker")
        print(f"\nGATM on the {'pruned' if pipe.model.attrs['prune'] else 'full'} tree")
        print(
            f"{'links on gold spans':28}",
            _line(pipe.score_links([to_example(nlp, p) for p in passages])),
        )
        for name, steps in systems(tagger, pipe):
            print(f"{name:28}", end_to_end(nlp, passages, steps))


if __name__ == "__main__":
    run(main)
