"""Add a user's own intents to one pipeline, without training."""

from collections.abc import Iterable

from spacy.language import Language

from tcm_spacy.components.intent.component import trained_matcher
from tcm_spacy.components.intent.question import QUERY_CHARS, find_candidate
from tcm_spacy.core.pipes import own_copy


def add_intent(
    nlp: Language, label: str, examples: Iterable[str], *, component: str = "tcm_intent"
) -> None:
    """Teach a new intent, or more examples of one that the pipeline has.

    The examples are saved with `nlp`, and reach no other pipeline.
    """
    matcher = trained_matcher(nlp, component)
    if not isinstance(label, str) or not label.strip():
        raise ValueError("An intent needs a name, and this one is blank or is no string.")
    label = label.strip()
    if isinstance(examples, str):
        raise TypeError(f"The examples of {label!r} must be a list of strings, not one string.")
    queries = [_query(example, number, label) for number, example in enumerate(examples, 1)]
    if not queries:
        raise ValueError(f"The example list of {label!r} is empty. Give at least one query.")
    merged = list(dict.fromkeys([*matcher.added.get(label, []), *queries]))
    own_copy(nlp, component).set_added({**matcher.added, label: merged})


def remove_intent(nlp: Language, label: str, *, component: str = "tcm_intent") -> None:
    """Forget the examples that `add_intent` gave for this label."""
    matcher = trained_matcher(nlp, component)
    if label not in matcher.added:
        cause = "was trained, not added" if label in matcher.labels else "is unknown"
        raise ValueError(f"The label {label!r} {cause}. Added intents: {list(matcher.added)}.")
    kept = {name: examples for name, examples in matcher.added.items() if name != label}
    own_copy(nlp, component).set_added(kept)


def _query(example: str, number: int, label: str) -> str:
    if not isinstance(example, str):
        raise TypeError(f"Example {number} of {label!r} is {type(example).__name__}, not text.")
    candidate = find_candidate(example)
    if candidate is None:
        raise ValueError(
            f"Example {number} of {label!r} is no query: it needs Chinese characters and, if it "
            f"is over {QUERY_CHARS} characters long, a question at its start or end."
        )
    return candidate.query
