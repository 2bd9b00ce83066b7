"""SAML: sparse label attention over a BiLSTM (Lan et al., 2024), and its focal loss."""

import torch
from entmax import entmax15
from torch import Tensor, nn
from torch.nn import functional

from tcm_spacy.core.nn.recurrent import BiRNN

# Votes are summed over the root of the length. A word or two must not pass for a whole
# examination, and a very long record says no more for its length alone.
SHORT_RECORD, FULL_RECORD = 8, 64
# What the attended words' votes and all words' votes count for, when tied.
ATTENDED, OVERALL = 0.25, 0.5


class SAML(nn.Module):
    """The paper's network has `tied` off; with `sparse` off too, it is AttentionXML.

    When `tied`, a word's attention score is also its vote for the label, its own vector stands
    beside its state, and the votes of all words are added to those of the attended ones. A label
    then attends to the words that speak most for it, and a word at zero weight still gets a
    gradient, which matters with a few thousand records. With `hidden` at 0 there is no BiLSTM,
    which suits inputs that are whole findings, whose order means little.
    """

    def __init__(
        self,
        *,
        rows: int,
        width: int,
        hidden: int,
        n_labels: int,
        sparse: bool,
        tied: bool,
        dropout: float,
        row_dropout: float,
    ) -> None:
        super().__init__()
        self.sparse, self.tied = sparse, tied
        self.dropout, self.row_dropout = dropout, row_dropout
        self.embed = nn.EmbeddingBag(rows, width, mode="sum")
        nn.init.normal_(self.embed.weight, std=0.02)
        if not hidden and not tied:
            raise ValueError("The paper's output layer (tied = false) needs hidden above 0.")
        self.lstm = BiRNN(input_width=width, hidden=hidden) if hidden else None
        self.width = 2 * hidden + width * tied
        self.queries = nn.Linear(self.width, n_labels, bias=False)
        self.bias = nn.Parameter(torch.zeros(n_labels if tied else 1))
        if not tied:
            self.output = nn.Sequential(
                nn.Linear(self.width, hidden), nn.ReLU(), nn.Linear(hidden, 1, bias=False)
            )

    def start_from(self, shares: list[float]) -> None:
        """Set the bias by how common each label is, so that no word has to stand in for it."""
        logits = torch.tensor(shares).logit(eps=1e-3)
        self.bias.detach().copy_(logits if self.tied else logits.mean())

    def word_vectors(self, rows: Tensor, counts: Tensor) -> Tensor:
        """Vectors [word, width] from the words' table rows [row], `counts` [word] to each."""
        kept = functional.dropout(torch.ones_like(rows).float(), self.row_dropout, self.training)
        return self.embed(rows, counts.cumsum(0) - counts, kept) * counts.rsqrt()[:, None]

    def states(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """Map vectors [batch, word, width] to states [batch, word, self.width], 0 on padding."""
        vectors = self._dropped(vectors)
        if self.lstm is None:
            states = functional.gelu(vectors)
        else:
            states = self._dropped(self.lstm(vectors, lengths))
            states = torch.cat([states, vectors], dim=-1) if self.tied else states
        return states * ~_padding(states, lengths)[..., None]

    def _dropped(self, rows: Tensor) -> Tensor:
        """One dropout mask a record: drawing one a word takes a tenth of the training time."""
        if not self.training:
            return rows
        return rows * functional.dropout(rows.new_ones(len(rows), 1, rows.shape[2]), self.dropout)

    def attend(self, states: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Pooled states [batch, label, width], and their weights [batch, label, word]."""
        scores = self.queries.weight @ states.transpose(1, 2)
        scores = scores.masked_fill(_padding(states, lengths)[:, None], -1e4)
        weights = entmax15(scores, dim=-1) if self.sparse else scores.softmax(-1)
        return weights @ states, weights

    def logits(self, pooled: Tensor, totals: Tensor, lengths: Tensor) -> Tensor:
        """[batch, label], from what `attend` pooled and the sum of all states [batch, width]."""
        if not self.tied:
            return self.output(pooled).squeeze(-1) + self.bias
        lengths = lengths.clamp_min(SHORT_RECORD)
        overall = totals * (lengths.clamp_max(FULL_RECORD).sqrt() / lengths)[:, None]
        attended = (pooled * self.queries.weight).sum(-1)
        return ATTENDED * attended + OVERALL * self.queries(overall) + self.bias


def _padding(states: Tensor, lengths: Tensor) -> Tensor:
    return torch.arange(states.shape[1], device=states.device) >= lengths[:, None]


def focal_loss(logits: Tensor, targets: Tensor, *, gamma: float, alpha: float) -> Tensor:
    """The sum over all targets but the unknown ones, which are NaN. `alpha` weighs positives."""
    known = ~targets.isnan()
    logits, targets = logits[known], targets[known]
    entropy = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    missed = (targets - logits.sigmoid()).abs().clamp_min(1e-6)
    balance = alpha * targets + (1 - alpha) * (1 - targets)
    return (balance * missed**gamma * entropy).sum()
