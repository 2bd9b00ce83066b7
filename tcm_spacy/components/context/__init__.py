"""Whether a finding is affirmed, of whom and when. Other features ask through `assess`."""

from collections.abc import Callable, Container, Iterable, Sequence
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span

from tcm_spacy.components.context.results import Assertion

if TYPE_CHECKING:
    from tcm_spacy.text.analysis import Analysis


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
    """Make the component that gives each entity its status, subject, time and trend.

    Args:
        cues: Your own cue rules, each [kind, direction, scope, cues] as in data/context_cues.tsv.
            They also reach the components that run after this one.
        span_getter: Spans to assess besides `doc.ents`: a key of `doc.spans`, or a registered
            function from a Doc to its spans.
    """
    from tcm_spacy.components.context.component import Context

    return Context(name, cues, span_getter)


def assess(
    known: "Analysis",
    spans: Sequence[tuple[int, int]],
    apart: Container[int] = (),
    *,
    prose: bool = False,
) -> list[Assertion]:
    """Return the status, subject, time and trend of each span, in the order given.

    Args:
        known: The text, as `tcm_spacy.core.analyses.analysis(doc)` gives it. The user's own cues
            apply once `tcm_context` has run on that Doc.
        spans: Start and end offsets into the text. They may overlap, and be in any order.
        apart: The indices of spans that are no findings, such as herbs, drugs and measurements.
            They never join a list of denied findings: only a denial that touches them applies.
        prose: Whether the spans are phrases of everyday writing, and not clinical terms.
    """
    from tcm_spacy.components.context.engine import engine_for

    return engine_for(known).assess(known, spans, apart, prose)


def denials(known: "Analysis") -> list[int]:
    """Return where each denial starts, in order, for a reader of words that are no spans.

    Args:
        known: The text, as for `assess`. The offsets count characters of `known.reading.chars`.
    """
    from tcm_spacy.components.context.engine import engine_for

    return engine_for(known).denials(known)
