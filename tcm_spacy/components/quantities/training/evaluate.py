"""Compare rules alone, networks alone and both on one labelled file.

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
from spacy.tokens import Doc
from spacy.training import Example

from tcm_spacy.components.quantities.candidates import findings
from tcm_spacy.components.quantities.links import link_by_grammar
from tcm_spacy.components.quantities.networks.scoring import count_errors, score_rows
from tcm_spacy.components.quantities.results import MEASUREMENTS
from tcm_spacy.components.quantities.rows import measurement_rows
from tcm_spacy.components.quantities.training.labels import Labelled, read_labelled, to_example
from tcm_spacy.training.command import run

Step = Callable[[list[Doc]], Any]


def _piped(pipe: Any, *, use_rules: bool = True) -> Step:
    pipe = copy.copy(pipe)
    pipe.use_rules = use_rules
    return lambda docs: list(pipe.pipe(docs))


def link_to_nearest(docs: list[Doc]) -> None:
    """Link without GATM: what grammar leaves open goes to the nearest name."""
    for doc in docs:
        found = findings(doc)
        links = link_by_grammar(found)
        for quantity, link in zip(found.quantities, links, strict=True):
            if link.candidates:
                gaps = [
                    max(quantity.start - n.end, n.start - quantity.end) for n in link.candidates
                ]
                link.names[:], link.how = [link.candidates[gaps.index(min(gaps))]], "nearest"
        MEASUREMENTS.write_plain(doc, measurement_rows(doc, found.quantities, links))


def systems(tagger: Any, linker: Any) -> Iterator[tuple[str, list[Step]]]:
    yield "rules alone", [link_to_nearest]
    yield "networks alone", [_piped(tagger, use_rules=False), _piped(linker, use_rules=False)]
    yield "rules + RPA-GRU", [_piped(tagger), link_to_nearest]
    yield "rules + GATM", [_piped(linker)]
    yield "both (default)", [_piped(tagger), _piped(linker)]


def processed(nlp: Language, passages: list[Labelled], steps: list[Step]) -> list[Example]:
    examples = [to_example(nlp, passage) for passage in passages]
    for step in steps:
        step([example.predicted for example in examples])
    return examples


def summary(passages: list[Labelled], examples: list[Example]) -> str:
    by_genre: dict[str, list[Example]] = {}
    for passage, example in zip(passages, examples, strict=True):
        by_genre.setdefault(passage.get("genre", "all"), []).append(example)
    genres = ", ".join(f"{genre} {count_errors(group)}" for genre, group in by_genre.items())
    return f"{_line(score_rows(examples))}  errors {count_errors(examples)} ({genres})"


def _line(scores: dict[str, float]) -> str:
    return "P {:.3f}  R {:.3f}  F1 {:.3f}".format(*scores.values())


def main(
    test: Path,
    model: str = "tcm_spacy",
    linker: Annotated[list[Path] | None, typer.Option(help="Another trained linker.")] = None,
) -> None:
    nlp, passages = spacy.load(model), read_labelled(test)
    tagger: Any = nlp.get_pipe("tcm_quantities")
    print(f"{len(passages)} passages, {sum(len(p['quantities']) for p in passages)} quantities")
    print(f"{'RPA-GRU, spans':20}", _line(tagger.score(to_example(nlp, p) for p in passages)))
    for pipeline in (nlp, *map(spacy.load, linker or ())):
        pipe: Any = pipeline.get_pipe("tcm_quantity_linker")
        print(f"\nGATM on the {'pruned' if pipe.model.attrs['prune'] else 'full'} tree")
        links = pipe.score_links([to_example(nlp, p) for p in passages])
        print(f"{'links on gold spans':20}", _line(links))
        for name, steps in systems(tagger, pipe):
            print(f"{name:20}", summary(passages, processed(nlp, passages, steps)))


if __name__ == "__main__":
    run(main)
