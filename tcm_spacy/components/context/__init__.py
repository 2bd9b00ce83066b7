"""Whether a finding is affirmed, and of whom. Other features ask through `assess`."""

from collections.abc import Callable, Container, Iterable, Sequence

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span

from tcm_spacy.components.context.results import Assertion


@Language.factory(
    "tcm_context",
    requires=["doc.ents"],
    assigns=["span._.assertion"],
    default_config={"cues": [], "span_getter": None},
    default_score_weights={"status_accuracy": None, "subject_accuracy": None},
)
def make_context(
    nlp: Language,
    name: str,
    cues: list[list[str]],
    span_getter: str | Callable[[Doc], Iterable[Span]] | None,
) -> Pipe:
    """Make the component that gives each entity its status and subject.

    Args:
        cues: Your own cue rules, each [kind, direction, scope, cues] as in data/context_cues.tsv.
        span_getter: Spans to assess besides `doc.ents`: a key of `doc.spans`, or a registered
            function from a Doc to its spans.
    """
    from tcm_spacy.components.context.component import Context

    return Context(name, cues, span_getter)


def assess(
    text: str, spans: Sequence[tuple[int, int]], apart: Container[int] = (), *, prose: bool = False
) -> list[Assertion]:
    """Return the status and subject of each span.

    Args:
        text: The text that the spans point into.
        spans: Start and end offsets, in order and without overlaps.
        apart: The indices of spans, such as herbs, that never join a list of denied findings.
        prose: Whether the text is everyday writing, and not a clinical note.
    """
    from tcm_spacy.components.context.engine import builtin_engine

    return builtin_engine(prose).assess(text, spans, apart)
