"""What the small phrase encoder learns from labelled clauses and from its teacher."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tcm_spacy.components.depression.candidates import CandidateFinder, Candidates, whole
from tcm_spacy.components.depression.model import PhraseEncoder
from tcm_spacy.components.depression.results import Lesson, PhraseLabel
from tcm_spacy.components.depression.seeds import Seeds
from tcm_spacy.text.folding import fold

# A cosine of MARGIN is even odds, for teacher and student alike.
MARGIN, SCALE = 0.75, 20.0

_UNSURE_TARGET = 0.35
_BOUNDS_WEIGHT, _TEACHER_WEIGHT, _VECTOR_WEIGHT = 0.25, 0.5, 1.0
_WHOLE_PHRASE = 6  # a longer clause with a symptom holds more than the phrase


def lesson_loss(
    network: PhraseEncoder, lesson: Lesson, seeds: Seeds, finder: CandidateFinder
) -> Tensor:
    """The mean loss over the clauses of one training batch."""
    clauses = [item.text for item in lesson.labelled] + [item.text for item in lesson.taught]
    batch = _Batch(network, clauses, seeds, finder)
    loss = batch.against_labels(lesson)
    if lesson.taught:
        loss = loss + batch.against_teacher(lesson)
    return loss / len(clauses)


class _Batch:
    """The candidate phrases of some clauses, scored against the seeds.

    `logits` [candidate, class] is above 0 where the cosine to the class's nearest seed is above
    MARGIN.
    """

    def __init__(
        self, network: PhraseEncoder, clauses: list[str], seeds: Seeds, finder: CandidateFinder
    ) -> None:
        self.column = {category: index for index, category in enumerate(seeds)}
        self.spans: Candidates = finder(clauses)
        self.clauses = whole(clauses)
        self.clause_of = np.searchsorted(self.clauses.ends, self.spans.starts)
        self.first_row = np.searchsorted(self.clause_of, np.arange(len(clauses) + 1))
        both = whole([*clauses, *(fold(seed) for group in seeds.values() for seed in group)])
        vectors = network(
            both.text,
            self._tensor(np.concatenate([self.spans.starts, both.starts]), network),
            self._tensor(np.concatenate([self.spans.ends, both.ends]), network),
        )
        sizes = [len(group) for group in seeds.values()]
        candidates, self.clause_vectors, anchors = vectors.split(
            [len(self.spans.starts), len(clauses), sum(sizes)]
        )
        by_class = (candidates @ anchors.T).split(sizes, dim=1)
        nearest = torch.stack([cosines.max(dim=1).values for cosines in by_class], dim=1)
        self.logits = SCALE * (nearest - MARGIN)

    @staticmethod
    def _tensor(array: np.ndarray, network: PhraseEncoder) -> Tensor:
        return torch.from_numpy(array).to(network.chars.device)

    def _odds_by_clause(self, counted: Tensor) -> Tensor:
        """For each clause and class, the summed odds of the counted candidates."""
        odds = self.logits.exp() * counted
        index = torch.from_numpy(self.clause_of).to(odds.device)
        return odds.new_zeros(len(self.clauses.starts), odds.shape[1]).index_add(0, index, odds)

    def against_labels(self, lesson: Lesson) -> Tensor:
        """The loss on the labelled clauses.

        Each labelled phrase should match its class, and score above the candidates that overlap it.
        No other candidate should match.
        """
        wrong = np.zeros(self.logits.shape, dtype=bool)
        wrong[: self.first_row[len(lesson.labelled)]] = True
        best, columns, sure, rivals = [], [], [], []
        for clause, item in enumerate(lesson.labelled):
            rows = np.arange(self.first_row[clause], self.first_row[clause + 1])
            covered = np.zeros(len(rows), dtype=int)
            for label in item.labels if len(rows) else ():
                shared, joint = self._overlap(clause, rows, label)
                if not shared.any():
                    continue
                wrong[rows[shared > 0], self.column[label.category]] = False
                covered += shared == label.end - label.start
                best.append(rows[(shared / joint).argmax()])
                columns.append(self.column[label.category])
                sure.append(label.mention != "unsure")
                rivals.append(rows[shared > 0])
            wrong[rows[covered > 1]] = True  # two symptoms are two matches
        device = self.logits.device
        loss = self._odds_by_clause(torch.from_numpy(wrong).to(device)).sum(dim=1).log1p().sum()
        if not best:
            return loss
        chosen = self.logits[np.array(best), np.array(columns)]
        is_sure = torch.tensor(sure, device=device)
        target = torch.where(is_sure, 1.0, _UNSURE_TARGET)
        passing = functional.binary_cross_entropy_with_logits(chosen, target, reduction="sum")
        owner = np.repeat(np.arange(len(best)), [len(rows) for rows in rivals])
        odds = self.logits[np.concatenate(rivals), np.array(columns)[owner]].exp()
        total = torch.zeros_like(chosen).index_add(0, torch.from_numpy(owner).to(device), odds)
        return loss + passing + _BOUNDS_WEIGHT * (total.log() - chosen).sum()

    def _overlap(
        self, clause: int, rows: np.ndarray, label: PhraseLabel
    ) -> tuple[np.ndarray, np.ndarray]:
        starts = self.spans.starts[rows] - self.clauses.starts[clause]
        ends = self.spans.ends[rows] - self.clauses.starts[clause]
        shared = (np.minimum(ends, label.end) - np.maximum(starts, label.start)).clip(0)
        return shared, np.maximum(ends, label.end) - np.minimum(starts, label.start)

    def against_teacher(self, lesson: Lesson) -> Tensor:
        """The loss on the clauses that the teacher judged.

        A clause's best candidate should have the teacher's probability, and the clause its vector.
        """
        skip, logits = len(lesson.labelled), self.logits
        index = torch.from_numpy(self.clause_of).to(logits.device)[:, None].expand_as(logits)
        floor = logits.new_full((len(self.clauses.starts), logits.shape[1]), -SCALE)
        best = floor.scatter_reduce(0, index, logits, "amax")[skip:]
        probability = logits.new_tensor([item.probability for item in lesson.taught])
        columns = [self.column[item.category] for item in lesson.taught]
        nearest = best[torch.arange(len(best)), torch.tensor(columns)]
        # One vector cannot tell of a second symptom, so only "none" speaks for all classes.
        judged = torch.where(probability > 0.5, nearest, best.max(dim=1).values)
        odds = functional.binary_cross_entropy_with_logits(judged, probability, reduction="sum")
        packed = bytearray.fromhex("".join(item.vector for item in lesson.taught))
        teacher = torch.frombuffer(packed, dtype=torch.float16).view(len(best), -1)
        short = logits.new_tensor([len(item.text) <= _WHOLE_PHRASE for item in lesson.taught])
        cosines = (self.clause_vectors[skip:] * teacher.to(logits.device)).sum(dim=1)
        apart = ((1 - cosines) * torch.where(probability > 0.5, short, 1.0)).sum()
        return _TEACHER_WEIGHT * odds + _VECTOR_WEIGHT * apart
