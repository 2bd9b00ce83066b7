"""The base of components whose network reads a text window by window, on a spare core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from spacy.tokens import Doc

from tcm_spacy.core.nn.batching import Window, in_groups
from tcm_spacy.core.nn.sequences import Rows
from tcm_spacy.core.pipes import TorchPipe
from tcm_spacy.core.storage import text_of

# Small groups let the network start early, and large ones cost less Python for each character.
_GROUP_CHARS, _GROUP_DOCS = 2500, 40
_GROUPS_AHEAD = 2

Scored = Iterator[tuple[list[Window], Rows]]


class WindowPipe(TorchPipe):
    """A subclass implements `begin` in place of `predict`. Its network is a `SequenceNetwork`."""

    def begin(self, docs: Sequence[Doc]) -> Callable[[], list[Any]]:
        """Start to predict, and return a function that waits for each doc's result."""
        raise NotImplementedError

    def predict(self, docs: Iterable[Doc]) -> list[Any]:
        return self.begin(list(docs))()

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Annotate the docs in order. The network reads the next ones meanwhile."""
        begun: deque[tuple[list[Doc], Callable[[], list[Any]]]] = deque()
        most = min(batch_size, _GROUP_DOCS)
        for docs in in_groups(stream, lambda doc: len(text_of(doc)), _GROUP_CHARS, most):
            try:
                begun.append((docs, self.begin(docs)))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            if len(begun) > _GROUPS_AHEAD:
                yield from self._annotated(*begun.popleft())
        while begun:
            yield from self._annotated(*begun.popleft())

    def _annotated(self, docs: list[Doc], results: Callable[[], list[Any]]) -> list[Doc]:
        try:
            self.set_annotations(docs, results())
        except Exception as error:
            self.get_error_handler()(self.name, self, docs, error)
            return []
        return docs

    def scored(self, rows: Any, windows: Sequence[Window]) -> Scored:
        """Start the network on windows of its input rows, and give their scores group by group.

        The scores [step, class] of a group's windows follow one another. Only a few groups are
        under way at a time, so that a long text needs little memory.
        """
        network = self.network
        groups = in_groups(windows, lambda window: window.end - window.start, 2 * _GROUP_CHARS)
        starting = ((group, network.begin(rows, [w[:2] for w in group])) for group in groups)
        begun = deque(islice(starting, _GROUPS_AHEAD + 1))

        def in_order() -> Scored:
            while begun:
                begun.extend(islice(starting, 1))
                group, scores = begun.popleft()
                yield group, scores()

        return in_order()
