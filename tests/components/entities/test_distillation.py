import json
import random
from pathlib import Path

import numpy as np
import pytest
import spacy
import torch
from spacy.util import registry
from torch.nn.functional import cross_entropy, one_hot

from tcm_spacy.components.entities.softmax_tags import SoftmaxTags
from tcm_spacy.components.entities.training import distil
from tcm_spacy.components.entities.training.distil import passages, teacher_labels, usable_passages
from tcm_spacy.components.entities.training.formats import read_labels
from tcm_spacy.components.entities.training.labelled import PASSAGE_LENGTH, Labelled, write_docbin

CONFIGS = Path(__file__).parents[3] / "configs"
DEV = "某男，四十岁。咳嗽十日，痰白而稀，背部怕冷，舌淡苔白滑，脉弦紧。"
OTHER = "某女，三十岁。右胁胀痛，口干咽燥。"


def teacher(**patterns):
    nlp = spacy.blank("zh")
    rules = [{"label": label, "pattern": text} for label, text in patterns.items()]
    nlp.add_pipe("entity_ruler").add_patterns(rules)
    return nlp


def test_passages_lose_nothing_and_keep_to_their_length():
    rng = random.Random(0)
    for _ in range(100):
        weights = [200, rng.randrange(3), rng.randrange(9), 1]
        text = "".join(rng.choices("痛。，\n", weights, k=rng.randrange(1500)))
        pieces = list(passages(text))
        assert "".join(pieces).replace("\n", "") == text.replace("\n", "")
        assert all(0 < len(piece) <= PASSAGE_LENGTH for piece in pieces)
    assert all(piece.endswith("。") for piece in passages(DEV * 30))


def test_dev_and_test_text_are_never_labelled(monkeypatch):
    monkeypatch.setattr(distil, "is_test_text", lambda text: text == "头痛")
    rewrapped = DEV[:15] + "\n" + DEV[15:].replace("，", ",")
    assert list(usable_passages([rewrapped, OTHER, "头痛"], [DEV])) == [OTHER]


def test_the_majority_decides():
    teachers = [teacher(SYMPTOM="右胁胀痛"), teacher(SYMPTOM="胀痛", POPULATION="女")]
    teachers.append(teacher(SYMPTOM="右胁胀痛", DISEASE="口干"))
    assert list(teacher_labels(teachers, [OTHER])) == [Labelled(OTHER, [(7, 11, "SYMPTOM")])]


def test_parts_share_the_texts_and_the_student_reads_them(tmp_path):
    teacher(SYMPTOM="胀痛").to_disk(tmp_path / "teacher")
    write_docbin([Labelled(DEV, [(7, 9, "SYMPTOM")])], tmp_path / "gold.spacy")
    texts = [OTHER, "腹部胀痛。", "头目胀痛。"]
    (tmp_path / "texts.jsonl").write_text("\n".join(json.dumps({"text": t}) for t in texts))
    for part in range(2):
        output = tmp_path / "taught" / f"{part}.spacy"
        teachers = [str(tmp_path / "teacher")]
        distil.main([tmp_path / "texts.jsonl"], output, teachers, tmp_path / "gold.spacy", part, 2)
    taught = list(read_labels(tmp_path / "taught"))
    assert sorted(item.text for item in taught) == sorted(texts)
    assert {item.text[start:end] for item in taught for start, end, _ in item.spans} == {"胀痛"}

    mixture = registry.readers.get("tcm_spacy.Mixture.v1")
    read = mixture(str(tmp_path / "gold.spacy"), 2, str(tmp_path / "taught"))
    assert sorted(e.text for e in read(spacy.blank("zh"))) == sorted([DEV, DEV, *texts])
    (tmp_path / "empty").mkdir()
    with pytest.raises(ValueError, match="holds no training examples"), pytest.warns(UserWarning):
        list(mixture(str(tmp_path / "gold.spacy"), 1, str(tmp_path / "empty"))(spacy.blank("zh")))


@pytest.mark.parametrize(
    "config", ["ner_teacher", "ner_distilled", "ner_bilstm", "pipeline_transformer"]
)
def test_the_config_trains_and_saves_no_training_words(config, tiny_bert, tmp_path):
    from spacy.cli.train import train

    write_docbin([Labelled(DEV, [(7, 9, "SYMPTOM")])], tmp_path / "gold.spacy")
    overrides = dict.fromkeys(["paths.train", "paths.dev"], str(tmp_path / "gold.spacy"))
    overrides |= {
        "paths.encoder": str(tiny_bert),
        "training.max_steps": 2,
        "training.eval_frequency": 2,
    }
    train(CONFIGS / f"{config}.cfg", tmp_path / "out", overrides=overrides)
    assert spacy.load(tmp_path / "out/model-last").meta["performance"]["tcm_ner_loss"] > 0
    if config != "ner_bilstm":
        assert "咳嗽" not in json.loads(
            (tmp_path / "out/model-last/vocab/strings.json").read_bytes()
        )


def test_softmax_tags_learn_by_cross_entropy():
    emissions, tags = torch.randn(1, 6, 9), torch.tensor([[1, 3, 0, 8, 0, 0]])
    loss = SoftmaxTags(n_labels=2).loss(emissions, torch.tensor([4]), one_hot(tags, 9).bool())
    torch.testing.assert_close(
        loss[0], cross_entropy(emissions[0, :4], tags[0, :4], reduction="sum")
    )


def test_softmax_tags_drop_broken_spans():
    best = torch.tensor([[3, 1, 2, 3, 3, 1, 6, 3, 8, 1, 1, 3, 1, 3]])
    kept = SoftmaxTags(n_labels=2).decode(one_hot(best[0], 9).float().numpy(), [(0, 13)])
    np.testing.assert_array_equal(kept, [0, 1, 2, 3, 0, 0, 0, 0, 8, 0, 1, 3, 0, 0])
