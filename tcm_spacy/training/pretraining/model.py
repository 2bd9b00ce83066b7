"""The BERT that pre-training starts from, and its two objectives."""

from collections import Counter
from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from tcm_spacy.core.extras import needs
from tcm_spacy.core.nn.pretrained import explaining_missing_model, load_tokenizer
from tcm_spacy.training.pretraining.examples import UNMASKED
from tcm_spacy.training.pretraining.settings import Settings

with needs("transformers"):
    from transformers import AutoConfig, BertForPreTraining, BertTokenizer


def load_base(settings: Settings, counts: Counter[str]) -> tuple[BertForPreTraining, BertTokenizer]:
    """The base's first layers, with rows added for the corpus's frequent unknown characters."""
    name = settings.base
    with explaining_missing_model(name):
        config = AutoConfig.from_pretrained(name)
        tokenizer = load_tokenizer(name)
    _check(config, settings)
    config.num_hidden_layers = settings.layers
    config.hidden_dropout_prob = config.attention_probs_dropout_prob = settings.dropout
    if settings.from_scratch:
        model = BertForPreTraining(config)
    else:
        with explaining_missing_model(name):
            model = BertForPreTraining.from_pretrained(name, config=config, dtype=torch.float32)
    vocabulary = tokenizer.get_vocab()
    new = sorted(
        char
        for char, count in counts.items()
        if 0 < settings.new_character_count <= count
        and tokenizer.tokenize(char) == [tokenizer.unk_token]
    )
    vocabulary.update({char: id_ for id_, char in enumerate(new, len(vocabulary))})
    tokenizer = BertTokenizer(
        vocab=vocabulary,
        do_lower_case=tokenizer.do_lower_case,
        model_max_length=config.max_position_embeddings,
    )
    model.resize_token_embeddings(len(vocabulary))
    return model, tokenizer


def _check(config: AutoConfig, settings: Settings) -> None:
    if config.model_type != "bert":
        raise ValueError(f"Pre-training needs a BERT; {settings.base!r} is a {config.model_type}.")
    for name, limit in [
        ("layers", config.num_hidden_layers),
        ("length", config.max_position_embeddings),
    ]:
        if getattr(settings, name) > limit:
            raise ValueError(f"{name} must be at most {limit} for {settings.base!r}.")


class Objectives(nn.Module):
    """Masked-character and next-sentence prediction."""

    def __init__(self, model: BertForPreTraining) -> None:
        super().__init__()
        self.model = model

    def scores(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """Scores [masked, vocabulary] with their targets [masked], and scores [batch, 2].

        Only the masked positions are scored, which saves a third of a shallow model's time.
        """
        output = self.model.bert(
            input_ids=batch["input_ids"],
            attention_mask=batch["attention_mask"],
            token_type_ids=batch["token_type_ids"],
        )
        masked = batch["labels"] != UNMASKED
        characters, pairs = self.model.cls(output.last_hidden_state[masked], output.pooler_output)
        return characters, batch["labels"][masked], pairs

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        characters, targets, pairs = self.scores(batch)
        masked_loss = cross_entropy(characters, targets, reduction="sum") / max(len(targets), 1)
        return masked_loss + cross_entropy(pairs, batch["unrelated"])

    @torch.no_grad()
    def accuracy(self, batches: Iterable[dict[str, Tensor]]) -> dict[str, float]:
        """Accuracy on both tasks. Positions that show their own answer do not count."""
        self.eval()
        masked, next_sentence = [], []
        for batch in batches:
            characters, targets, pairs = self.scores(batch)
            hidden = batch["input_ids"][batch["labels"] != UNMASKED] != targets
            masked.append((characters.argmax(-1) == targets)[hidden])
            next_sentence.append(pairs.argmax(-1) == batch["unrelated"])
        return {
            "masked": round(torch.cat(masked).float().mean().item(), 4),
            "next_sentence": round(torch.cat(next_sentence).float().mean().item(), 4),
        }
